package storage

// Lead is a crawl's note on how it came by a URL that may be a utility URL, or that only such a one led to. A crawl that is
// resumed decides from these which families to read on. The names mean nothing else; see [Graph] for a URL's [Family].
type Lead struct {
	// Group names the URLs that are sampled together with this one.
	Group string `json:"group,omitempty"`
	// Source is the Group of the page that led to it, if no page of the site's content had.
	Source string `json:"source,omitempty"`
}

// Probe is what one HEAD request showed about the URLs of a folder that are named like assets, as "/wiki/Node.js" is.
type Probe struct {
	// Pattern is the folder and the extension, as in "https://example.com/wiki/*.js".
	Pattern string `json:"pattern"`
	// Pages is true if they are taken for pages.
	Pages bool `json:"pages,omitempty"`
	// Refused is true if the server would not say, and so was sent no more such requests.
	Refused bool `json:"refused,omitempty"`
}

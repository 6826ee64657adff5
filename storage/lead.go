package storage

// Lead is a crawl's note on how it came by a URL that may be a utility URL, or that only such a one led to. A crawl that is
// resumed decides from these which families to read on. The names mean nothing else; see [Graph] for a URL's [Family].
type Lead struct {
	// Group names the URLs that are sampled together with this one.
	Group string `json:"group,omitempty"`
	// Source is the Group of the page that led to it, if no page of the site's content had.
	Source string `json:"source,omitempty"`
	// Region and Wording tell the link that put it in its Group from those to the others. Wording is a hash of the link's text.
	Region  Region `json:"region,omitempty"`
	Wording string `json:"wording,omitempty"`
}

// Probe is what the header of one URL showed about those of its folder that are named like assets, as "/wiki/Node.js" is.
type Probe struct {
	// Pattern is the folder and the extension, as in "https://example.com/wiki/*.js".
	Pattern string `json:"pattern"`
	// Pages is true if they are taken for pages.
	Pages bool `json:"pages,omitempty"`
	// Unsettled is the URL that was asked for, if it answered with an error. The folder may then have further probes.
	Unsettled string `json:"unsettled,omitempty"`
	// Failed is true if that was a server error, or there was no answer. The URL is then requested as a page would be.
	Failed bool `json:"failed,omitempty"`
	// Refused is true if the server kept throttling it, and so was sent no more such requests.
	Refused bool `json:"refused,omitempty"`
	// NoHead is true if the server answered HEAD otherwise than GET, and so got no more HEAD requests.
	NoHead bool `json:"no_head,omitempty"`
}

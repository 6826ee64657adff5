package storage

// Family is the URLs of one pattern that serve the site's machinery and are no part of its content, such as its login, edit
// and reply forms. A crawl reads the first few and skips the rest. They are called utility URLs.
type Family struct {
	// Pattern names it, as in "/index.php?title=*&action=history". No other family of the crawl has the same.
	Pattern string `json:"pattern"`
	// Exclude is a regular expression for sitewalk.Options.Exclude that matches its URLs, and no page of the site that was read.
	Exclude string `json:"exclude"`
	// Reason is what most of those that were read have in common, such as [ReasonNoindex], or [ReasonAction] if none may be.
	Reason Reason `json:"reason"`
	// Read and Skipped count the URLs that were and were not requested.
	Read    int    `json:"read"`
	Skipped int    `json:"skipped"`
	Example string `json:"example"`
}

// Template is the pages that the site makes in one way, such as its posts or its products.
type Template struct {
	// Name is what [Graph.Template] has. No other template of the crawl has the same.
	Name string `json:"name"`
	// Pattern is what the URLs of its pages have in common, as in "/product/*".
	Pattern string `json:"pattern"`
	// Archive is true if its pages are archives: see [Graph].
	Archive bool   `json:"archive,omitempty"`
	Pages   int    `json:"pages"`
	Example string `json:"example"`
}

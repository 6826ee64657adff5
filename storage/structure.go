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

// Skeleton is what a page's markup shows of its [Template]. Names with digits are left out, as most are one page's own.
type Skeleton struct {
	// Body has the first classes and the id of the body element, with spaces between.
	Body string `json:"body,omitempty"`
	// Path has the elements from the body down to the page's heading, as in "main.site-main article.post.hentry h1".
	Path string `json:"path,omitempty"`
	// Type is its og:type.
	Type string `json:"type,omitempty"`
	// Teasers counts the other pages of the site that its content presents by a heading or a card, and Rows those that
	// only begin a short line. Entry is the URL of the middle one of whichever are more.
	Teasers int    `json:"teasers,omitempty"`
	Rows    int    `json:"rows,omitempty"`
	Entry   string `json:"entry,omitempty"`
	// Listed is the bytes of text in those teasers and rows, and Prose the bytes of sentences outside them.
	Listed int `json:"listed,omitempty"`
	Prose  int `json:"prose,omitempty"`
}

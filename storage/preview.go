package storage

// Preview marks a crawl that is shown at another address than the one at which it was made. Package preview makes such
// crawls, and none is ever stored.
type Preview struct {
	// Crawl is the ID of the stored crawl.
	Crawl int64 `json:"crawl"`
	// URL is where it was made, and LiveURL where it is shown. Both end with a slash.
	URL     string `json:"url"`
	LiveURL string `json:"live_url"`
	// Against is the key of the site whose crawl it is compared with, or empty.
	Against string `json:"against,omitempty"`
	// SetAside is what keeps the whole preview out of search, and is taken not to be published.
	SetAside []Blanket `json:"set_aside,omitempty"`
	// Borrowed counts the pages that only the live site leads to, which are taken from its crawl. Unread counts such URLs
	// that the live crawl lacks too.
	Borrowed int `json:"borrowed,omitempty"`
	Unread   int `json:"unread,omitempty"`
}

// Blanket is a way of keeping a whole preview out of search.
type Blanket string

// The blankets.
const (
	BlanketNoindex  Blanket = "noindex"
	BlanketNofollow Blanket = "nofollow"
	BlanketRobots   Blanket = "robots_txt" // it disallows everything, or is not the preview's own
	BlanketSitemap  Blanket = "sitemap"    // it is switched off, or is the live site's
)

// ReasonOnlyLive is why a preview's crawl skipped a URL: only the live site, or a link to the live address, leads to it.
const ReasonOnlyLive Reason = "only_live"

package storage

import (
	"encoding/json"
	"time"
)

// Crawl is the record of one crawl of one site.
type Crawl struct {
	Site string `json:"site"`
	// ID counts the site's crawls from 1, and is never used twice.
	ID    int64      `json:"id"`
	State CrawlState `json:"state"`
	// StartURL is where the crawl was asked to begin, and Home the page that led
	// to. Click depth is measured from Home. Here and in every URL, a token that the
	// crawl was given is a placeholder such as "***secret_token***".
	StartURL string `json:"start_url"`
	Home     string `json:"home,omitempty"`
	// Options is the JSON form of the sitewalk.Options in force, defaults filled in.
	Options json.RawMessage `json:"options,omitempty"`
	// Fingerprint is equal for crawls that were asked for the same thing, whatever
	// their pace and extractors. Only such crawls are shared, resumed or reused.
	Fingerprint string `json:"fingerprint"`
	// OwnFingerprint is what Fingerprint would be, if that was taken over from a crawl without Analyzers, whose
	// fingerprint covers the names of its extractors.
	OwnFingerprint string `json:"own_fingerprint,omitempty"`
	// FullFingerprint covers the names of its extractors too. It is empty if it equals Fingerprint.
	FullFingerprint string `json:"full_fingerprint,omitempty"`
	// Analyzers has the version of each extractor and reader, and of "sitewalk/signature", by name. A crawl is shared or resumed only
	// with the same ones. Those of early releases have none, and go by their extractors' names.
	Analyzers map[string]int `json:"analyzers,omitempty"`
	// Steered is true if a sitewalk.Wiring.Follow chose its URLs. It is never shared, and is in no series with a crawl that had none.
	Steered bool `json:"steered,omitempty"`
	// SignedIn is true if it sent credentials, and so may have seen another site than visitors do.
	SignedIn   bool      `json:"signed_in,omitempty"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	// Complete is true if the crawl finished and read all that it was allowed to.
	Complete bool `json:"complete"`
	// Incomplete lists what kept it from doing so, in alphabetical order.
	Incomplete []Reason `json:"incomplete,omitempty"`
	// GivenUpFor is how the host of a [ReasonHostGivenUp] last failed: [ReasonThrottled] or [ReasonChallenge] if it was
	// refusing, and a reason such as [ReasonConnection] if it was down. Crawls of early releases have none.
	GivenUpFor Reason `json:"given_up_for,omitempty"`
	// Hidden lists, in alphabetical order, why it left URLs on the site unread by design:
	// [ReasonRobots], [ReasonExcluded] or a trap. Those do not make it incomplete, but
	// what they link to is unknown. Patterns that left out only utility URLs hide nothing.
	Hidden []Reason `json:"hidden,omitempty"`
	// Error is why a crawl failed.
	Error    string        `json:"error,omitempty"`
	Counts   Counts        `json:"counts"`
	Robots   []RobotsFile  `json:"robots,omitempty"`
	Sitemaps []SitemapFile `json:"sitemaps,omitempty"`
	// Probes tell which URLs that are named like assets it took for pages.
	Probes []Probe `json:"probes,omitempty"`
	// Checks has those of its assets and of its outside links that were started.
	Checks []CheckSummary `json:"checks,omitempty"`
	// Summary is nil until the crawl has finished.
	Summary *Summary `json:"summary,omitempty"`
	// Assessment is what the crawl can vouch for. It is made as the crawl finishes.
	Assessment Assessment `json:"assessment,omitzero"`
	// Cookies is true if the start page set any. They are not stored, so a crawl that
	// resumes asks for that page again.
	Cookies bool `json:"cookies,omitempty"`
	// Distrusted is set if the site has answered 304 for a page that had changed, in this crawl or an earlier one.
	// Every page is then read in full, until a crawl has seen that page without these validators. It has none
	// if only headers had changed.
	Distrusted *Validators `json:"distrusted,omitempty"`
	// Transport tells apart the kinds of transport that may render pages, and is empty for the crawler's own. A 304 stands
	// only for a record that came by the same kind.
	Transport string `json:"transport,omitempty"`
	// SampleEnd is the last page of the sample by which the site's 304s were checked. The next sample goes on from it.
	SampleEnd string `json:"sample_end,omitempty"`
	// HTMLDropped is true once the crawl's HTML has been deleted.
	HTMLDropped bool `json:"html_dropped,omitempty"`
	// Preview is set in a view of package preview.
	Preview *Preview `json:"preview,omitempty"`
}

// Validators are the headers by which a server tells whether a page has changed.
type Validators struct {
	URL          string `json:"url"`
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
}

// CrawlState is where a crawl is in its life.
type CrawlState string

// The states of a crawl.
const (
	// CrawlRunning is also the state that a killed process leaves behind.
	CrawlRunning CrawlState = "running"
	// CrawlInterrupted is resumed by the next request for the same crawl.
	CrawlInterrupted CrawlState = "interrupted"
	// CrawlFinished has its link graph, though it may be incomplete.
	CrawlFinished CrawlState = "finished"
	// CrawlFailed could not load its start page.
	CrawlFailed CrawlState = "failed"
)

// Ended reports whether a crawl in this state will never fetch again.
func (s CrawlState) Ended() bool { return s == CrawlFinished || s == CrawlFailed }

// Counts are a crawl's page records by outcome, and what they cost.
type Counts struct {
	OK         int `json:"ok"`
	Redirect   int `json:"redirect"`
	NotHTML    int `json:"not_html"`
	Broken     int `json:"broken"`
	Disallowed int `json:"disallowed"`
	Refused    int `json:"refused"`
	TooLarge   int `json:"too_large"`
	Skipped    int `json:"skipped"`
	// NotModified is how many of the OK pages were reused from an earlier crawl.
	NotModified int `json:"not_modified"`
	// NeedLogin is how many of the Broken ones only answered 401. Crawls of early releases have 0.
	NeedLogin int `json:"need_login,omitempty"`
	// Transferred is the bytes of body received, before decompression.
	Transferred int64 `json:"transferred"`
}

// Total is the number of page records.
func (c Counts) Total() int {
	return c.OK + c.Redirect + c.NotHTML + c.Broken + c.Disallowed + c.Refused + c.TooLarge + c.Skipped
}

// Failed is the number of Broken records, less those that only need a login.
func (c Counts) Failed() int { return c.Broken - c.NeedLogin }

// Summary is a finished crawl's link graph at a glance. Utility URLs count only in Families.
type Summary struct {
	// PagesByDepth[d] is the number of pages d clicks from the homepage.
	PagesByDepth []int `json:"pages_by_depth"`
	// Unreachable pages have no path from the homepage among the pages read.
	Unreachable int `json:"unreachable"`
	// Unlinked pages are not the homepage, and no page that was read links to them or to a page whose canonical they are.
	Unlinked int `json:"unlinked"`
	// Orphans is how many of those are indexable. It is nil, for unknown, if the [Assessment] has an OrphanDoubt.
	Orphans *int `json:"orphans"`
	// BrokenURLs counts the broken URLs, linked or not, less those that only need a login. It is nil in crawls of early releases.
	BrokenURLs           *int `json:"broken_urls,omitempty"`
	BrokenTargets        int  `json:"broken_targets"`
	PagesWithBrokenLinks int  `json:"pages_with_broken_links"`
	// RedirectChains is the number of URLs that redirect twice or more.
	RedirectChains int `json:"redirect_chains"`
	// DuplicateGroups and DuplicatePages count the near-duplicates that compete with each other in search.
	DuplicateGroups int `json:"duplicate_groups"`
	DuplicatePages  int `json:"duplicate_pages"`
	// Families are the site's utility URLs, and Templates its other pages. The largest come first.
	Families  []Family   `json:"families,omitempty"`
	Templates []Template `json:"templates,omitempty"`
	// BestLinked are the five pages with the highest link scores.
	BestLinked []LinkedURL `json:"best_linked,omitempty"`
	// MostLinkedBroken are the five broken targets that most pages link to.
	MostLinkedBroken []LinkedURL `json:"most_linked_broken,omitempty"`
}

// LinkedURL is an entry in one of a [Summary]'s rankings.
type LinkedURL struct {
	URL       string  `json:"url"`
	Inbound   int     `json:"inbound"`
	LinkScore float64 `json:"link_score,omitempty"`
}

// RobotsFile is what became of the request for one origin's robots.txt.
type RobotsFile struct {
	URL string `json:"url"`
	// FinalURL is set if it redirected.
	FinalURL string `json:"final_url,omitempty"`
	Status   int    `json:"status,omitempty"`
	// Reason and Detail say why there is no Body.
	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Unreadable is true if the failure was of a kind that allows nothing.
	Unreadable bool `json:"unreadable,omitempty"`
	Body       Hash `json:"body,omitempty"`
}

// SitemapFile is what became of one sitemap.
type SitemapFile struct {
	URL string `json:"url"`
	// FinalURL is set if it redirected.
	FinalURL string `json:"final_url,omitempty"`
	// Origin is the origin whose sitemaps were being looked for.
	Origin string `json:"origin"`
	// NamedBy is the robots.txt or index that named it; empty for a guess at sitemap.xml,
	// in the root or a folder of the start page.
	NamedBy string `json:"named_by,omitempty"`
	Status  int    `json:"status,omitempty"`
	// Reason and Detail say why it was not read to its end.
	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Size is the bytes read, after decompression.
	Size int64 `json:"size,omitempty"`
	// URLs and Sitemaps are how many pages and further sitemaps it lists.
	URLs     int `json:"urls,omitempty"`
	Sitemaps int `json:"sitemaps,omitempty"`
	// Translated is how many of the pages have hreflang links.
	Translated int      `json:"translated,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
	// Entries holds the pages and the sitemaps.
	Entries Hash `json:"entries,omitempty"`
}

// SitemapEntry is one item of a sitemap.
type SitemapEntry struct {
	URL string `json:"url"`
	// LastModified is zero if absent or unreadable.
	LastModified time.Time `json:"last_modified,omitzero"`
	// IsSitemap is true for an entry of a sitemap index.
	IsSitemap bool `json:"is_sitemap,omitempty"`
	// Translations are its first 500 hreflang links.
	Translations []Translation `json:"translations,omitempty"`
}

// Translation is an hreflang link in a sitemap.
type Translation struct {
	Hreflang string `json:"hreflang"`
	// URL is empty if it is no http(s) URL.
	URL string `json:"url"`
}

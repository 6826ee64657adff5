package sitewalk

import (
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// NoLimit lifts a limit in [Options], where 0 means the default.
const NoLimit = -1

// Options shape a crawl. They are plain data that survive JSON, so one value can
// be a site's setting or a job's payload. A field left at zero takes its Profile's
// value; the defaults given here are the audit's. A limit takes [NoLimit] unless it
// says otherwise. In JSON a duration is a number of nanoseconds.
type Options struct {
	// Profile supplies the defaults. Default: [ProfileAudit].
	Profile Profile `json:"profile,omitempty"`

	// MaxPages is how many HTML pages to read. Which ones fit does not depend on
	// how fast they answer. Default: 10,000.
	MaxPages int `json:"max_pages,omitempty"`
	// MaxDepth is how many clicks to follow. A URL in a sitemap counts as one click
	// away. Default: 10.
	MaxDepth int `json:"max_depth,omitempty"`
	// MaxURLs is how many URLs the crawl keeps track of, beside up to ten times as many
	// disallowed ones. Sitemaps that go first may fill half. Default: ten times MaxPages, and at least 10,000.
	MaxURLs int `json:"max_urls,omitempty"`
	// MaxHosts is how many hosts links and sitemaps may lead to, which bounds a site
	// that answers on any subdomain. Default: 1,000.
	MaxHosts int `json:"max_hosts,omitempty"`
	// MaxQueryVariants is how many URLs with two or more parameters one path may
	// have, which bounds filters that combine freely. Default: 1,000.
	MaxQueryVariants int `json:"max_query_variants,omitempty"`
	// Order is how pages are found. Default: [OrderLinksFirst].
	Order Order `json:"order,omitempty"`
	// Scope is which hosts belong to the site. Default: [ScopeDomain].
	Scope Scope `json:"scope,omitempty"`
	// Hosts are further hosts that belong to the site, such as "help.example.org" or "http://localhost:8080", each with its
	// www twin and without its subdomains. They are crawled from their roots too, and get no secret headers. Default: none.
	Hosts []string `json:"hosts,omitempty"`
	// Include and Exclude are regular expressions, sought anywhere in a whole URL.
	// A URL is crawled if it matches no Exclude, and an Include if there are any.
	// The start URL is exempt. They never add a host; Hosts does. Default: none.
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// IgnoreParams are query parameters to drop from every URL of the site, as tracking parameters are. A name
	// that ends in "*" stands for all that begin so. Default: none.
	IgnoreParams []string `json:"ignore_params,omitempty"`
	// ReadFamilies reads every URL of a family of utility URLs, where a crawl would read the first few and skip
	// the rest. Actions are still not requested. Default: off.
	ReadFamilies bool `json:"read_families,omitempty"`
	// URLs, if set, are crawled in place of the start page, links and sitemaps. They
	// may be relative to the start URL, and must be in scope. Default: none.
	URLs []string `json:"urls,omitempty"`
	// Refetch reads every page in full, where a recrawl would ask whether it has changed. It does
	// not set a crawl apart from the site's others. Default: off.
	Refetch bool `json:"refetch,omitempty"`

	// Check adds a stage after the pages, which requests their assets, their links to other sites, or both. It does not
	// set a crawl apart from the site's others, and a site read refuses it. Default: none.
	Check []storage.Check `json:"check,omitempty"`
	// MaxChecks is how many URLs that stage may request, not counting robots.txt and redirects, and MaxCheckTime how long
	// it may take. Both add up over resumptions. What they leave unasked goes first in the site's next check.
	// Defaults: 100,000 and 30 min.
	MaxChecks    int           `json:"max_checks,omitempty"`
	MaxCheckTime time.Duration `json:"max_check_time,omitempty"`
	// CheckAgainAfter is how long a URL on another host that was found alive is not requested again, unless Refetch is set.
	// Default: 3 days.
	CheckAgainAfter time.Duration `json:"check_again_after,omitempty"`

	// UserAgent is who the crawler says it is. Default: "SitewalkBot".
	UserAgent UserAgent `json:"user_agent,omitzero"`
	// IgnoreRobots disregards the rules and the Crawl-delay of robots.txt. It is for
	// your own site only, and a site read refuses it. Default: off.
	IgnoreRobots bool `json:"ignore_robots,omitempty"`
	// AllowPrivate permits loopback, private and link-local addresses. Leave it off
	// where others choose the URL, or they can read your internal network.
	// Default: off.
	AllowPrivate bool `json:"allow_private,omitempty"`
	// Proxy takes every request: "host:port", or an http, https, socks5 or socks5h URL, whose credentials are not stored.
	// It may be on a private address, but what is requested through it is still subject to AllowPrivate, so let only
	// the operator set it. If it is down or refuses the credentials, the error matches [ErrHalt]. It does not set a crawl
	// apart from the site's others, and excludes [Wiring.Transport]. Default: none, whatever the environment says.
	Proxy string `json:"proxy,omitempty"`

	// MaxInFlight is how many URLs are worked on at once over all hosts, and
	// MaxPerHost how many requests one host and its www twin get at once. Neither
	// takes NoLimit. Defaults: 16, or MaxPerHost if that is more, and 4.
	MaxInFlight int `json:"max_in_flight,omitempty"`
	MaxPerHost  int `json:"max_per_host,omitempty"`
	// Gap is the least time between the starts of two requests to a host and its
	// twin. Default, or with NoLimit: none.
	Gap time.Duration `json:"gap,omitempty"`
	// MaxCrawlDelay is the longest Crawl-delay that is waited out, and
	// LongCrawlDelay what a longer one leads to. Defaults: 5 s and [CrawlDelayCap].
	MaxCrawlDelay  time.Duration    `json:"max_crawl_delay,omitempty"`
	LongCrawlDelay CrawlDelayPolicy `json:"long_crawl_delay,omitempty"`
	// Backoff is the pause after a host's first refusal. It doubles with each further
	// one in a row, up to a minute, and does not take NoLimit. Default: 500 ms.
	Backoff time.Duration `json:"backoff,omitempty"`
	// MaxRetryAfter is the longest Retry-After that is waited out. Default: 3 min.
	MaxRetryAfter time.Duration `json:"max_retry_after,omitempty"`
	// MaxRefusals is how many refusals in a row end the requests to a host. It does
	// not take NoLimit. Default: 8.
	MaxRefusals int `json:"max_refusals,omitempty"`

	// Timeout covers one request, to the end of its body. Default: 20 s.
	Timeout time.Duration `json:"timeout,omitempty"`
	// MaxRedirects is how many hops to follow. It does not take NoLimit. Default: 5.
	MaxRedirects int `json:"max_redirects,omitempty"`
	// MaxPageBytes and MaxSitemapBytes apply after decompression. Defaults: 10 MiB
	// and 50 MiB.
	MaxPageBytes    int64 `json:"max_page_bytes,omitempty"`
	MaxSitemapBytes int64 `json:"max_sitemap_bytes,omitempty"`
	// MaxSitemaps is how many sitemap files to read from one host. Default: 50.
	MaxSitemaps int `json:"max_sitemaps,omitempty"`
	// MaxLinks is how many links to keep of one page. Default: 100,000.
	MaxLinks int `json:"max_links,omitempty"`
	// MaxTextBytes is how much of a page's text to keep. Word counts and
	// near-duplicates use all of it. Default: no limit.
	MaxTextBytes int `json:"max_text_bytes,omitempty"`
	// Keep is how much of each page is stored. Default: [KeepHTML].
	Keep Retention `json:"keep,omitempty"`
}

// Profile names a set of defaults.
type Profile string

// The profiles. [AuditOptions], [InventoryOptions] and [SiteReadOptions] have their values.
const (
	ProfileAudit     Profile = "audit"
	ProfileInventory Profile = "inventory"
	ProfileSiteRead  Profile = "site-read"
)

// Order is how a crawl finds its pages.
type Order string

// The orders.
const (
	OrderLinksFirst    Order = "links-first"    // breadth-first, then what only sitemaps name
	OrderSitemapsFirst Order = "sitemaps-first" // the start page, the sitemaps' pages, then links
	OrderLinksOnly     Order = "links-only"     // breadth-first; sitemaps are not read
)

// Scope is which hosts a crawl may visit. It starts from the start URL's host
// less "www.", and keeps to its port.
type Scope string

// The scopes.
const (
	ScopeDomain Scope = "domain" // that host and its subdomains
	ScopeHost   Scope = "host"   // that host and its www twin
)

// CrawlDelayPolicy is the answer to a Crawl-delay over [Options.MaxCrawlDelay].
type CrawlDelayPolicy string

// The policies.
const (
	CrawlDelayCap  CrawlDelayPolicy = "cap"  // wait MaxCrawlDelay instead
	CrawlDelayStop CrawlDelayPolicy = "stop" // fetch nothing there; the crawl is incomplete
)

// Retention is how much of a page is stored.
type Retention string

// The levels of retention.
const (
	// KeepHTML stores the whole page record and the HTML.
	KeepHTML Retention = "html"
	// KeepContent stores the whole page record.
	KeepContent Retention = "content"
	// KeepMinimal stores the URL, outcome, status, redirects, length, content hashes,
	// canonical, robots directives, structured data, extractors' results, bare
	// internal link targets and 200 characters of text outside links and headings. Nothing else.
	KeepMinimal Retention = "minimal"
)

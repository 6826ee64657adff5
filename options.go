package sitewalk

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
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
	// Include and Exclude are regular expressions, sought anywhere in a whole URL.
	// A URL is crawled if it matches no Exclude, and an Include if there are any.
	// The start URL is exempt. Default: none.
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

// UserAgent is sent as "Name/Version (Purpose; +URL)", less the parts not set.
type UserAgent struct {
	// Name is also the token that robots.txt addresses, so it may have only letters,
	// "-" and "_". Default: "SitewalkBot".
	Name string `json:"name,omitempty"`
	// Version is your program's. Default: none.
	Version string `json:"version,omitempty"`
	// Purpose is a word on why it crawls. Default: none, or "site-read" in that profile.
	Purpose string `json:"purpose,omitempty"`
	// URL is a page where site owners can learn who is crawling them. Default: none.
	URL string `json:"url,omitempty"`
}

// String returns the header's value.
func (u UserAgent) String() string {
	agent, comment := u.Name, u.Purpose
	if u.Version != "" {
		agent += "/" + u.Version
	}
	if u.URL != "" {
		comment = strings.TrimPrefix(comment+"; +"+u.URL, "; ")
	}
	if comment != "" {
		agent += " (" + comment + ")"
	}
	return agent
}

// Probing returns the header's value in a request that tries another crawler's name:
// "Other (compatibility probe by Name; +URL)".
func (u UserAgent) Probing(other string) string {
	return UserAgent{Name: other, Purpose: "compatibility probe by " + u.Name, URL: u.URL}.String()
}

// AuditOptions returns the profile for a health check: the whole domain, quickly,
// keeping everything.
func AuditOptions() Options {
	return Options{
		Profile: ProfileAudit, MaxPages: 10_000, MaxDepth: 10, MaxHosts: 1000,
		MaxQueryVariants: 1000, Order: OrderLinksFirst, Scope: ScopeDomain,
		UserAgent:   UserAgent{Name: "SitewalkBot"},
		MaxInFlight: 16, MaxPerHost: 4, MaxCrawlDelay: 5 * time.Second, LongCrawlDelay: CrawlDelayCap,
		Backoff: 500 * time.Millisecond, MaxRetryAfter: 3 * time.Minute, MaxRefusals: 8,
		Timeout: 20 * time.Second, MaxRedirects: 5, MaxPageBytes: 10 << 20, MaxSitemapBytes: maxSitemapBytes, MaxSitemaps: 50,
		MaxLinks: 100_000, MaxTextBytes: NoLimit, Keep: KeepHTML,
		MaxChecks: 100_000, MaxCheckTime: 30 * time.Minute, CheckAgainAfter: 72 * time.Hour,
	}
}

// InventoryOptions returns the profile for a searchable copy that is kept fresh:
// 1,000 pages of one host, sitemaps first, 200 ms apart, without their HTML.
func InventoryOptions() Options {
	o := AuditOptions()
	o.Profile = ProfileInventory
	o.MaxPages = 1000
	o.Order = OrderSitemapsFirst
	o.Scope = ScopeHost
	o.Keep = KeepContent
	o.MaxInFlight = 5
	o.MaxPerHost = 5
	o.Gap = 200 * time.Millisecond
	o.MaxCrawlDelay, o.LongCrawlDelay = time.Minute, CrawlDelayStop
	return o
}

// SiteReadOptions returns the profile for reading a customer's site while keeping
// almost nothing: 2,000 pages, one at a time, 1 s apart. It needs
// [Wiring.Authorize], and fetches nothing unless robots.txt is read or is known not
// to exist. Package verify runs it.
func SiteReadOptions() Options {
	o := InventoryOptions()
	o.Profile = ProfileSiteRead
	o.MaxPages = 2000
	o.Keep = KeepMinimal
	o.UserAgent.Purpose = "site-read"
	o.MaxInFlight = 1
	o.MaxPerHost = 1
	o.Gap = time.Second
	o.MaxPageBytes = 1536 << 10
	o.MaxSitemapBytes = 10 << 20
	return o
}

// Resolve returns the options with every default filled in, or an [ErrInvalid]
// that names the first one that is wrong.
func (o Options) Resolve() (Options, error) {
	base := AuditOptions()
	switch o.Profile {
	case ProfileInventory:
		base = InventoryOptions()
	case ProfileSiteRead:
		base = SiteReadOptions()
	default:
	}
	o.Include = slices.Clone(o.Include)
	o.Exclude = slices.Clone(o.Exclude)
	o.URLs = slices.Clone(o.URLs)
	o.IgnoreParams = slices.Compact(slices.Sorted(slices.Values(o.IgnoreParams)))
	o.Check = slices.Compact(slices.Sorted(slices.Values(o.Check)))
	o.UserAgent.Name = cmp.Or(o.UserAgent.Name, base.UserAgent.Name)
	o.UserAgent.Purpose = cmp.Or(o.UserAgent.Purpose, base.UserAgent.Purpose)
	base.MaxURLs = NoLimit
	if o.MaxPages >= 0 {
		base.MaxURLs = max(10*min(cmp.Or(o.MaxPages, base.MaxPages), 1e8), 10_000)
	}
	base.MaxInFlight = max(base.MaxInFlight, o.MaxPerHost)
	err := cmp.Or(
		choice("Profile", &o.Profile, base.Profile, ProfileAudit, ProfileInventory, ProfileSiteRead),
		choice("Order", &o.Order, base.Order, OrderLinksFirst, OrderSitemapsFirst, OrderLinksOnly),
		choice("Scope", &o.Scope, base.Scope, ScopeDomain, ScopeHost),
		choice("LongCrawlDelay", &o.LongCrawlDelay, base.LongCrawlDelay, CrawlDelayCap, CrawlDelayStop),
		choice("Keep", &o.Keep, base.Keep, KeepHTML, KeepContent, KeepMinimal),
		limit("MaxPages", &o.MaxPages, base.MaxPages),
		limit("MaxDepth", &o.MaxDepth, base.MaxDepth),
		limit("MaxURLs", &o.MaxURLs, base.MaxURLs),
		limit("MaxHosts", &o.MaxHosts, base.MaxHosts),
		limit("MaxQueryVariants", &o.MaxQueryVariants, base.MaxQueryVariants),
		positive("MaxPerHost", &o.MaxPerHost, base.MaxPerHost),
		positive("MaxInFlight", &o.MaxInFlight, base.MaxInFlight),
		limit("Gap", &o.Gap, base.Gap),
		limit("MaxCrawlDelay", &o.MaxCrawlDelay, base.MaxCrawlDelay),
		positive("Backoff", &o.Backoff, base.Backoff),
		limit("MaxRetryAfter", &o.MaxRetryAfter, base.MaxRetryAfter),
		positive("MaxRefusals", &o.MaxRefusals, base.MaxRefusals),
		limit("Timeout", &o.Timeout, base.Timeout),
		positive("MaxRedirects", &o.MaxRedirects, base.MaxRedirects),
		limit("MaxPageBytes", &o.MaxPageBytes, base.MaxPageBytes),
		limit("MaxSitemapBytes", &o.MaxSitemapBytes, base.MaxSitemapBytes),
		limit("MaxSitemaps", &o.MaxSitemaps, base.MaxSitemaps),
		limit("MaxLinks", &o.MaxLinks, base.MaxLinks),
		limit("MaxTextBytes", &o.MaxTextBytes, base.MaxTextBytes),
		limit("MaxChecks", &o.MaxChecks, base.MaxChecks),
		limit("MaxCheckTime", &o.MaxCheckTime, base.MaxCheckTime),
		limit("CheckAgainAfter", &o.CheckAgainAfter, base.CheckAgainAfter),
		checkPatterns("Include", o.Include), checkPatterns("Exclude", o.Exclude), checkIgnored(o.IgnoreParams),
		checkChecks(o.Check),
	)
	switch {
	case err != nil:
	case agentToken(o.UserAgent.Name) != o.UserAgent.Name:
		err = invalidOption("UserAgent",
			`the name %q has more than letters, "-" and "_", so robots.txt could not address it`, o.UserAgent.Name)
	case !httpguts.ValidHeaderFieldValue(o.UserAgent.String()):
		err = invalidOption("UserAgent", "%q cannot be sent in a header", o.UserAgent)
	case o.Profile == ProfileSiteRead && o.IgnoreRobots:
		err = invalidOption("IgnoreRobots", "a site read always obeys robots.txt")
	case o.Profile == ProfileSiteRead && (o.Keep != KeepMinimal || o.Scope != ScopeHost || o.MaxPerHost != 1):
		err = invalidOption("Profile", "a site read has Keep %q, Scope %q and MaxPerHost 1", KeepMinimal, ScopeHost)
	case len(o.Check) > 0 && o.Profile == ProfileSiteRead:
		err = invalidOption("Check", "a site read requests nothing but the site's pages")
	case len(o.Check) > 0 && o.Keep == KeepMinimal:
		err = invalidOption("Check", "Keep %q keeps no assets or outside links to check", KeepMinimal)
	}
	if err != nil {
		return Options{}, err
	}
	return o, nil
}

// ErrInvalid matches the errors for a wrong option, URL or site key.
var ErrInvalid = errors.New("invalid")

func invalidOption(name, format string, args ...any) error {
	return fmt.Errorf("%w option %s: %s", ErrInvalid, name, fmt.Sprintf(format, args...))
}

func choice[T ~string](name string, value *T, fallback T, allowed ...T) error {
	*value = cmp.Or(*value, fallback)
	if !slices.Contains(allowed, *value) {
		return invalidOption(name, "%q is not one of %q", *value, allowed)
	}
	return nil
}

func positive[T ~int | ~int64](name string, value *T, fallback T) error {
	*value = cmp.Or(*value, fallback)
	if *value < 0 {
		return invalidOption(name, "%v is negative", *value)
	}
	return nil
}

func limit[T ~int | ~int64](name string, value *T, fallback T) error {
	if err := positive(name, value, fallback); *value != NoLimit {
		return err
	}
	return nil
}

func over[T ~int | ~int64](count, limit T) bool { return limit != NoLimit && count > limit }

func checkPatterns(option string, patterns []string) error {
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			return invalidOption(option, "%v", err)
		}
	}
	return nil
}

func checkIgnored(names []string) error {
	for _, name := range names {
		if err := urls.CheckIgnored(name); err != nil {
			return invalidOption("IgnoreParams", "%q: %v", secret.Redact(name), err)
		}
	}
	return nil
}

func checkChecks(checks []storage.Check) error {
	known := []storage.Check{storage.CheckAssets, storage.CheckOutside}
	for _, check := range checks {
		if !slices.Contains(known, check) {
			return invalidOption("Check", "%q is not one of %q", check, known)
		}
	}
	return nil
}

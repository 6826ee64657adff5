package sitewalk

import (
	"time"
)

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

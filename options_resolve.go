package sitewalk

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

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
		checkChecks(o.Check), checkProxy(o.Proxy), resolveHosts(&o),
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

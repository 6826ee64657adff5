package archive

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// SiteQuery is what a user typed to choose a site. The zero value means the only site.
type SiteQuery struct {
	// Name is a site's key, or a host or URL whose default key that is. Default: Pages choose.
	Name string
	// ByHome lets Name also mean a site with any other key, if its newest crawl began on that host.
	ByHome bool
	// Pages are URLs or paths of pages on the site. A path fits any site, and a full URL those on its
	// host, or else on the nearest parent domain. They count only where there are several sites and no Name.
	Pages []string
	// Among yields the keys that the user may see. The store is asked about no other. Default: every site.
	Among iter.Seq[string]
}

// SiteError says why a [SiteQuery] does not mean exactly one site. It matches [storage.ErrNotFound].
type SiteError struct {
	// Unmatched is the name or page that no site fits, if that is why. It may have credentials in it.
	Unmatched string
	// Sites are the keys that fit or, with Unmatched, all that there are. It is empty if no site has a crawl.
	Sites []string
	// Usable are those of the sites that fit which have a crawl that did not fail.
	Usable []string
}

func (e *SiteError) Error() string {
	if e.Unmatched != "" || len(e.Sites) == 0 {
		return "no such site has a crawl"
	}
	return fmt.Sprintf("any of %d sites could be meant", len(e.Sites))
}

// Unwrap returns [storage.ErrNotFound].
func (e *SiteError) Unwrap() error { return storage.ErrNotFound }

// FindSite returns the key of the one site that a query means, or a [*SiteError]. Of several that fit it passes over
// those whose every crawl failed, so that one mistyped URL does not make a name necessary for ever.
func (a *Archive) FindSite(ctx context.Context, query SiteQuery) (string, error) {
	all, err := a.sitesAmong(ctx, query.Among)
	if err != nil {
		return "", err
	}
	sites, unmatched, err := a.match(ctx, all, query)
	switch {
	case err != nil:
		return "", err
	case len(sites) == 0:
		return "", &SiteError{Unmatched: unmatched, Sites: all}
	case len(sites) == 1:
		return sites[0], nil
	}
	var usable []string
	for _, site := range sites {
		crawl, err := storeio.Newest(ctx, a.store, site, func(crawl *storage.Crawl) bool { return crawl.State != storage.CrawlFailed })
		if err != nil {
			return "", err
		}
		if crawl != nil {
			usable = append(usable, site)
		}
	}
	if len(usable) != 1 {
		return "", &SiteError{Sites: sites, Usable: usable}
	}
	return usable[0], nil
}

// sitesAmong returns, in order, the keys that have a crawl.
func (a *Archive) sitesAmong(ctx context.Context, among iter.Seq[string]) (sites []string, err error) {
	if among == nil {
		for site, err := range a.Sites(ctx) {
			if err != nil {
				return nil, err
			}
			sites = append(sites, site)
		}
		return sites, nil
	}
	for _, site := range slices.Compact(slices.Sorted(among)) {
		if site == "" {
			continue // To some of a store's methods, that is every site.
		}
		newest, err := a.store.Crawls(ctx, site, math.MaxInt64, 1)
		if err != nil {
			return nil, err
		}
		if len(newest) > 0 {
			sites = append(sites, site)
		}
	}
	return sites, nil
}

// match returns the sites that fit a query, and the last name or page that it went by.
func (a *Archive) match(ctx context.Context, sites []string, query SiteQuery) (_ []string, typed string, err error) {
	if name := query.Name; name != "" {
		switch {
		case slices.Contains(sites, name):
			return []string{name}, name, nil
		case !query.ByHome && !slices.Contains(sites, hostOf(name)):
			return nil, name, nil
		}
		sites, err = a.sitesOn(ctx, sites, name, false)
		return sites, name, err
	}
	for _, page := range query.Pages {
		address := strings.TrimSpace(page)
		if len(sites) < 2 || address == "" || address[0] == '/' {
			continue
		}
		fitting, err := a.sitesOn(ctx, sites, address, urls.IsWeb(address))
		if err != nil {
			return nil, "", err
		}
		// Without a scheme, what names no site's host is a relative path.
		if fitting != nil || urls.IsWeb(address) {
			sites, typed = fitting, page
		}
	}
	return sites, typed, nil
}

// sitesOn returns the site whose key is an address's host, or else those whose crawls began there. With orParent it
// falls back on the nearest parent domain that has any.
func (a *Archive) sitesOn(ctx context.Context, sites []string, address string, orParent bool) ([]string, error) {
	host := hostOf(address)
	if slices.Contains(sites, host) {
		return []string{host}, nil
	}
	byHost := map[string][]string{}
	for _, site := range sites {
		newest, err := a.store.Crawls(ctx, site, math.MaxInt64, 1)
		if err != nil {
			return nil, err
		}
		for _, crawl := range newest {
			home := hostOf(cmp.Or(crawl.Home, crawl.StartURL))
			byHost[home] = append(byHost[home], site)
		}
	}
	for orParent && host != "" && byHost[host] == nil {
		_, host, _ = strings.Cut(host, ".")
	}
	return byHost[host], nil
}

// hostOf returns the default site key of an address, or "" if it is none.
func hostOf(address string) string {
	typed, err := urls.ParseTyped(address)
	if err != nil {
		return ""
	}
	return urls.BareHost(typed.URL)
}

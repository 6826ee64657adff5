package locate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// SitesOf returns those of some sites that a typed page can be on: all of them for a mere path, and none for a
// full URL that is elsewhere. The store is asked about no other site.
func SitesOf(ctx context.Context, store storage.Storage, keys []string, typed string) ([]string, error) {
	switch typed = strings.TrimSpace(typed); {
	case urls.IsWeb(typed):
		return sitesAt(ctx, store, keys, typed, true)
	case typed != "" && typed[0] != '/': // This is a host and a path, or only a path.
		if matches, err := SitesAt(ctx, store, keys, typed); err != nil || matches != nil {
			return matches, err
		}
	}
	return keys, nil
}

// SitesAt returns those of some sites that have an address's host. A key need not be a host, so it also goes by
// where their crawls began.
func SitesAt(ctx context.Context, store storage.Storage, keys []string, address string) ([]string, error) {
	return sitesAt(ctx, store, keys, address, false)
}

// sitesAt with subdomains falls back on the nearest parent domain that has any.
func sitesAt(ctx context.Context, store storage.Storage, keys []string, address string, subdomains bool) ([]string, error) {
	host, _ := sitewalk.SiteKey(address) // What is no address matches nothing.
	if slices.Contains(keys, host) {
		return []string{host}, nil
	}
	byHost := map[string][]string{}
	for _, key := range keys {
		newest, err := store.Crawls(ctx, key, math.MaxInt64, 1)
		if err != nil {
			return nil, err
		}
		for _, crawl := range newest {
			home, _ := sitewalk.SiteKey(cmp.Or(crawl.Home, crawl.StartURL)) // Both were normalised.
			byHost[home] = append(byHost[home], key)
		}
	}
	for subdomains && host != "" && byHost[host] == nil {
		_, host, _ = strings.Cut(host, ".")
	}
	return byHost[host], nil
}

// OnlyFailed reports whether every crawl of a site failed, as when its URL was mistyped. Such a site is not the
// one that is meant where none is named.
func OnlyFailed(ctx context.Context, crawls *archive.Archive, key string) (bool, error) {
	for crawl, err := range crawls.Crawls(ctx, key) {
		if err != nil || crawl.State != storage.CrawlFailed {
			return false, err
		}
	}
	return true, nil
}

package agent

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// severalSitesError is a call that names no site where it could mean several.
type severalSitesError struct{ keys []string }

func (severalSitesError) Error() string { return "no site was chosen" }
func (severalSitesError) Unwrap() error { return sitewalk.ErrInvalid }

// visibleSites returns, in order, the keys in scope that have a crawl. Every key that reaches the store or the
// agent comes from here, and the store is asked nothing about any other, so those can make no difference.
func (t *Tools) visibleSites(ctx context.Context) (keys []string, err error) {
	if t.config.Scope == nil {
		for key, err := range t.archive.Sites(ctx) {
			if err != nil {
				return nil, err
			}
			keys = append(keys, key)
		}
		return keys, nil
	}
	scope, err := t.config.Scope(ctx)
	if err != nil {
		return nil, fmt.Errorf("finding the sites in scope: %w", err)
	}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(scope))) {
		if key == "" {
			continue // To some of a store's methods, that is every site.
		}
		if newest, err := t.newest(ctx, key); err != nil {
			return nil, err
		} else if newest != nil {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// newest returns a site's last crawl in any state, or nil.
func (t *Tools) newest(ctx context.Context, key string) (*storage.Crawl, error) {
	crawls, err := t.store.Crawls(ctx, key, math.MaxInt64, 1)
	if err != nil || len(crawls) == 0 {
		return nil, err
	}
	return &crawls[0], nil
}

// chooseSite returns the key of the site that a question means.
func (t *Tools) chooseSite(ctx context.Context, q question) (string, error) {
	keys, err := t.visibleSites(ctx)
	if err != nil {
		return "", err
	}
	if len(keys) == 0 {
		return "", missingf("There is no crawl yet. %s", t.config.HowToCrawl)
	}
	named, matches := strings.TrimSpace(q.selection.Site), keys
	switch {
	case slices.Contains(keys, named):
		return named, nil
	case named != "":
		matches, err = locate.SitesAt(ctx, t.store, keys, named)
	case len(keys) > 1:
		named = q.url
		matches, err = locate.SitesOf(ctx, t.store, keys, q.url)
	}
	if err != nil {
		return "", err
	}
	if len(matches) == 0 {
		return "", missingf("There is no crawl of %s, only of %s. %s", quote(named), siteNames(keys), t.config.HowToCrawl)
	}
	return t.onlySite(ctx, matches)
}

// onlySite passes over the sites that have nothing but failures, so that one mistyped URL does not make
// the argument necessary for ever.
func (t *Tools) onlySite(ctx context.Context, keys []string) (string, error) {
	if len(keys) == 1 {
		return keys[0], nil
	}
	var alive []string
	for _, key := range keys {
		failed, err := locate.OnlyFailed(ctx, t.archive, key)
		if err != nil {
			return "", err
		}
		if !failed {
			if alive = append(alive, key); len(alive) > 1 {
				text := fmt.Sprintf("There are crawls of %s. Choose one with the argument site; get_site_inventory lists them all.", siteNames(keys))
				return "", &toldError{text, severalSitesError{keys}}
			}
		}
	}
	if alive == nil {
		return "", missingf("Every crawl so far has failed, of %s. %s", siteNames(keys), t.config.HowToCrawl)
	}
	return alive[0], nil
}

func siteNames(keys []string) string {
	names := slices.Clone(first(keys, 10))
	if more := len(keys) - len(names); more > 0 {
		names = append(names, textutil.Number(more)+" more")
	}
	return textutil.List(names)
}

// unchosenSites returns the sites that an error asks the agent to choose among, if it does.
func unchosenSites(err error) []string {
	several, _ := errors.AsType[severalSitesError](err)
	return several.keys
}

// Package archive reads and prunes the crawls in a [storage.Storage].
//
// A site goes by its key: the one given to the crawler, or else what sitewalk.SiteKey
// makes of its URL, such as "example.com".
//
// Lists stream as iterators that end after yielding an error. The body of a loop
// over one may use the store. Asking for something that is not stored gives an
// error that matches [storage.ErrNotFound].
package archive

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Archive is the crawls in one store. It is safe for concurrent use.
type Archive struct{ store storage.Storage }

// New returns the archive of a store.
func New(store storage.Storage) *Archive { return &Archive{store} }

// Sites yields the key of each site that has a crawl, in order.
func (a *Archive) Sites(ctx context.Context) iter.Seq2[string, error] {
	return storeio.SitesFrom(ctx, a.store, "")
}

// Crawls yields a site's crawls in any state, newest first.
func (a *Archive) Crawls(ctx context.Context, site string) iter.Seq2[*Crawl, error] {
	return func(yield func(*Crawl, error) bool) {
		for record, err := range storeio.Crawls(ctx, a.store, site) {
			if !yield(a.open(&record, err)) {
				return
			}
		}
	}
}

// Crawl returns one crawl.
func (a *Archive) Crawl(ctx context.Context, site string, id int64) (*Crawl, error) {
	record, err := storeio.Get(ctx, a.store, site, id)
	return a.open(&record, err)
}

// Current returns the crawl of a site that is running, or else the newest in any state. It is what a status
// page shows: the counts of a running crawl are about a second old, whichever process has it.
func (a *Archive) Current(ctx context.Context, site string) (current *Crawl, err error) {
	for crawl, err := range a.Crawls(ctx, site) {
		if err != nil || crawl.State == storage.CrawlRunning {
			return crawl, err
		}
		current = cmp.Or(current, crawl)
	}
	if current == nil {
		return nil, notFound("a crawl", site)
	}
	return current, nil
}

// notFound is the error for a site that lacks a crawl. It names the usual mistake, a URL in place of a key.
func notFound(crawl, site string) error {
	if urls.IsWeb(site) {
		return fmt.Errorf("%s of %s: %w; a site goes by its key, which sitewalk.SiteKey gives for a URL",
			crawl, urls.Redact(site), storage.ErrNotFound)
	}
	return fmt.Errorf("%s of %s: %w", crawl, site, storage.ErrNotFound)
}

func (a *Archive) open(record *storage.Crawl, err error) (*Crawl, error) {
	if err != nil {
		return nil, err
	}
	contents := storeio.Crawl{Store: a.store, Site: record.Site, ID: record.ID}
	return &Crawl{Crawl: *record, modelHandle: model.NewHandle(contents, record.State.Ended()), contents: contents}, nil
}

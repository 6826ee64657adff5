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
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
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
	return storeio.Sites(ctx, a.store)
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

// notFound is the error for a site that lacks a crawl. It names the usual slip, a URL in place of a key.
func notFound(crawl, site string) error {
	if urls.IsWeb(site) {
		return fmt.Errorf("%s of %s: %w; a site goes by its key, which sitewalk.SiteKey gives for a URL", crawl, urls.Redact(site), storage.ErrNotFound)
	}
	return fmt.Errorf("%s of %s: %w", crawl, site, storage.ErrNotFound)
}

// Latest returns the crawl of a site that finished last, but passes over any that is [storage.StandingSuspect].
// One that was resumed may have a lower ID than others.
func (a *Archive) Latest(ctx context.Context, site string) (*Crawl, error) {
	return a.latest(ctx, site, func(crawl *storage.Crawl) int {
		if assess.IsSuspect(crawl) {
			return 0
		}
		return 1
	})
}

// LatestWithText is [Archive.Latest] for a question about what the site's pages say. Unless it has nothing better, it
// passes over crawls that are not sound or read only a list of URLs, and before those over site reads and others
// that kept as little.
func (a *Archive) LatestWithText(ctx context.Context, site string) (*Crawl, error) {
	return a.latest(ctx, site, func(crawl *storage.Crawl) int {
		switch {
		case crawl.Counts.OK == 0 || assess.IsSuspect(crawl):
			return 0
		case storeio.IsMinimal(crawl):
			return 1
		case !assess.IsSound(crawl) || assess.IsList(crawl):
			return 2
		}
		return 3
	})
}

// latest returns the last to finish of the crawls of highest rank.
func (a *Archive) latest(ctx context.Context, site string, rank func(*storage.Crawl) int) (latest *Crawl, err error) {
	for crawl, err := range a.Crawls(ctx, site) {
		if err != nil {
			return nil, err
		}
		if crawl.State == storage.CrawlFinished &&
			(latest == nil || cmp.Or(cmp.Compare(rank(&crawl.Crawl), rank(&latest.Crawl)), crawl.FinishedAt.Compare(latest.FinishedAt)) > 0) {
			latest = crawl
		}
	}
	if latest == nil {
		return nil, notFound("a finished crawl", site)
	}
	return latest, nil
}

// Previous returns the crawl to compare one with: the last before it that is [storage.StandingSound] and was
// asked for the same pages. Limits and extractors may differ, but a crawl that its limits kept smaller does not
// hide a fuller one.
func (a *Archive) Previous(ctx context.Context, crawl *Crawl) (*Crawl, error) {
	record, err := assess.Baseline(ctx, a.store, &crawl.Crawl, assess.Any)
	if record == nil && err == nil {
		err = fmt.Errorf("a crawl of %s to compare crawl %d with: %w", crawl.Site, crawl.ID, storage.ErrNotFound)
	}
	return a.open(record, err)
}

func (a *Archive) open(record *storage.Crawl, err error) (*Crawl, error) {
	if err != nil {
		return nil, err
	}
	contents := storeio.Crawl{Store: a.store, Site: record.Site, ID: record.ID}
	return &Crawl{Crawl: *record, modelHandle: model.NewHandle(contents, record.State.Ended()), contents: contents}, nil
}

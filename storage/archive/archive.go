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

// CrawlQuery says which crawl of a site to choose. The zero value is [Archive.Latest].
type CrawlQuery struct {
	// ID chooses the crawl with that number, in any state. The other fields say what to choose without one.
	ID int64
	// BaselineOf chooses the [Archive.Previous] of that crawl.
	BaselineOf *Crawl
	// WithText chooses as [Archive.LatestWithText] does.
	WithText bool
	// OrFailed chooses the last crawl that failed if none has finished. Its audit may say why it failed.
	OrFailed bool
	// Unsound does not pass over the last crawl only because it is partial or suspect, if it ran to its end.
	Unsound bool
	// Newest passes over no crawl that has ended, not even one that failed, provided that any has finished.
	Newest bool
}

// Choice is a chosen crawl.
type Choice struct {
	Crawl *Crawl
	// Newer is the ID of the crawl that ended last, if that was passed over. Why then says what is wrong with it,
	// in words that follow "it" and may change, such as "read only a list of URLs". They may quote the site.
	Newer int64
	Why   string
}

// Choose returns the crawl of a site that a query means.
func (a *Archive) Choose(ctx context.Context, site string, query CrawlQuery) (choice Choice, err error) {
	switch {
	case query.ID != 0:
		choice.Crawl, err = a.Crawl(ctx, site, query.ID)
		return choice, err
	case query.BaselineOf != nil:
		choice.Crawl, err = a.Previous(ctx, query.BaselineOf)
		return choice, err
	}
	var best, last *Crawl
	for crawl, err := range a.Crawls(ctx, site) {
		if err != nil {
			return choice, err
		}
		if crawl.State.Ended() && (last == nil || crawl.FinishedAt.After(last.FinishedAt)) {
			last = crawl
		}
		if crawl.State == storage.CrawlFinished && (best == nil || query.prefers(&crawl.Crawl, &best.Crawl)) {
			best = crawl
		}
	}
	switch {
	case best == nil && (last == nil || !query.OrFailed):
		return choice, notFound("a finished crawl", site)
	case best == nil, best == last, query.Newest, query.Unsound && isOnlyUnsound(&last.Crawl, &best.Crawl):
		return Choice{Crawl: last}, nil
	}
	return Choice{best, last.ID, whyPassedOver(&last.Crawl)}, nil
}

// prefers reports whether a finished crawl ranks above another, or the same and finished later.
func (q CrawlQuery) prefers(crawl, other *storage.Crawl) bool {
	return cmp.Or(q.rank(crawl)-q.rank(other), crawl.FinishedAt.Compare(other.FinishedAt)) > 0
}

func (q CrawlQuery) rank(crawl *storage.Crawl) int {
	switch {
	case assess.IsSuspect(crawl), q.WithText && crawl.Counts.OK == 0:
		return 0
	case !q.WithText, storeio.IsMinimal(crawl):
		return 1
	case !assess.IsSound(crawl), assess.IsList(crawl):
		return 2
	}
	return 3
}

// isOnlyUnsound reports whether a crawl ran to its end, and ranks below the best only because it is not sound.
func isOnlyUnsound(crawl, best *storage.Crawl) bool {
	return !assess.IsSound(crawl) && assess.CheckAcceptable(crawl) == nil && storeio.IsMinimal(crawl) == storeio.IsMinimal(best)
}

func whyPassedOver(crawl *storage.Crawl) string {
	switch {
	case crawl.State == storage.CrawlFailed:
		return "failed"
	case assess.IsSuspect(crawl):
		return "is not taken for the site, as " + crawl.Assessment.Reason
	case !assess.IsSound(crawl):
		return "is partial, as " + assess.Of(crawl).Reason
	case assess.IsList(crawl):
		return "read only a list of URLs"
	}
	return "kept almost no text"
}

// Latest returns the crawl of a site that finished last, but passes over any that is [storage.StandingSuspect].
// One that was resumed may have a lower ID than others.
func (a *Archive) Latest(ctx context.Context, site string) (*Crawl, error) {
	choice, err := a.Choose(ctx, site, CrawlQuery{})
	return choice.Crawl, err
}

// LatestWithText is [Archive.Latest] for a question about what the site's pages say. Unless it has nothing better, it
// passes over crawls that are not sound or read only a list of URLs, and before those over site reads and others
// that kept as little.
func (a *Archive) LatestWithText(ctx context.Context, site string) (*Crawl, error) {
	choice, err := a.Choose(ctx, site, CrawlQuery{WithText: true})
	return choice.Crawl, err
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

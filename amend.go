package sitewalk

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/analysis"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Cancel ends a site's running crawl, whichever process has it, or else its newest
// interrupted one. The crawl stops fetching within about a second, keeps what it read and
// finishes as incomplete; Cancel returns it once it has. One that had got as far as its checks stays
// complete, and they are stopped, as are those of [Crawler.Check]. If there is no such crawl the error
// matches [storage.ErrNotFound]. A call of Crawl that has not yet begun one, or that is
// waiting for the site, is stopped by its context.
//
// A crawl waits for its callbacks. So from one of those, with any context, Cancel stops the fetching and returns the crawl as it
// stands, still running. It does the same after about five seconds if a callback holds up a crawl of this process.
func Cancel(ctx context.Context, store storage.Storage, site string) (*archive.Crawl, error) {
	ctx, _ = cancelContext(ctx, site)
	crawl, err := storeio.Newest(ctx, store, site, func(crawl *storage.Crawl) bool { return crawl.State == storage.CrawlRunning })
	if crawl == nil && err == nil {
		crawl, err = storeio.Newest(ctx, store, site, func(crawl *storage.Crawl) bool { return !isSettled(crawl) })
	}
	if crawl == nil {
		return nil, cmp.Or(err, fmt.Errorf("an unfinished crawl of %s: %w", site, storage.ErrNotFound))
	}
	return CancelCrawl(ctx, store, site, crawl.ID)
}

// CancelCrawl is [Cancel] for one crawl. If that and its checks have ended, it is returned as it is.
func CancelCrawl(ctx context.Context, store storage.Storage, site string, id int64) (*archive.Crawl, error) {
	ctx, fromCallback := cancelContext(ctx, site)
	if err := journal.RequestCancel(ctx, store, site, id); err != nil {
		return nil, err
	}
	// A callback may be waiting for this call on another goroutine.
	isOver := func(crawl *storage.Crawl) bool { return isSettled(crawl) || journal.IsStuck(store, site, id) }
	crawl, err := amend(ctx, store, site, id, isOver, finishCancelled)
	if !fromCallback || !errors.Is(err, storage.ErrLeased) {
		return crawl, err
	}
	if err := journal.NoticeCancel(store, site); err != nil {
		return nil, err
	}
	return archive.New(store).Crawl(ctx, site, id)
}

// cancelContext gives a callback a context that does not wait for the site, nor end with the crawl that it cancels.
func cancelContext(ctx context.Context, site string) (_ context.Context, fromCallback bool) {
	if !journal.MayHold(ctx, site) {
		return ctx, false
	}
	return journal.WithoutWaiting(context.WithoutCancel(ctx), site), true
}

func finishCancelled(j *journal.Journal) error {
	if j.Crawl.State.Ended() {
		j.CancelChecks()
		return j.Commit(storage.Batch{})
	}
	survey, err := analysis.Begin(j, storage.ReasonCancelled, nil)
	if err == nil {
		_, err = survey.Finish(measure)
	}
	return err
}

func isSettled(crawl *storage.Crawl) bool { return crawl.State.Ended() && !storeio.IsChecking(crawl) }

// Reanalyze computes a finished crawl's link graph and near-duplicates again from
// what is stored, and replaces them. It waits for any running crawl of the site.
func Reanalyze(ctx context.Context, store storage.Storage, site string, id int64) (*archive.Crawl, error) {
	return amend(ctx, store, site, id, never, func(j *journal.Journal) error {
		_, err := analysis.Run(j, measure)
		return err
	})
}

// Accept takes a finished crawl for its site as it now is, whatever its [storage.Assessment] says: for a site
// that really has shrunk, say. The crawl becomes sound, and a baseline for a gate that it failed. Audit it again to
// have its findings compared. It waits for any running crawl of the site.
//
// A crawl that was cancelled or read no page gives an error that matches [ErrInvalid].
func Accept(ctx context.Context, store storage.Storage, site string, id int64) (*archive.Crawl, error) {
	return amend(ctx, store, site, id, never, func(j *journal.Journal) error {
		if err := assess.CheckAcceptable(&j.Crawl); err != nil {
			return fmt.Errorf("%w crawl to accept: %w", ErrInvalid, err)
		}
		if err := assess.Accept(j, measure.Robots); err != nil {
			return err
		}
		accepted, err := model.Load(j.Context(), j.Contents())
		if err != nil {
			return err
		}
		analysis.CountOrphans(&j.Crawl, accepted)
		return j.Commit(storage.Batch{})
	})
}

func amend(
	ctx context.Context, store storage.Storage, site string, id int64,
	skip func(*storage.Crawl) bool, change func(*journal.Journal) error,
) (*archive.Crawl, error) {
	if err := journal.Amend(journal.RefuseDeadlock(ctx, site), store, site, id, skip, change); err != nil {
		return nil, err
	}
	return archive.New(store).Crawl(ctx, site, id)
}

func never(*storage.Crawl) bool { return false }

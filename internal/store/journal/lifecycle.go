package journal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

func cancelKey(id int64) string { return "sitewalk/cancel/" + strconv.FormatInt(id, 10) }

// Now is the time as records hold it.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Contents reads what has been committed of the crawl.
func (j *Journal) Contents() storeio.Crawl {
	return storeio.Crawl{Store: j.store, Site: j.site, ID: j.Crawl.ID}
}

// begin resumes the newest crawl with fresh's fingerprint and analyzers if that has not ended,
// and otherwise starts fresh under the next ID. It returns the last finished crawl
// with that fingerprint, if there is one.
func (j *Journal) begin(fresh storage.Crawl, sameAnalyzers func(*storage.Crawl) bool) (resumed bool, previous *storage.Crawl, err error) {
	deleted, _, err := j.highestDeleted()
	if err != nil {
		return false, nil, err
	}
	fresh.ID = deleted + 1
	fresh.StartedAt = Now()
	var newest *storage.Crawl
	for crawl, err := range storeio.Crawls(j.ctx, j.store, j.site) {
		if err != nil {
			return false, nil, err
		}
		fresh.ID = max(fresh.ID, crawl.ID+1)
		if crawl.State == storage.CrawlRunning { // We have the lease, so its process is gone.
			crawl.State = storage.CrawlInterrupted
			j.Crawl = crawl
			if err := j.Commit(storage.Batch{}); err != nil {
				return false, nil, err
			}
		}
		if crawl.Fingerprint != fresh.Fingerprint {
			continue
		}
		if newest == nil && sameAnalyzers(&crawl) {
			newest = &crawl
		}
		if previous == nil && crawl.State == storage.CrawlFinished {
			previous = &crawl
		}
		if newest != nil && previous != nil {
			break
		}
	}
	resumed = newest != nil && !newest.State.Ended()
	if resumed {
		newest.Options = fresh.Options // The pace may have changed.
		newest.Analyzers, newest.OwnFingerprint = fresh.Analyzers, fresh.OwnFingerprint
		fresh = *newest
	}
	j.Crawl = fresh
	j.Crawl.State = storage.CrawlRunning
	return resumed, previous, j.Commit(storage.Batch{})
}

// QueueReader returns a function that any goroutine may call for the URLs of the journal's crawl that have no
// record yet, in the order in which they were queued.
func (j *Journal) QueueReader() func(context.Context) ([]storage.QueuedURL, error) {
	contents := j.Contents()
	return func(ctx context.Context) (queue []storage.QueuedURL, _ error) {
		if err := j.Sync(); err != nil {
			return nil, err
		}
		for batch, err := range contents.Queue(ctx) {
			if err != nil {
				return nil, err
			}
			queue = append(queue, batch...)
		}
		slices.SortStableFunc(queue, func(a, b storage.QueuedURL) int { return cmp.Compare(a.Order, b.Order) })
		return queue, nil
	}
}

// SkipQueue records what is still queued as skipped: for its depth if that held
// it, and otherwise for the given reason.
func (j *Journal) SkipQueue(reason storage.Reason) error {
	if err := j.Sync(); err != nil {
		return err
	}
	for queue, err := range j.Contents().Queue(j.ctx) {
		if err != nil {
			return err
		}
		pages := make([]storage.Page, len(queue))
		for i, queued := range queue {
			pages[i] = storage.Page{URL: queued.URL, FinalURL: queued.URL, Outcome: storage.OutcomeSkipped, Reason: reason}
			if queued.Hold == storage.HoldTooDeep {
				pages[i].Reason = storage.ReasonMaxDepth
			}
		}
		if err := j.Commit(storage.Batch{Pages: pages}); err != nil {
			return err
		}
	}
	return nil
}

// RequestCancel asks whoever is running a crawl to end it. It needs no lease.
func RequestCancel(ctx context.Context, store storage.Storage, site string, id int64) error {
	err := store.PutDocuments(ctx, []storage.Document{{Site: site, Key: cancelKey(id), Crawl: id, Value: []byte("true")}})
	if errors.Is(err, storage.ErrConflict) {
		return nil // Someone has asked already.
	}
	return err
}

// ErrCancelled is the cause of [Journal.Fetching] ending for a request to cancel.
var ErrCancelled = errors.New("the crawl was cancelled")

// Fetching is [Journal.Context], and also ends within a tick of a request to cancel
// the running crawl.
func (j *Journal) Fetching() context.Context { return j.fetching }

// pollCancel looks for a request to cancel. Its error is the store's panic.
func (j *Journal) pollCancel() (err error) {
	defer pool.Recover(&err)
	j.mu.Lock()
	crawl := j.written
	j.mu.Unlock()
	if crawl == nil || crawl.State != storage.CrawlRunning || j.fetching.Err() != nil {
		return nil
	}
	// If the store cannot be read now, the next tick asks again.
	if document, err := storeio.Document(j.ctx, j.store, j.site, cancelKey(crawl.ID)); err == nil && document.Version > 0 {
		j.cancel(ErrCancelled)
	}
	return nil
}

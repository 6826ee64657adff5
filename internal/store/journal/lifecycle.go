package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

const pollInterval = 250 * time.Millisecond

// Try runs work under a site's lease, or returns [storage.ErrLeased].
func Try(ctx context.Context, store storage.Storage, site string, work func(*Journal) error) error {
	j, err := open(ctx, store, site)
	if err != nil {
		return fmt.Errorf("%s: %w", site, err)
	}
	return j.use(work)
}

// use runs work, and gives up the lease even if that panics.
func (j *Journal) use(work func(*Journal) error) (err error) {
	// A failure to save matters more than the interruption that led to saving.
	defer func() { err = cmp.Or(j.close(), err) }()
	return work(j)
}

// await waits for a site's lease and runs work under it, unless isDone reports, while it waits or once it has the lease,
// that someone else has done the job.
func await(
	ctx context.Context, store storage.Storage, site string, waiting func(), isDone func() (bool, error), work func(*Journal) error,
) error {
	for first := true; ; first = false {
		j, err := open(ctx, store, site)
		if err == nil {
			return j.use(func(j *Journal) error {
				if done, err := isDone(); done || err != nil {
					return err
				}
				return work(j)
			})
		}
		if !errors.Is(err, storage.ErrLeased) {
			return err
		}
		if ctx.Value(noWaitKey{}) == site {
			return fmt.Errorf("a callback of a crawl cannot wait for %s: %w", site, err)
		}
		if first {
			waiting()
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if done, err := isDone(); done || err != nil {
			return err
		}
	}
}

// Amend runs change on a stored crawl, waiting for its site, unless the crawl is or
// gets into a state that needs none.
func Amend(
	ctx context.Context, store storage.Storage, site string, id int64, settled func(*storage.Crawl) bool, change func(*Journal) error,
) error {
	var crawl storage.Crawl
	isDone := func() (_ bool, err error) {
		crawl, err = storeio.Get(ctx, store, site, id)
		return err == nil && settled(&crawl), err
	}
	return await(ctx, store, site, func() {}, isDone, func(j *Journal) error {
		j.Crawl = crawl
		return change(j)
	})
}

// Join answers a request for a crawl, given as the record that a new one would have.
// If one with the same fingerprint and analyzers ends while it waits for the site, that is the
// answer. Otherwise it resumes or starts one and runs crawl, which gets the last
// finished crawl with that fingerprint, or nil. The ID is 0 if it got to neither.
func Join(
	ctx context.Context, store storage.Storage, request storage.Crawl, sameAnalyzers func(*storage.Crawl) bool, waiting func(),
	crawl func(j *Journal, resumed bool, previous *storage.Crawl) error,
) (id int64, err error) {
	lastEnded := func() (int64, error) {
		ended, err := storeio.Newest(ctx, store, request.Site, func(other *storage.Crawl) bool {
			return other.Fingerprint == request.Fingerprint && sameAnalyzers(other) && other.State.Ended()
		})
		return cmp.Or(ended, &storage.Crawl{}).ID, err
	}
	before, err := lastEnded()
	if err != nil {
		return 0, err
	}
	shared := func() (bool, error) {
		latest, err := lastEnded()
		if latest > before && !request.Steered { // Two functions cannot be compared.
			id = latest
		}
		return id != 0, err
	}
	err = await(ctx, store, request.Site, waiting, shared, func(j *Journal) error {
		resumed, previous, err := j.begin(request, sameAnalyzers)
		if err != nil {
			return err
		}
		id = j.Crawl.ID
		return crawl(j, resumed, previous)
	})
	return id, err
}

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
		slices.SortStableFunc(queue, storeio.CompareQueued)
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

// CancelChecks marks the unfinished checks of the journal's crawl as cancelled.
func (j *Journal) CancelChecks() {
	j.Crawl.Checks = slices.Clone(j.Crawl.Checks)
	for i := range j.Crawl.Checks {
		if summary := &j.Crawl.Checks[i]; summary.FinishedAt.IsZero() {
			FinishCheck(summary, storage.ReasonCancelled)
		}
	}
}

// FinishCheck marks a check as finished. If it has URLs unasked, it was stopped for the given reason.
func FinishCheck(summary *storage.CheckSummary, stopped storage.Reason) {
	summary.FinishedAt = Now()
	if summary.Unasked > 0 {
		summary.Stopped = stopped
	}
}

// ForgetCancel withdraws any request to cancel the journal's crawl, before that is given more to fetch.
func (j *Journal) ForgetCancel() error {
	return storeio.Put[bool](j.ctx, j.store, j.site, cancelKey(j.Crawl.ID), 0, nil)
}

// Saving returns a context for a write that, like a commit, has to be made even if the crawl has been interrupted.
func (j *Journal) Saving() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(j.ctx), commitTimeout)
}

// ErrCancelled is the cause of [Journal.Fetching] ending for a request to cancel.
var ErrCancelled = errors.New("the crawl was cancelled")

// Fetching is [Journal.Context], and also ends within a tick of a request to cancel
// the running crawl, or its checks.
func (j *Journal) Fetching() context.Context { return j.fetching }

// pollCancel looks for a request to cancel. Its error is the store's panic.
func (j *Journal) pollCancel() (err error) {
	defer pool.Recover(&err)
	j.mu.Lock()
	crawl := j.written
	j.mu.Unlock()
	if crawl == nil || crawl.State != storage.CrawlRunning && !storeio.IsChecking(crawl) || j.fetching.Err() != nil {
		return nil
	}
	// If the store cannot be read now, the next tick asks again.
	if document, err := storeio.Document(j.ctx, j.store, j.site, cancelKey(crawl.ID)); err == nil && document.Version > 0 {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.idleSince = time.Now()
		j.cancel(ErrCancelled)
	}
	return nil
}

// Package journal is the one writer of a site's crawls. It holds the lease, and
// commits in batches behind the crawl, so that fetching and writing overlap.
package journal

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// leaseDuration is how long a site stays locked after its crawler is killed.
	leaseDuration = 10 * time.Second
	renewAfter    = 3 * time.Second
	// A batch is committed once it has batchSize pages or blobs that weigh batchBytes, or at the next tick.
	batchSize  = 80
	batchBytes = 4 << 20
	tick       = time.Second
	// maxBatchBytes is the weight of blobs at which Write waits for them to be committed.
	maxBatchBytes = 32 << 20
	// commitTimeout ends a commit that hangs; the caller's context does not, since
	// an interrupted crawl still has to save what it read.
	commitTimeout = 5 * time.Minute
)

// Journal writes to one site. One goroutine uses it.
type Journal struct {
	// Crawl is the record that the next Write will store.
	Crawl storage.Crawl

	store    storage.Storage
	site     string
	ctx      context.Context // ends when the journal fails
	fail     context.CancelCauseFunc
	fetching context.Context
	cancel   context.CancelCauseFunc

	wake, committed chan struct{}
	stop, stopped   chan struct{}

	// committing is held through a commit. Waiting for a sync.Mutex would stop the clock
	// of a test under testing/synctest.
	committing  chan struct{}
	lease       storage.Lease
	siteDeleted bool

	mu      sync.Mutex
	pending storage.Batch
	weight  int            // of pending's blobs
	written *storage.Crawl // the record as last written
	backlog int
	err     error
	// busy and idleSince are for [IsStuck].
	busy      bool
	idleSince time.Time
}

// open takes a site's lease, or returns [storage.ErrLeased].
func open(ctx context.Context, store storage.Storage, site string) (*Journal, error) {
	if err := storeio.CheckSite(site); err != nil {
		return nil, err
	}
	now := time.Now()
	lease := storage.Lease{Site: site, Token: rand.Text(), Expires: now.Add(leaseDuration)}
	if err := store.Acquire(ctx, lease, now); err != nil {
		return nil, err
	}
	j := &Journal{
		store: store, site: site, lease: lease,
		committing: make(chan struct{}, 1), wake: make(chan struct{}, 1), committed: make(chan struct{}, 1),
		stop: make(chan struct{}), stopped: make(chan struct{}),
	}
	j.ctx, j.fail = context.WithCancelCause(context.WithValue(ctx, holderKey{site}, j))
	j.fetching, j.cancel = context.WithCancelCause(j.ctx)
	held.Store(j, nil)
	go j.run()
	return j, nil
}

// Context returns a context that ends with the journal's caller's, or with the
// cause of a failed commit.
func (j *Journal) Context() context.Context { return j.ctx }

// Write adds pages, blobs, queued URLs and the present Crawl to the next commit,
// all together. It counts the pages into Crawl.
func (j *Journal) Write(batch storage.Batch) {
	for i := range batch.Pages {
		j.count(&batch.Pages[i])
	}
	if full := j.add(batch); full {
		_ = j.Sync() // A failure ends Context, and the next commit returns it.
	}
}

func (j *Journal) add(batch storage.Batch) (full bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	// The record's slices are never changed in place, so a shallow copy will do.
	j.written = new(j.Crawl)
	j.pending.Crawl = j.written
	j.pending.Blobs = append(j.pending.Blobs, batch.Blobs...)
	j.pending.Queued = append(j.pending.Queued, batch.Queued...)
	j.pending.Pages = append(j.pending.Pages, batch.Pages...)
	if batch.Graph != nil { // It is the whole crawl's, and too large to copy.
		j.pending.Graph = batch.Graph
	}
	j.backlog += len(batch.Pages)
	j.weight += codec.Weigh(batch.Blobs)
	if len(j.pending.Pages) >= batchSize || j.weight >= batchBytes {
		signal(j.wake)
	}
	return j.weight > maxBatchBytes
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Backlog returns the number of pages written and not yet committed.
func (j *Journal) Backlog() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.backlog
}

// Committed is signalled when the backlog has shrunk.
func (j *Journal) Committed() <-chan struct{} { return j.committed }

// Sync commits all that was written.
func (j *Journal) Sync() error { return j.commit(leaseDuration) }

// Commit is Write and Sync.
func (j *Journal) Commit(batch storage.Batch) error {
	j.Write(batch)
	return j.Sync()
}

// Rewrite replaces the record of another of the site's crawls.
func (j *Journal) Rewrite(crawl storage.Crawl) error {
	j.committing <- struct{}{}
	defer func() { <-j.committing }()
	return j.send(storage.Batch{Crawl: &crawl}, leaseDuration)
}

func (j *Journal) run() {
	defer close(j.stopped)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-j.stop:
			return
		case <-j.wake:
		case <-ticker.C:
			if err := j.pollCancel(); err != nil {
				j.fail(err)
			}
		}
		if j.Sync() != nil {
			return
		}
	}
}

// commit commits the pending batch and makes the lease last for duration. After a
// failure it commits nothing more, since each batch builds on the last.
func (j *Journal) commit(duration time.Duration) error {
	j.committing <- struct{}{}
	defer func() { <-j.committing }()
	j.mu.Lock()
	batch, err := j.pending, j.err
	j.pending = storage.Batch{}
	j.weight = 0
	j.mu.Unlock()
	if err != nil || j.siteDeleted || batch.Crawl == nil && duration > 0 && time.Until(j.lease.Expires) > leaseDuration-renewAfter {
		return err
	}

	err = j.send(batch, duration)
	j.mu.Lock()
	defer j.mu.Unlock()
	if err != nil {
		j.err = fmt.Errorf("saving the crawl: %w", err)
		j.fail(j.err)
	}
	j.backlog -= len(batch.Pages)
	signal(j.committed)
	return j.err
}

func (j *Journal) send(batch storage.Batch, duration time.Duration) (err error) {
	defer pool.Recover(&err)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(j.ctx), commitTimeout)
	defer cancel()
	j.lease.Expires = time.Now().Add(duration)
	if duration == 0 {
		j.lease.Expires = time.Unix(0, 0) // Past by any machine's clock.
	}
	batch.Lease = j.lease
	return j.store.Commit(ctx, batch)
}

// close commits what is pending and gives up the lease. A crawl that is still
// running is marked as interrupted.
func (j *Journal) close() error {
	held.Delete(j)
	close(j.stop)
	<-j.stopped
	defer j.fail(nil)
	if j.written != nil && j.written.State == storage.CrawlRunning {
		j.Crawl = *j.written
		j.Crawl.State = storage.CrawlInterrupted
		j.Write(storage.Batch{})
	}
	err := j.commit(0)
	if err != nil {
		_ = j.send(storage.Batch{}, 0) // If this fails too, the lease runs out by itself.
	}
	return err
}

// count adds a page to the crawl's counts, and notes if it went unread.
func (j *Journal) count(page *storage.Page) {
	counts := &j.Crawl.Counts
	storeio.Count(counts, page)
	switch page.Outcome {
	case storage.OutcomeDisallowed, storage.OutcomeRefused, storage.OutcomeTooLarge, storage.OutcomeSkipped:
		j.RecordUnread(page.Reason)
	default:
	}
	if page.Reason == storage.ReasonExcluded {
		j.RecordUnread(page.Reason)
	}
	if page.LinksOmitted > 0 {
		j.RecordUnread(storage.ReasonMaxLinks)
	}
	if page.NotModified {
		counts.NotModified++
	}
	counts.Transferred += page.Transferred
}

// RecordUnread records a reason why part of the site went unread. What search engines
// cannot see either, or the caller left out, does not make the crawl incomplete.
func (j *Journal) RecordUnread(reason storage.Reason) {
	reasons := &j.Crawl.Incomplete
	switch reason {
	case storage.ReasonRobots, storage.ReasonExcluded, storage.ReasonTrap, storage.ReasonURLTooLong:
		reasons = &j.Crawl.Hidden
	case storage.ReasonAsset, storage.ReasonFamily, storage.ReasonAction: // These are no part of the site's content.
		return
	default:
	}
	if i, found := slices.BinarySearch(*reasons, reason); !found {
		*reasons = slices.Insert(slices.Clone(*reasons), i, reason)
	}
}

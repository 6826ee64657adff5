package sitewalk

import (
	"cmp"
	"context"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// maxUncommitted is how far a crawl may run ahead of the store, and so the most
	// that a killed one has to fetch again.
	maxUncommitted = 200
	// maxWaitingBytes is how much the results behind a slow URL may hold.
	maxWaitingBytes = 32 << 20
)

// visited is a queued URL's record, and those of the URLs that it redirects to.
type visited struct {
	url     string // as it was queued
	records []*record.Record
	depth   int
	hold    storage.Hold // for its links
	// undecided is true if its redirects stopped at a URL that Follow has yet to be asked about.
	undecided bool
}

// full reports whether the pages read, and as many more, would reach MaxPages.
func (r *run) full(more int) bool { return over(r.journal.Crawl.Counts.OK+more+1, r.options.MaxPages) }

// drain visits the queue until it is empty or MaxPages is reached. It starts only URLs that are sure to fit.
func (r *run) drain(ctx context.Context) error {
	for {
		if err := r.handOut(ctx); err != nil {
			return err
		}
		if r.workers.Len() == 0 && (len(r.frontier.ready) == 0 || r.full(0)) {
			return nil
		}
		result, ok, err := r.workers.Next(r.journal.Committed())
		if err != nil {
			return err
		}
		if !ok || r.frontier.known[result.url].recorded {
			continue
		}
		if err := r.settle(ctx, result); err != nil {
			return err
		}
	}
}

// settle does what a worker could not, and takes its result. Only the end of the redirects shows whether they lead to a login.
func (r *run) settle(ctx context.Context, result visited) error {
	if result.undecided {
		if err := r.walkOn(ctx, &result, checkAssetName); err != nil {
			return err
		}
	}
	if err := r.settleAssets(ctx, &result); err != nil {
		return err
	}
	if err := r.checkSession(ctx, result); err != nil {
		return err
	}
	if err := r.probeLinks(ctx, result.records, result.depth); err != nil {
		return err
	}
	return r.take(ctx, result)
}

// handOut gives the workers as many URLs as there is room for.
func (r *run) handOut(ctx context.Context) error {
	for len(r.frontier.ready) > 0 && !r.full(r.workers.Len()) && r.workers.Len() < r.lookAhead() {
		if r.workers.Len()+r.journal.Backlog() < maxUncommitted {
			if queued, ok := r.frontier.next(); ok {
				r.workers.Add(func(ctx context.Context) (visited, error) { return r.visit(ctx, queued) })
			}
			continue
		}
		if r.wiring.Follow == nil {
			break
		}
		// Another result could change which URL is next, and that must not depend on the store's speed.
		select {
		case <-r.journal.Committed():
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// admitHop returns why a chain of redirects that began at a URL may not go on to another, or nil.
func (r *run) admitHop(first, url string) *fetch.Failure {
	return cmp.Or(r.scope.admit(url), walk.CheckAction(url), walk.CheckTrap(first, url))
}

// save stores a URL's records together with the URLs that they reveal.
func (r *run) save(result visited) {
	if r.frontier.known[result.url].recorded {
		return // An earlier chain got there, and with other timing it would not have been visited.
	}
	if result.undecided {
		return // The crawl has been cancelled, and its redirect stays unread.
	}
	var batch storage.Batch
	lead := r.frontier.known[result.url].leadOrNone()
	for _, record := range result.records {
		page := record.Page // Other chains may share the record.
		if page.URL == r.journal.Crawl.Home && len(r.list) == 0 {
			r.frontier.setHome(&page)
		}
		page.Lead = r.frontier.leadOf(page.URL, lead)
		if !r.frontier.record(&page) {
			continue
		}
		r.frontier.letGo(r.frontier.sampler.Opened(page.Lead.Group))
		batch.Pages = append(batch.Pages, page)
		batch.Blobs = append(batch.Blobs, record.Blobs...)
		r.remember(&page)
		if len(r.list) == 0 {
			r.frontier.follow(&page, record, result.depth, result.hold)
		}
	}
	batch.Blobs = append(batch.Blobs, r.learn(batch.Blobs)...)
	pages := r.write(batch)
	for i := range pages {
		r.report(PhaseCrawling, &pages[i])
	}
}

func (r *run) remember(page *storage.Page) {
	if page.Outcome != storage.OutcomeSkipped { // Or a chain's end would depend on when that was decided.
		r.walker.MarkStored(page)
	}
	if page.Outcome == storage.OutcomeOK {
		r.host(page.URL).NotePage(page.URL)
	}
}

// write adds all else that has changed to a batch, hands it to the journal and returns its pages.
func (r *run) write(batch storage.Batch) []storage.Page {
	batch.Queued = r.frontier.queued
	batch.Pages = append(batch.Pages, r.frontier.skipped...)
	r.frontier.queued, r.frontier.skipped = nil, nil
	batch.Blobs = append(batch.Blobs, r.robots.save(&r.journal.Crawl)...)
	for reason := range r.frontier.dropped {
		r.journal.RecordUnread(reason)
	}
	if why := r.givenUpFor.Load(); why != nil {
		r.journal.Crawl.GivenUpFor = *why
	}
	r.journal.Write(batch)
	return batch.Pages
}

func (r *run) report(phase Phase, page *storage.Page) {
	crawl := &r.journal.Crawl
	remaining := len(r.frontier.ready) + r.workers.Len()
	if r.full(remaining) {
		remaining = r.options.MaxPages - crawl.Counts.OK
	}
	r.wiring.Progress(Progress{
		Site: r.site, Phase: phase, Crawl: crawl.ID, Resumed: r.resumed, Counts: crawl.Counts, Remaining: remaining, Page: page,
	})
}

package sitewalk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/trap"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model/analysis"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// ErrStartFailed matches the error of a crawl whose start page did not load.
var ErrStartFailed = errors.New("cannot crawl")

// ErrHalt is for a [Wiring.Authorize] that cannot tell for now, say because its database is down. An
// error that matches it interrupts the crawl, which can be resumed, where any other forbids the URL.
var ErrHalt = errors.New("halted")

// Crawler crawls sites into a store. It is safe for concurrent use. Its crawls share one pace
// on any host that they have in common, and take turns there with every other crawler on the store.
type Crawler struct {
	store   storage.Storage
	options *Options
	wiring  Wiring
	gates   *gates
}

// New returns a crawler. The zero Options are the audit profile.
func New(store storage.Storage, options Options) (*Crawler, error) {
	options, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	if store == nil {
		return nil, fmt.Errorf("%w store: it is nil", ErrInvalid)
	}
	c := &Crawler{store: store, options: &options, gates: &gates{options: &options, byHost: map[string]*gate{}}}
	return c.With(Wiring{}), nil
}

// With returns a crawler that has the given wiring in place of c's, and shares its
// store, options and pace.
func (c *Crawler) With(wiring Wiring) *Crawler {
	wired := *c
	wired.wiring = wiring
	if wiring.Logger == nil {
		wired.wiring.Logger = slog.New(slog.DiscardHandler)
	}
	if wiring.Progress == nil {
		wired.wiring.Progress = func(Progress) {}
	}
	return &wired
}

// Crawl crawls the site at a URL, whose scheme may be left out, and stores it under
// [SiteKey]. A page that fails is a record in the crawl, not an error.
//
// If the site is being crawled already, by any process, Crawl waits, and returns
// that crawl if it was asked for the same thing. If ctx ends or the store fails, the
// same call later resumes where this one stopped. With an error, the crawl is
// returned too if it had begun and its record can be read.
func (c *Crawler) Crawl(ctx context.Context, url string) (*archive.Crawl, error) {
	site, err := SiteKey(url)
	if err != nil {
		return nil, err
	}
	return c.CrawlAs(ctx, site, url)
}

// CrawlAs is [Crawler.Crawl] under a site key of the caller's. A service must give
// each customer's site its own, so that two who name one host share nothing.
func (c *Crawler) CrawlAs(ctx context.Context, site, url string) (*archive.Crawl, error) {
	r, err := c.newRun(ctx, site, url)
	if err != nil {
		return nil, err
	}
	defer r.close()
	waiting := func() { c.wiring.Progress(Progress{Site: site, Phase: PhaseWaiting}) }
	id, err := journal.Join(ctx, c.store, r.request(), waiting, r.crawl)
	if id == 0 {
		return nil, err
	}
	crawl, readErr := archive.New(c.store).Crawl(context.WithoutCancel(ctx), site, id)
	if readErr != nil {
		return nil, cmp.Or(err, readErr)
	}
	if crawl.State == storage.CrawlFailed {
		err = fmt.Errorf("%w %s", ErrStartFailed, crawl.Error)
	}
	c.wiring.Logger.InfoContext(ctx, "crawl ended", "site", site, "crawl", id, "state", crawl.State, "pages", crawl.Counts.OK, "complete", crawl.Complete)
	return crawl, err
}

// Cancel ends a site's running crawl, whichever process has it, or else its newest
// interrupted one. The crawl stops fetching within about a second, keeps what it read and
// finishes as incomplete; Cancel returns it once it has. If there is no such crawl the error
// matches [storage.ErrNotFound]. A call of Crawl that has not yet begun one, or that is
// waiting for the site, is stopped by its context.
func Cancel(ctx context.Context, store storage.Storage, site string) (*archive.Crawl, error) {
	crawl, err := storeio.Newest(ctx, store, site, func(crawl *storage.Crawl) bool { return crawl.State == storage.CrawlRunning })
	if crawl == nil && err == nil {
		crawl, err = storeio.Newest(ctx, store, site, func(crawl *storage.Crawl) bool { return !crawl.State.Ended() })
	}
	if crawl == nil {
		return nil, cmp.Or(err, fmt.Errorf("an unfinished crawl of %s: %w", site, storage.ErrNotFound))
	}
	return CancelCrawl(ctx, store, site, crawl.ID)
}

// CancelCrawl is [Cancel] for one crawl. If that has ended, it is returned as it is.
func CancelCrawl(ctx context.Context, store storage.Storage, site string, id int64) (*archive.Crawl, error) {
	if err := journal.RequestCancel(ctx, store, site, id); err != nil {
		return nil, err
	}
	err := journal.Amend(ctx, store, site, id, storage.CrawlState.Ended, func(j *journal.Journal) error {
		return analysis.Finish(j, storage.ReasonCancelled, measure)
	})
	if err != nil {
		return nil, err
	}
	return archive.New(store).Crawl(ctx, site, id)
}

// Reanalyze computes a finished crawl's link graph and near-duplicates again from
// what is stored, and replaces them. It waits for any running crawl of the site.
func Reanalyze(ctx context.Context, store storage.Storage, site string, id int64) (*archive.Crawl, error) {
	never := func(storage.CrawlState) bool { return false }
	if err := journal.Amend(ctx, store, site, id, never, func(j *journal.Journal) error { return analysis.Run(j, measure) }); err != nil {
		return nil, err
	}
	return archive.New(store).Crawl(ctx, site, id)
}

const (
	// maxUncommitted is how far a crawl may run ahead of the store, and so the most
	// that a killed one has to fetch again.
	maxUncommitted = 200
	// maxWaitingBytes is how much the results behind a slow URL may hold.
	maxWaitingBytes = 32 << 20
)

// run is one call of Crawl. Workers only fetch and read pages. All else happens on
// the caller's goroutine, which takes their results in the order of the queue.
type run struct {
	*siteClient
	journal  *journal.Journal
	resumed  bool
	frontier *frontier
	sitemaps *sitemapSearch
	walker   *walk.Walker
	verifier *walk.Walker   // for the start page and the sample, which are read in full
	previous *storage.Crawl // whose records a 304 may stand for, or nil
	workers  *pool.Pool[visited]
}

// visited is a queued URL's record, and those of the URLs that it redirects to.
type visited struct {
	url     string // as it was queued
	records []*record.Record
	depth   int
	hold    storage.Hold // for its links
}

func (c *Crawler) newRun(ctx context.Context, site, url string) (*run, error) {
	client, err := c.open(ctx, site, url)
	if err != nil {
		return nil, err
	}
	return &run{siteClient: client, frontier: newFrontier(client.scope, *c.options)}, nil
}

// open checks what a caller asked for, and returns the client for it.
func (c *Crawler) open(ctx context.Context, site, url string) (*siteClient, error) {
	start, err := parseStart(url)
	if err != nil {
		return nil, err
	}
	if err := storeio.CheckSite(site); err != nil {
		return nil, fmt.Errorf("%w %w", ErrInvalid, err)
	}
	if err := checkExtractors(c.wiring.Extractors); err != nil {
		return nil, err
	}
	client, err := c.newSiteClient(ctx, site, start)
	if err != nil {
		return nil, err
	}
	if failure := client.scope.admitStart(client.start); failure != nil {
		return nil, fmt.Errorf("%w start URL: it is %s", ErrInvalid, failure.Detail)
	}
	return client, nil
}

// request returns the record that a new crawl would start with.
func (r *run) request() storage.Crawl {
	options := *r.options
	options.URLs = r.list               // Without any credentials.
	encoded, _ := json.Marshal(options) // Options are plain data.
	return storage.Crawl{
		Site:        r.site,
		StartURL:    r.start,
		Options:     encoded,
		Fingerprint: options.fingerprint(r.start, r.wiring.Extractors, r.secrets),
		SignedIn:    r.secrets.SignsIn(),
	}
}

func (r *run) crawl(j *journal.Journal, resumed bool, previous *storage.Crawl) error {
	r.journal, r.resumed = j, resumed
	r.queued = j.QueueReader()
	r.wiring.Logger.InfoContext(j.Context(), "crawl started", "site", r.site, "crawl", j.Crawl.ID, "resumed", resumed)
	r.sitemaps = &sitemapSearch{
		client: r.siteClient, journal: j, found: r.frontier.addFromSitemap, read: r.write,
		searched: map[string]bool{}, seen: map[string]bool{}, perHost: map[string]int{},
	}
	if err := r.planReuse(previous); err != nil {
		return err
	}
	r.robots.before = j.Crawl.Robots
	if err := r.frontier.restore(j.Context(), j.Contents(), r.remember); err != nil {
		return err
	}
	unvisited := storage.ReasonMaxPages
	if err := r.explore(j.Fetching()); errors.Is(err, journal.ErrCancelled) {
		unvisited = storage.ReasonCancelled
		for _, result := range r.workers.Finished() { // These were waiting behind a slower URL.
			r.settle(result)
		}
	} else if err != nil || j.Crawl.State == storage.CrawlFailed {
		return err
	}
	r.report(PhaseAnalyzing, nil)
	return analysis.Finish(j, unvisited, measure)
}

func (c *siteClient) newWalker() *walk.Walker {
	o := c.options
	visitor := &record.Visitor{
		Get: c.get, Internal: c.scope.HasHost, Agent: strings.ToLower(o.UserAgent.Name),
		MaxBytes: o.MaxPageBytes, MaxLinks: o.MaxLinks, MaxText: o.MaxTextBytes, KeepHTML: o.Keep == KeepHTML, Minimal: o.Keep == KeepMinimal,
		Room: record.NewRoom(), Sign: func(text string) []byte { return Sign(text) },
		Extract: func(ctx context.Context, content *record.Content) []storage.Extracted {
			return runExtractors(ctx, c.wiring.Extractors, (*PageContent)(content))
		},
	}
	return &walk.Walker{Visitor: visitor, MaxRedirects: o.MaxRedirects}
}

// explore visits all that there is to visit, or that fits.
func (r *run) explore(ctx context.Context) error {
	r.workers = pool.Start[visited](ctx, min(r.options.MaxInFlight, maxUncommitted), maxUncommitted)
	defer r.workers.Stop()
	r.workers.Limit(maxWaitingBytes, func(v visited) int { return record.Weigh(v.records) })
	r.report(PhaseCrawling, nil)
	if len(r.list) > 0 {
		r.journal.Crawl.Home = r.start
		r.journal.FallShort(storage.ReasonURLList)
		for _, url := range r.list {
			r.frontier.addListed(url)
		}
		r.write(storage.Batch{})
		if err := r.checkSample(ctx); err != nil {
			return err
		}
		return r.drain()
	}
	if err := r.begin(ctx); err != nil || r.journal.Crawl.Home == "" {
		return err
	}
	if err := r.checkSample(ctx); err != nil {
		return err
	}
	for {
		if err := r.drain(); err != nil {
			return err
		}
		// Each origin that has served a page may have sitemaps of its own.
		if err := r.readSitemaps(ctx, slices.Sorted(maps.Keys(r.frontier.origins))...); err != nil {
			return err
		}
		if len(r.frontier.ready) == 0 {
			r.frontier.release(storage.HoldUnlinked)
		}
		if r.write(storage.Batch{}); len(r.frontier.ready) == 0 || r.full(0) {
			return nil
		}
	}
}

// begin does what has to be done before the queue, whether or not the crawl is resumed.
func (r *run) begin(ctx context.Context) error {
	crawl := &r.journal.Crawl
	if crawl.Counts.Total() == 0 {
		if err := r.visitStart(ctx); err != nil {
			return err
		}
	} else if crawl.Cookies {
		records, err := r.walkStart(crawl.StartURL)
		if err != nil {
			return err
		}
		home := records[len(records)-1]
		if r.cookies = home.Cookies; home.Page.Outcome != storage.OutcomeOK {
			return fmt.Errorf("cannot resume without the start page's cookies: %s", whyNoPage(records))
		}
	}
	// Once another origin has a page, these have been read.
	if r.options.Order == OrderSitemapsFirst && len(r.frontier.origins) == 1 {
		return r.readSitemaps(ctx, urls.Origin(crawl.Home))
	}
	return nil
}

// walkStart returns a start URL's records, of which there is at least one.
func (r *run) walkStart(url string) ([]*record.Record, error) {
	r.workers.Add(func(ctx context.Context) (visited, error) {
		records, err := r.verifier.WalkAlone(ctx, url, r.scope.admitStart)
		return visited{records: records}, err
	})
	start, _, err := r.workers.Next(nil)
	r.noteStale(start.records)
	return start.records, err
}

// findStart walks the start URL, and returns the one that it walked. Like a browser, it
// tries http if no scheme was typed and nothing listens for https.
func (c *siteClient) findStart(ctx context.Context, walk func(url string) ([]*record.Record, error)) (string, []*record.Record, error) {
	records, err := walk(c.start)
	if err != nil || !c.guessed || c.secrets.SignsIn() || records[0].Page.Reason != storage.ReasonConnection {
		return c.start, records, err
	}
	if policy, err := c.robots.policy(ctx, c.start); err != nil || policy.ban == nil {
		return c.start, records, err // It answered for robots.txt.
	}
	url := "http://" + urls.Host(c.start) + urls.RequestURI(c.start)
	if plain, err := walk(url); err != nil || plain[len(plain)-1].Page.Reason != storage.ReasonConnection {
		return url, plain, err
	}
	return c.start, records, nil
}

// whyNoPage says why a URL led to no page.
func whyNoPage(records []*record.Record) string {
	page := records[0].Page
	if page.Outcome == storage.OutcomeRedirect {
		return fmt.Sprintf("it redirects to %s: %s", page.FinalURL, page.Detail)
	}
	return page.Detail
}

// visitStart finds the homepage, or ends the crawl for want of one.
func (r *run) visitStart(ctx context.Context) error {
	crawl := &r.journal.Crawl
	url, records, err := r.findStart(ctx, r.walkStart)
	if err != nil {
		return err
	}
	start, home := visited{records: records}, records[len(records)-1]
	crawl.StartURL = url
	switch {
	case home.Page.Outcome == storage.OutcomeOK:
		crawl.Home, crawl.Cookies, r.cookies = home.Page.URL, home.Cookies != nil, home.Cookies
		if r.options.Order == OrderSitemapsFirst {
			start.hold = storage.HoldSitemaps
		}
	case home.Page.Reason != storage.ReasonCrawlDelay: // That makes the crawl incomplete, not failed.
		crawl.State, crawl.FinishedAt, crawl.Error = storage.CrawlFailed, journal.Now(), crawl.StartURL+": "+whyNoPage(records)
	}
	r.settle(start)
	return nil
}

func (r *run) readSitemaps(ctx context.Context, origins ...string) error {
	for _, origin := range append(r.sitemaps.begun(), origins...) {
		if r.options.Order == OrderLinksOnly || r.sitemaps.searched[origin] {
			continue
		}
		r.report(PhaseSitemaps, nil)
		if err := r.sitemaps.search(ctx, origin); err != nil {
			return err
		}
	}
	r.frontier.release(storage.HoldSitemaps)
	r.write(storage.Batch{})
	return nil
}

// full reports whether the pages read, and as many more, would reach MaxPages.
func (r *run) full(more int) bool { return over(r.journal.Crawl.Counts.OK+more+1, r.options.MaxPages) }

// drain visits the queue until it is empty or MaxPages is reached. A URL is started
// only if it is sure to fit, so none is fetched in vain.
func (r *run) drain() error {
	for {
		for !r.full(r.workers.Len()) && r.workers.Len()+r.journal.Backlog() < maxUncommitted {
			queued, ok := r.frontier.next()
			if !ok {
				break
			}
			r.launch(queued)
		}
		if r.workers.Len() == 0 && (len(r.frontier.ready) == 0 || r.full(0)) {
			return nil
		}
		result, ok, err := r.workers.Next(r.journal.Committed())
		if err != nil {
			return err
		}
		if ok {
			r.settle(result)
		}
	}
}

func (r *run) launch(queued storage.QueuedURL) {
	admit := func(url string) *fetch.Failure { return cmp.Or(r.scope.admit(url), trap.Check(url)) }
	r.workers.Add(func(ctx context.Context) (visited, error) {
		records, err := r.walker.Walk(ctx, queued.URL, r.cookies, admit)
		return visited{url: queued.URL, records: records, depth: queued.Depth}, err
	})
}

// settle stores a URL's records together with the URLs that they reveal.
func (r *run) settle(result visited) {
	if r.frontier.known[result.url].recorded {
		return // An earlier chain got there, and with other timing it would not have been visited.
	}
	var batch storage.Batch
	for _, record := range result.records {
		if r.frontier.record(&record.Page) {
			batch.Pages, batch.Blobs = append(batch.Pages, record.Page), append(batch.Blobs, record.Blobs...)
			r.remember(&record.Page)
			if len(r.list) == 0 {
				r.frontier.follow(&record.Page, record.Outline, result.depth, result.hold)
			}
		}
	}
	batch.Pages = append(batch.Pages, r.frontier.takeSkipped()...)
	r.write(batch)
	for i := range batch.Pages {
		r.report(PhaseCrawling, &batch.Pages[i])
	}
}

// remember tells the fetching side of a page that has its record.
func (r *run) remember(page *storage.Page) {
	if page.Outcome != storage.OutcomeSkipped { // Or a chain's end would depend on when that was decided.
		r.walker.Settle(page)
	}
	if page.Outcome == storage.OutcomeOK {
		r.vouch(page.URL)
	}
}

// write adds all else that has changed to a batch, and hands it to the journal.
func (r *run) write(batch storage.Batch) {
	batch.Queued, batch.Pages = r.frontier.takeQueued(), append(batch.Pages, r.frontier.takeSkipped()...)
	batch.Blobs = append(batch.Blobs, r.robots.save(&r.journal.Crawl)...)
	for reason := range r.frontier.dropped {
		r.journal.FallShort(reason)
	}
	r.journal.Write(batch)
}

func (r *run) report(phase Phase, page *storage.Page) {
	crawl := &r.journal.Crawl
	remaining := len(r.frontier.ready) + r.workers.Len()
	if phase == PhaseAnalyzing {
		remaining = 0
	} else if r.full(remaining) {
		remaining = r.options.MaxPages - crawl.Counts.OK
	}
	r.wiring.Progress(Progress{Site: r.site, Phase: phase, Crawl: crawl.ID, Resumed: r.resumed, Counts: crawl.Counts, Remaining: remaining, Page: page})
}

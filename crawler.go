package sitewalk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/session"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/analysis"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/dictionary"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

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
	wired.wiring.Logger = cmp.Or(wiring.Logger, slog.New(slog.DiscardHandler))
	if wiring.Progress == nil {
		wired.wiring.Progress = func(Progress) {}
	}
	return &wired
}

// Crawl crawls the site at a URL, whose scheme may be left out, and stores it under
// [SiteKey]. A page that fails is a record in the crawl, not an error.
//
// If the site is being crawled already, by any process, Crawl waits, and returns
// that crawl if it was asked for the same thing, with the same extractors, after adding any
// [Options.Check] that it lacks. With [Wiring.OnPage], it makes a crawl of its own.
// If ctx ends or the store fails, the same call later resumes where this one stopped.
// With an error, the crawl is returned too if it had begun and its record can be read.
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
	ctx = journal.RefuseDeadlock(ctx, site)
	client, err := c.open(ctx, site, url)
	if err != nil {
		return nil, err
	}
	r := &run{siteClient: client, frontier: newFrontier(client.scope, c.options)}
	defer r.close()
	request, err := r.request(ctx)
	if err != nil {
		return nil, err
	}
	sameAnalyzers := func(other *storage.Crawl) bool {
		// A crawl that recorded no versions goes by the names. It goes on recording none, so the next one renews its results.
		sameVersions := other.Analyzers == nil && len(c.wiring.Readers) == 0 || maps.Equal(other.Analyzers, request.Analyzers)
		sameText := storeio.TextLimitOf(other) == storeio.TextLimitOf(&request)
		return c.mayAdopt(other) && sameVersions && sameText && cmp.Or(other.FullFingerprint, other.Fingerprint) == r.withExtractors
	}
	waiting := func() { c.wiring.Progress(Progress{Site: site, Phase: PhaseWaiting}) }
	id, err := journal.Join(ctx, c.store, request, sameAnalyzers, waiting, r.crawl)
	if id == 0 {
		return nil, err
	}
	if err == nil && r.journal == nil && len(c.options.Check) > 0 {
		r.model, err = r.checkShared(ctx, id)
	}
	crawl, readErr := archive.New(c.store).Crawl(context.WithoutCancel(ctx), site, id)
	if readErr != nil {
		return nil, cmp.Or(err, readErr)
	}
	model.Attach(crawl, r.model)
	if crawl.State == storage.CrawlFailed {
		err = startError(context.WithoutCancel(ctx), crawl, r.startCause)
	}
	c.wiring.Logger.InfoContext(ctx, "crawl ended",
		"site", site, "crawl", id, "state", crawl.State, "pages", crawl.Counts.OK, "complete", crawl.Complete)
	return crawl, err
}

// Validate returns the mistake for which [Crawler.CrawlAs] would refuse a site key and a URL, or nil. It matches
// [ErrInvalid]. Validate uses neither the store nor the network, and does not ask [Wiring.Authorize].
func (c *Crawler) Validate(site, url string) error {
	start, err := parseStart(url)
	if err != nil {
		return err
	}
	if err := storeio.CheckSite(site); err != nil {
		return fmt.Errorf("%w %w", ErrInvalid, err)
	}
	if err := cmp.Or(c.checkExtractors(), c.checkTransport(), c.checkReaders()); err != nil {
		return err
	}
	scope := newScope(start.URL, c.options)
	if _, err := scope.resolveList(start.URL, c.options.URLs); err != nil {
		return err
	}
	if err := scope.checkInclude(); err != nil {
		return err
	}
	if failure := scope.admitStart(secret.Conceal(start.URL)); failure != nil {
		return fmt.Errorf("%w start URL: it is %s", ErrInvalid, failure.Detail)
	}
	return nil
}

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
	session  *session.Watch // nil unless the crawl signs in
	previous *storage.Crawl // whose records a 304 may stand for, or nil
	workers  *pool.Pool[visited]
	model    *model.Site // once the crawl has finished
	// dictionaries are what the walkers pack blobs with.
	dictionaries *dictionary.Set
	// lastDelivered is the crawl that pages have changed from, or nil.
	lastDelivered *storage.Crawl
	// withExtractors is the fingerprint that also covers the extractors' names.
	withExtractors string
	// startCause is the error that kept the start page from loading, if any.
	startCause error
}

// crawl is a crawl's stages. Each picks up from what the journal has, so a resumed crawl runs the same ones.
func (r *run) crawl(j *journal.Journal, resumed bool, previous *storage.Crawl) (err error) {
	if r.wiring.Follow != nil {
		defer recoverFollow(&err)
	}
	if err := r.restore(j, resumed, previous); err != nil {
		return err
	}
	unvisited := storage.ReasonMaxPages // why what is still queued is skipped
	err = r.fetchPages(j.Fetching())
	if err == nil {
		err = r.reviewSession(j.Fetching())
	}
	switch {
	case errors.Is(err, journal.ErrCancelled), errors.Is(err, ErrStop):
		r.saveWaiting()
		unvisited = storage.ReasonCancelled
	case errors.Is(err, errSignedOut):
		unvisited = storage.ReasonSignedOut
		j.RecordUnread(unvisited)
	case err != nil, j.Crawl.State == storage.CrawlFailed:
		return err
	}
	r.frontier.skipFamilies(err == nil)
	r.write(storage.Batch{})
	previousSite := r.walker.Visitor.PreviousSite
	// These hold every URL, which the model is about to hold again.
	r.frontier, r.sitemaps, r.walker, r.verifier, r.session, r.dictionaries = nil, nil, nil, nil, nil, nil
	survey, err := analysis.Begin(j, unvisited, previousSite)
	if err != nil {
		return err
	}
	if unvisited == storage.ReasonMaxPages {
		if err := r.check(j, survey.Site, r.options.Check, r.resumed); err != nil {
			return err
		}
	}
	r.wiring.Progress(Progress{Site: r.site, Phase: PhaseAnalyzing, Crawl: j.Crawl.ID, Resumed: r.resumed, Counts: j.Crawl.Counts})
	r.model, err = survey.Finish(measure)
	return err
}

func (r *run) restore(j *journal.Journal, resumed bool, previous *storage.Crawl) error {
	r.wiring.Logger.InfoContext(j.Context(), "crawl started", "site", r.site, "crawl", j.Crawl.ID, "resumed", resumed)
	r.journal = j
	r.resumed = resumed
	r.queued = j.QueueReader()
	r.robots.before = j.Crawl.Robots
	r.sitemaps = &sitemapSearch{run: r, searched: map[string]bool{}, seen: map[string]bool{}, perHost: map[string]int{}}
	if err := r.loadDictionaries(); err != nil {
		return err
	}
	if err := r.planReuse(previous); err != nil {
		return err
	}
	if err := r.findLastDelivered(j.Context()); err != nil {
		return err
	}
	for _, probe := range j.Crawl.Probes {
		r.frontier.assets.note(probe)
	}
	r.watchSession()
	r.frontier.steering = steering{decide: r.wiring.Follow, start: r.start, priorities: map[string]int{}}
	r.frontier.ownCopy = r.wiring.OwnCopy
	return r.frontier.restore(j.Context(), j.Contents(), j.Crawl.Home, r.recall)
}

func (r *run) fetchPages(ctx context.Context) error {
	r.workers = pool.Start[visited](ctx, min(r.options.MaxInFlight, maxUncommitted), maxUncommitted)
	defer r.workers.Stop()
	r.workers.Limit(maxWaitingBytes, func(v visited) int { return record.Weigh(v.records) })
	r.report(PhaseCrawling, nil)
	for _, url := range r.list {
		if err := r.probe(ctx, Candidate{URL: url}, nil); err != nil {
			return err
		}
	}
	if err := r.seed(ctx); err != nil || r.journal.Crawl.Home == "" {
		return err
	}
	if err := r.checkSample(ctx); err != nil {
		return err
	}
	if len(r.list) > 0 {
		return r.drain(ctx)
	}
	return r.discover(ctx)
}

// discover follows links, then what only sitemaps name, then samples of the doubtful URLs, and so on until none gives more.
func (r *run) discover(ctx context.Context) error {
	for {
		if err := r.drainHosts(ctx); err != nil {
			return err
		}
		if err := r.sitemaps.read(ctx, r.frontier.sitemapOrigins()...); err != nil {
			return err
		}
		if len(r.frontier.ready) == 0 {
			r.frontier.release(storage.HoldUnlinked)
		}
		if !r.full(0) {
			r.frontier.releaseSamples()
		}
		r.write(storage.Batch{})
		if len(r.frontier.ready) == 0 {
			if err := r.releaseShallow(ctx); err != nil {
				return err
			}
		}
		if len(r.frontier.ready) == 0 || r.full(0) {
			return nil
		}
	}
}

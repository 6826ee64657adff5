package sitewalk

import (
	"cmp"
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A recrawl trusts a 304 only after the start page and a sample have shown none to be wrong. They come
// before the queue, so no record ever has to be taken back.
const (
	// pagesPerSample is how many pages add one to the sample, and so how many crawls it takes to go round a small site.
	pagesPerSample = 20
	// maxSample keeps a large site's recrawl to about what its 304s cost.
	maxSample = 12
)

// planReuse makes the crawl's walkers, and decides whether they may reuse the previous crawl's records.
func (r *run) planReuse(previous *storage.Crawl) error {
	r.walker = r.newWalker()
	r.verifier = r.newWalker()
	r.verifier.Visitor.Verify = true
	r.verifier.Visitor.ParseBudget = r.walker.Visitor.ParseBudget
	r.walker.Visitor.Dictionaries = r.dictionaries
	r.verifier.Visitor.Dictionaries = r.dictionaries
	r.noteTransport()
	if previous == nil {
		return nil
	}
	r.sitemaps.before = previous.Sitemaps
	crawl := &r.journal.Crawl
	contents := &storeio.Crawl{Store: r.store, Site: r.site, ID: previous.ID, Bases: r.dictionaries.Unpacked()}
	if crawl.Distrusted == nil && previous.Distrusted != nil {
		distrusted, err := stillDistrusted(r.journal.Context(), previous, contents)
		if err != nil {
			return err
		}
		crawl.Distrusted = distrusted
	}
	lacksHTML := previous.HTMLDropped && r.options.Keep == KeepHTML
	sameText := storeio.TextLimitOf(previous) == storeio.TextLimitOf(crawl)
	if crawl.Distrusted == nil && !r.options.Refetch && !lacksHTML && sameText && previous.Transport == crawl.Transport {
		r.previous = previous
		for _, visitor := range []*record.Visitor{r.walker.Visitor, r.verifier.Visitor} {
			visitor.Previous = contents
			visitor.PreviousVersions = r.versions(previous)
		}
	}
	return nil
}

// stillDistrusted returns the validators that a crawl distrusted, or nil if it saw that their page has new ones.
// If that page has left the site, the homepage's take their place.
func stillDistrusted(ctx context.Context, crawl *storage.Crawl, contents *storeio.Crawl) (*storage.Validators, error) {
	distrusted := crawl.Distrusted
	if distrusted.ETag == "" && distrusted.LastModified == "" { // Only headers had changed, and that crawl has them all.
		return nil, nil
	}
	page, err := contents.Page(ctx, distrusted.URL)
	if err != nil {
		return nil, err
	}
	if page == nil && crawl.Complete {
		home, err := contents.Page(ctx, crawl.Home)
		if home != nil && record.Reusable(home) {
			distrusted = new(record.ValidatorsOf(home))
		}
		return distrusted, err
	}
	if page == nil || page.Outcome != storage.OutcomeOK {
		return distrusted, nil
	}
	now := record.ValidatorsOf(page)
	if now.ETag != "" && now.ETag == distrusted.ETag || now.LastModified != "" && now.LastModified == distrusted.LastModified {
		return distrusted, nil
	}
	return nil, nil
}

// noteStale ends all reuse if one of the records has shown a 304 to be wrong. No visit may be under way.
func (r *run) noteStale(records []*record.Record) {
	i := slices.IndexFunc(records, func(visited *record.Record) bool { return visited.Stale != nil })
	if i < 0 {
		return
	}
	stale := records[i].Stale
	r.journal.Crawl.Distrusted = stale
	r.previous = nil
	r.walker.Visitor.Previous = nil
	r.verifier.Visitor.Previous = nil
	r.wiring.Logger.WarnContext(r.journal.Context(), "a 304 hid a change, so every page is read in full", "site", r.site, "url", stale.URL)
}

// checkSample reads some of the previous crawl's pages in full. Their answers wait until the queue reaches them.
func (r *run) checkSample(ctx context.Context) error {
	if r.previous == nil || r.full(0) {
		return nil
	}
	previous, err := model.Load(ctx, *r.walker.Visitor.Previous)
	if err != nil {
		return err
	}
	r.walker.Visitor.PreviousSite = previous
	sample := r.chooseSample(previous)
	if len(sample) == 0 {
		return nil
	}
	workers := pool.Start[*record.Record](ctx, min(r.options.MaxInFlight, len(sample)), len(sample))
	defer workers.Stop()
	for _, url := range sample {
		if !r.frontier.known[url].recorded {
			workers.Add(func(ctx context.Context) (*record.Record, error) {
				return r.verifier.Visit(ctx, urls.Target{URL: url}, r.cookies)
			})
		}
	}
	var answers []*record.Record
	for workers.Len() > 0 {
		answer, _, err := workers.Next(nil)
		if err != nil {
			return err
		}
		answers = append(answers, answer)
		r.walker.Preload(answer, r.cookies)
	}
	r.journal.Crawl.SampleEnd = sample[len(sample)-1]
	r.noteStale(answers)
	r.write(storage.Batch{})
	return nil
}

// chooseSample puts the reusable pages in a ring by the hashes of their URLs, and takes those after the last sample.
// So a sample is spread over the site, and every page has its turn whichever others come and go.
func (r *run) chooseSample(previous *model.Site) []string {
	first := xxhash.Sum64String(r.previous.SampleEnd) + 1
	distance := func(page *model.Row) uint64 { return xxhash.Sum64String(page.URL) - first }
	pages := slices.Clone(previous.Pages)
	slices.SortFunc(pages, func(a, b *model.Row) int { return cmp.Or(cmp.Compare(distance(a), distance(b)), a.ID-b.ID) })
	var ring []string
	for _, page := range pages {
		isStart := len(r.list) == 0 && page.URL == r.journal.Crawl.Home
		if !isStart && record.Reusable(previous.Record(page)) && r.mayVisitEarly(page.URL) {
			ring = append(ring, page.URL)
		}
		if len(ring) == maxSample*pagesPerSample { // More would not add to the sample.
			break
		}
	}
	return ring[:min(len(ring), 1+len(ring)/pagesPerSample, maxSample)]
}

// mayVisitEarly reports whether a URL is safe to request before a link or a sitemap has vouched for it.
func (r *run) mayVisitEarly(url string) bool {
	return r.frontier.isAllowed(url) && r.scope.admit(url) == nil && walk.CheckLink(url, true) == nil
}

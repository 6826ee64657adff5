package sitewalk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// frontier is what a crawl has seen and what it visits next. It is told of pages
// in the order in which it handed them out, never in the order in which they
// arrive, so its choices do not depend on timing.
type frontier struct {
	scope   *scope
	options *Options

	known map[string]urlState
	ready []storage.QueuedURL
	// held are the URLs that wait to be released, and some that no longer do.
	held []storage.QueuedURL
	// unrequested counts the disallowed URLs, which should not crowd out real pages.
	unrequested int
	lastOrder   int64
	variants    map[string]int // by URL less its query
	hosts       map[string]bool
	origins     map[string]bool // that have served a page
	folderTraps walk.FolderTraps

	queued  []storage.QueuedURL
	skipped []storage.Page
	// dropped are the reasons why URLs on the site have no record.
	dropped map[storage.Reason]bool
}

// urlState is zero for a URL in the ready queue.
type urlState struct {
	hold     storage.Hold
	recorded bool
}

func newFrontier(scope *scope, options *Options) *frontier {
	return &frontier{
		scope: scope, options: options,
		known: map[string]urlState{}, variants: map[string]int{}, hosts: map[string]bool{}, folderTraps: walk.FolderTraps{},
		origins: map[string]bool{}, dropped: map[storage.Reason]bool{},
	}
}

// restore loads an interrupted crawl, and shows each of its pages to seen.
func (f *frontier) restore(ctx context.Context, crawl storeio.Crawl, seen func(*storage.Page)) error {
	for page, err := range storeio.Each(crawl.Pages(ctx)) {
		if err != nil {
			return err
		}
		f.record(&page)
		seen(&page)
	}
	for queued, err := range storeio.Each(crawl.Queue(ctx)) {
		if err != nil {
			return err
		}
		f.countVariant(queued.URL)
		f.place(queued)
		f.lastOrder = max(f.lastOrder, queued.Order)
	}
	byOrder := func(a, b storage.QueuedURL) int { return cmp.Compare(a.Order, b.Order) }
	slices.SortFunc(f.ready, byOrder)
	slices.SortFunc(f.held, byOrder)
	return nil
}

func (f *frontier) next() (storage.QueuedURL, bool) {
	for len(f.ready) > 0 {
		queued := f.ready[0]
		f.ready = f.ready[1:]
		if !f.known[queued.URL].recorded {
			return queued, true
		}
	}
	return storage.QueuedURL{}, false
}

// record notes that a URL has its page record, and reports whether it had none.
func (f *frontier) record(page *storage.Page) bool {
	state, known := f.known[page.URL]
	if state.recorded {
		return false
	}
	if !known {
		f.countVariant(page.URL)
	}
	state.recorded = true
	f.known[page.URL] = state
	wasQueued := page.Reason == storage.ReasonCrawlDelay || page.Reason == storage.ReasonSecretInURL
	if wasQueued || page.Outcome != storage.OutcomeSkipped {
		f.hosts[urls.BareHost(page.URL)] = true
	}
	if page.Outcome == storage.OutcomeOK {
		f.origins[urls.Origin(page.URL)] = true
		f.folderTraps.Add(page)
	} else if page.Outcome == storage.OutcomeDisallowed && !over(f.unrequested/10+1, f.options.MaxURLs) {
		f.unrequested++
	}
	return true
}

// follow queues where a page at the given depth leads.
func (f *frontier) follow(page *storage.Page, outline codec.Outline, depth int, hold storage.Hold) {
	trap := f.folderTraps.Check(page, outline.Targets)
	folder, reported := urls.Folder(page.URL), false
	add := func(url string, hold storage.Hold) {
		url = urls.Cut(url)
		if trap == nil || !strings.HasPrefix(url, folder) {
			f.add(url, depth+1, hold, walk.CheckTrap)
		} else if _, known := f.known[url]; !known && !reported && f.scope.admit(url) == nil && f.fitsOneMore() {
			f.countVariant(url)
			f.skip(url, trap)
			reported = true // A record for each would multiply as the pages do.
		}
	}
	for _, target := range outline.Targets {
		if target.Internal {
			add(target.URL, hold)
		}
	}
	for _, url := range outline.References {
		add(url, storage.HoldUnlinked)
	}
}

func (f *frontier) fitsOneMore() bool {
	full := over(len(f.known)-f.unrequested+1, f.options.MaxURLs)
	if full {
		f.dropped[storage.ReasonMaxURLs] = true
	}
	return !full
}

// addFromSitemap queues a URL that a sitemap lists. Sitemaps that go first leave
// room for links, and the others wait for each other, so that an interruption between
// two of them changes nothing.
func (f *frontier) addFromSitemap(url string) {
	switch _, known := f.known[url]; {
	case f.options.Order != OrderSitemapsFirst || len(f.origins) > 1:
		f.add(url, 1, storage.HoldSitemaps, neverTrap)
	case known || !over(2*(len(f.known)+1), f.options.MaxURLs):
		f.add(url, 1, "", neverTrap)
	case f.scope.admit(url) == nil:
		f.dropped[storage.ReasonMaxURLs] = true
	}
}

func (f *frontier) addListed(url string) {
	if failure := f.scope.admit(url); failure == nil {
		f.add(url, 0, "", neverTrap)
	} else {
		f.skip(url, failure)
	}
}

// holds are in order of how long they keep a URL waiting.
var holds = []storage.Hold{storage.HoldTooDeep, storage.HoldUnlinked, storage.HoldSitemaps, ""}

// neverTrap is the check for a URL from a list, which has an end whatever it looks like.
func neverTrap(string) *fetch.Failure { return nil }

// add queues a URL if it is new and in scope, or moves it up if it was held for longer.
func (f *frontier) add(url string, depth int, hold storage.Hold, check func(string) *fetch.Failure) {
	url = urls.Cut(url)
	if over(depth, f.options.MaxDepth) {
		hold = storage.HoldTooDeep
	}
	if state, known := f.known[url]; known {
		if !state.recorded && slices.Index(holds, hold) > slices.Index(holds, state.hold) {
			f.queue(url, depth, hold)
		}
		return
	}
	failure := f.scope.admit(url)
	if failure != nil && failure.Reason != storage.ReasonURLTooLong {
		if failure.Reason == storage.ReasonExcluded {
			f.dropped[failure.Reason] = true
		}
		return // Only the link to it is recorded.
	}
	if !f.fitsOneMore() {
		return
	}
	url = strings.Clone(url) // It may be part of a much longer string.
	if failure == nil {
		failure = check(url)
	}
	if !f.hosts[urls.BareHost(url)] && over(len(f.hosts)+1, f.options.MaxHosts) && failure == nil {
		failure = fetch.Failf(storage.ReasonMaxHosts, "the site has more than %d hosts", f.options.MaxHosts)
	}
	if over(f.countVariant(url), f.options.MaxQueryVariants) && failure == nil {
		failure = fetch.Failf(storage.ReasonMaxQueryVariants,
			"its path has more than %d combinations of parameters", f.options.MaxQueryVariants)
	}
	if failure == nil {
		f.queue(url, depth, hold)
	} else {
		f.skip(url, failure)
	}
}

func (f *frontier) skip(url string, failure *fetch.Failure) {
	url = urls.Cut(url)
	if f.known[url].recorded {
		return
	}
	page := storage.Page{URL: url, FinalURL: url}
	record.Fail(&page, failure)
	f.known[url] = urlState{recorded: true}
	f.skipped = append(f.skipped, page)
}

// countVariant returns a new URL's number among those of its path that have two or more parameters, or 0.
func (f *frontier) countVariant(url string) int {
	path, query, _ := strings.Cut(url, "?")
	if !strings.Contains(query, "&") {
		return 0
	}
	f.variants[path]++
	return f.variants[path]
}

func (f *frontier) queue(url string, depth int, hold storage.Hold) {
	f.lastOrder++
	queued := storage.QueuedURL{URL: url, Order: f.lastOrder, Depth: depth, Hold: hold}
	f.place(queued)
	f.queued = append(f.queued, queued)
}

func (f *frontier) place(queued storage.QueuedURL) {
	f.known[queued.URL] = urlState{hold: queued.Hold}
	f.hosts[urls.BareHost(queued.URL)] = true
	switch queued.Hold {
	case "":
		f.ready = append(f.ready, queued)
	case storage.HoldUnlinked, storage.HoldSitemaps:
		f.held = append(f.held, queued)
	case storage.HoldTooDeep:
	}
}

func (f *frontier) release(hold storage.Hold) {
	f.held = slices.DeleteFunc(f.held, func(queued storage.QueuedURL) bool {
		if queued.Hold == hold {
			f.add(queued.URL, queued.Depth, "", neverTrap)
		}
		return queued.Hold == hold
	})
}

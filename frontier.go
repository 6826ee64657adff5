package sitewalk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/sample"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// frontier is what a crawl has seen and what it visits next. It is told of pages
// in the order in which it handed them out, never in the order in which they
// arrive, so its choices do not depend on timing.
type frontier struct {
	scope   *scope
	options *Options
	steering
	ownCopy func(home, url string) string // nil for most crawls

	home  string
	known map[string]urlState
	ready readyQueue
	// held are the URLs that wait to be released, and some that no longer do.
	held []storage.QueuedURL
	// sampler has the URLs that wait in a group. aside counts them, and the records that [isSetAside]: no limit covers these.
	sampler *sample.Sampler
	aside   int
	// unrequested counts the disallowed URLs, which should not crowd out real pages.
	unrequested int
	lastOrder   int64
	variants    map[string]int // by URL less its query
	hosts       map[string]bool
	origins     map[string]bool // that have served a page
	folderTraps walk.FolderTraps
	assets      *assets

	queued  []storage.QueuedURL
	skipped []storage.Page
	// dropped are the reasons why URLs on the site have no record.
	dropped map[storage.Reason]bool
}

// urlState has no hold for a URL in the ready queue.
type urlState struct {
	hold     storage.Hold
	lead     *storage.Lead // nil for most
	recorded bool
	leftOut  bool // by the caller, who has it recorded and never requested
}

func (s urlState) leadOrNone() storage.Lead {
	if s.lead == nil {
		return storage.Lead{}
	}
	return *s.lead
}

func newFrontier(scope *scope, options *Options) *frontier {
	return &frontier{
		scope: scope, options: options, sampler: sample.New(), assets: newAssets(),
		known: map[string]urlState{}, variants: map[string]int{}, hosts: map[string]bool{}, folderTraps: walk.FolderTraps{},
		origins: map[string]bool{}, dropped: map[storage.Reason]bool{},
	}
}

// restore loads an interrupted crawl, and shows each of its pages to seen.
func (f *frontier) restore(ctx context.Context, crawl storeio.Crawl, home string, seen func(*storage.Page)) error {
	if home != "" && len(f.options.URLs) == 0 {
		page, err := crawl.Page(ctx, home)
		if err != nil {
			return err
		}
		f.setHome(page)
	}
	for page, err := range storeio.Each(crawl.Pages(ctx)) {
		if err != nil {
			return err
		}
		if page.Lead.Group != "" {
			f.sampler.Start(page.URL, page.Lead)
		}
		f.record(&page)
		seen(&page)
	}
	for queued, err := range storeio.Each(crawl.Queue(ctx)) {
		if err != nil {
			return err
		}
		if queued.Hold != storage.HoldFamily {
			f.countVariant(queued.URL)
		}
		f.place(queued)
		f.lastOrder = max(f.lastOrder, queued.Order, queued.Turn)
		if f.decide != nil {
			f.priorities[queued.URL] = queued.Priority
		}
	}
	slices.SortFunc(f.held, func(a, b storage.QueuedURL) int { return cmp.Compare(a.Order, b.Order) })
	return nil
}

// setHome tells the frontier of the homepage, if there is one, before any page is recorded.
func (f *frontier) setHome(page *storage.Page) {
	if page != nil {
		f.home = page.URL
		f.sampler.NoindexSite = shape.IsNoindex(page)
	}
}

// record notes that a URL has its page record, and reports whether it had none.
func (f *frontier) record(page *storage.Page) bool {
	state, known := f.known[page.URL]
	if state.recorded {
		return false
	}
	f.leaveGroup(page.URL)
	if isSetAside(page) {
		f.aside++
	} else if !known || state.hold == storage.HoldFamily {
		f.countVariant(page.URL)
	}
	f.markRecorded(page)
	f.sampler.Record(page)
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

func (f *frontier) markRecorded(page *storage.Page) {
	f.known[page.URL] = urlState{recorded: true, leftOut: storeio.IsLeftOut(page)}
	delete(f.priorities, page.URL)
}

func (f *frontier) skip(url string, failure *fetch.Failure) {
	url = urls.Cut(url)
	state := f.known[url]
	if state.recorded {
		return
	}
	page := storage.Page{URL: url, FinalURL: url}
	record.Fail(&page, failure)
	if state.hold != storage.HoldFamily {
		page.Lead = state.leadOrNone()
	}
	f.leaveGroup(url)
	if isSetAside(&page) {
		f.aside++
	}
	f.markRecorded(&page)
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

// queue gives a URL a new place, after the others of its priority.
func (f *frontier) queue(queued storage.QueuedURL) {
	f.lastOrder++
	queued.Order = f.lastOrder
	queued.Priority = f.priorities[queued.URL]
	f.place(queued)
	f.queued = append(f.queued, queued)
}

func (f *frontier) place(queued storage.QueuedURL) {
	f.leaveGroup(queued.URL)
	before, state := f.known[queued.URL], urlState{hold: queued.Hold}
	if queued.Lead != (storage.Lead{}) {
		state.lead = new(queued.Lead)
	}
	f.known[queued.URL] = state
	if queued.Hold == storage.HoldFamily {
		f.aside++
		f.sampler.Hold(queued)
		return
	}
	if queued.Lead.Group != "" && (before.lead == nil || before.hold == storage.HoldFamily) {
		f.sampler.Start(queued.URL, queued.Lead)
	}
	f.hosts[urls.BareHost(queued.URL)] = true
	if queued.Hold == "" {
		f.ready.add(queued, state.lead)
	} else if queued.Hold != storage.HoldTooDeep {
		f.held = append(f.held, queued)
	}
}

// release queues the URLs that wait for one reason.
func (f *frontier) release(hold storage.Hold) {
	f.held = slices.DeleteFunc(f.held, func(queued storage.QueuedURL) bool {
		if state := f.known[queued.URL]; queued.Hold == hold && state.hold == hold && !state.recorded {
			f.queue(storage.QueuedURL{URL: queued.URL, Depth: queued.Depth, Lead: state.leadOrNone()})
		}
		return queued.Hold == hold
	})
}

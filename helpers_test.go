package sitewalk_test

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/leaktest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestMain(m *testing.M) { leaktest.Main(m) }

const (
	siteKey = "example.test"
	origin  = "https://example.test"
	ms      = time.Millisecond
)

// world is a site, a store and a crawler's settings, on a fake clock.
type world struct {
	*testing.T
	*testsite.Site
	store   storage.Storage
	options sitewalk.Options
	wiring  sitewalk.Wiring
	start   string
}

// scenario runs a subtest under testing/synctest, where waiting takes no real time.
func scenario(t *testing.T, name string, test func(w *world)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(&world{T: t, store: memory.New(), start: origin}) })
	})
}

func (w *world) serve(routes testsite.Routes) *world {
	w.Site = testsite.New(w.T, routes)
	return w
}

// Log is the server's, not the test's.
func (w *world) Log() []testsite.Request { return w.Site.Log() }

func (w *world) crawler() *sitewalk.Crawler {
	w.Helper()
	crawler, err := sitewalk.New(w.store, w.options)
	w.must(err)
	wiring := w.wiring
	wiring.Transport = w.Transport()
	return crawler.With(wiring)
}

func (w *world) try() (*archive.Crawl, error) { return w.crawler().Crawl(w.Context(), w.start) }

func (w *world) crawl() *archive.Crawl {
	w.Helper()
	crawl, err := w.try()
	w.must(err)
	return crawl
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) page(crawl *archive.Crawl, url string) storage.Page {
	w.Helper()
	if strings.HasPrefix(url, "/") {
		url = origin + url
	}
	page, err := crawl.Page(w.Context(), url)
	w.must(err)
	return page
}

func short(url string) string { return cmp.Or(strings.TrimPrefix(url, origin), url) }

// outcomes lists a crawl's records as "URL outcome reason".
func (w *world) outcomes(crawl *archive.Crawl) (lines []string) {
	w.Helper()
	for _, page := range collect(w.T, crawl.Pages(w.Context())) {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(short(page.URL), " ", page.Outcome, " ", page.Reason)))
	}
	return lines
}

func (w *world) wantOutcomes(crawl *archive.Crawl, want ...string) {
	w.Helper()
	equal(w.T, "outcomes", w.outcomes(crawl), want, anyOrder)
}

func (w *world) wantIncomplete(crawl *archive.Crawl, want ...storage.Reason) {
	w.Helper()
	equal(w.T, "reasons to be incomplete", crawl.Incomplete, want)
	equal(w.T, "complete", crawl.Complete, len(want) == 0)
}

// requested lists what the server was asked for, in order.
func (w *world) requested() (urls []string) {
	for _, request := range w.Log() {
		urls = append(urls, short(request.URL))
	}
	return urls
}

func (w *world) wantRequests(want ...string) {
	w.Helper()
	equal(w.T, "requests", w.requested(), want, anyOrder)
}

// gaps returns the times between requests, to the millisecond.
func gaps(requests []testsite.Request) (gaps []time.Duration) {
	for i := 1; i < len(requests); i++ {
		gaps = append(gaps, (requests[i].At - requests[i-1].At).Round(ms))
	}
	return gaps
}

func mostInFlight(requests []testsite.Request) (most int) {
	for _, request := range requests {
		most = max(most, request.InFlight)
	}
	return most
}

// lasting returns what of a crawl should not depend on when or how it ran.
func (w *world) lasting(crawl *archive.Crawl) (pages []storage.Page) {
	w.Helper()
	for _, page := range collect(w.T, crawl.Pages(w.Context())) {
		page.FetchedAt = time.Time{}
		page.FirstByte = 0
		page.Elapsed = 0
		page.Transferred = 0
		page.NotModified = false
		delete(page.Header, "Date")
		pages = append(pages, page)
	}
	return pages
}

var anyOrder = cmpopts.SortSlices(strings.Compare)

func equal[T any](t *testing.T, what string, got, want T, options ...gocmp.Option) {
	t.Helper()
	if diff := gocmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func collect[T any](t *testing.T, items iter.Seq2[T, error]) (list []T) {
	t.Helper()
	for item, err := range items {
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, item)
	}
	return list
}

package service_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cloudflaretest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const (
	shop     = "shop.test"
	apiToken = "token"
	day      = 24 * time.Hour
)

// world is a store and some websites, on a fake clock.
type world struct {
	*testing.T
	began  time.Time
	web    *testsite.Site
	store  storage.Storage
	config service.Config
}

// scenario runs a test in which every host serves the routes.
func scenario(t *testing.T, routes testsite.Routes, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, began: time.Now(), web: testsite.New(t, routes), store: memory.New()}
		w.config.Wiring.Transport = w.web.Transport()
		w.config.Verify.CloudflareTransport = cloudflare{}
		w.config.Verify.CloudflareToken = func(context.Context, string) (string, error) { return apiToken, nil }
		test(w)
	})
}

// cloudflare says that apiToken can read the shop's zone.
type cloudflare struct{}

func (cloudflare) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	cloudflaretest.Accounts{apiToken: {cloudflaretest.Active(shop)}}.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

// slowChain is a site of n pages that each take a second and link to the next.
func slowChain(n int) testsite.Routes {
	routes := testsite.Tree(n, 1)
	for path, page := range routes {
		routes[path] = testsite.Slow(time.Second, page)
	}
	return routes
}

// service returns a new one each time, which shares only the store with the others, as another process would.
func (w *world) service() *service.Service { return w.serviceOn(w.store) }

func (w *world) serviceOn(store storage.Storage) *service.Service {
	w.Helper()
	return must(service.New(store, w.config))(w.T)
}

func (w *world) add(url string, settings service.Settings) {
	w.Helper()
	must(w.service().Add(w.Context(), "", url, settings))(w.T)
}

// start runs a service until the function that it returns is called, or the test ends.
func (w *world) start(s *service.Service) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := s.Run(ctx); err != nil {
			w.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-ended
	}
	w.Cleanup(stop)
	return stop
}

// runFor has a new service run for a time, and stops it.
func (w *world) runFor(duration time.Duration) {
	defer w.start(w.service())()
	time.Sleep(duration)
}

// runAt lets time pass with no service running, and then runs one for a minute.
func (w *world) runAt(at time.Duration) {
	time.Sleep(time.Until(w.began.Add(at)))
	w.runFor(time.Minute)
}

func (w *world) site(key string) *service.Site {
	w.Helper()
	return must(w.service().Site(w.Context(), key))(w.T)
}

// crawls returns a site's, oldest first.
func (w *world) crawls(key string) (crawls []*archive.Crawl) {
	w.Helper()
	for crawl, err := range archive.New(w.store).Crawls(w.Context(), key) {
		crawls = append(crawls, must(crawl, err)(w.T))
	}
	slices.Reverse(crawls)
	return crawls
}

// wantStarts compares when a site's crawls began, to the minute.
func (w *world) wantStarts(key string, want ...time.Duration) {
	w.Helper()
	var got []time.Duration
	for _, crawl := range w.crawls(key) {
		got = append(got, crawl.StartedAt.Sub(w.began).Truncate(time.Minute))
	}
	equal(w.T, "the starts of the crawls of "+key, got, want)
}

// wantWhole checks that a site is idle, with one crawl that is complete and audited.
func (w *world) wantWhole(key string, pages int) {
	w.Helper()
	crawls, site := w.crawls(key), w.site(key)
	if len(crawls) != 1 || !crawls[0].Complete || crawls[0].Counts.OK != pages {
		w.Fatalf("%s: want one complete crawl of %d pages, got %d: %+v", key, pages, len(crawls), site)
	}
	if site.State() != service.StateIdle || site.Last.Crawl != crawls[0].ID || site.Last.Counts.OK != pages || site.Last.Problem != "" {
		w.Errorf("%s is %s, with the result %+v", key, site.State(), site.Last)
	}
	w.wantAudited(crawls[0])
}

func (w *world) wantAudited(crawl *archive.Crawl) {
	w.Helper()
	must(audit.Load(w.Context(), w.store, crawl))(w.T)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var errDown = errors.New("the database is down")

// link is one process's way to the store. Once it has let a number of writes through, no more arrive,
// which to the others is that process dying.
type link struct {
	storage.Storage
	writesLeft atomic.Int64
}

func newLink(store storage.Storage, writes int64) *link {
	l := &link{Storage: store}
	l.writesLeft.Store(writes)
	return l
}

func (l *link) write(do func() error) error {
	if l.writesLeft.Add(-1) < 0 {
		return errDown
	}
	return do()
}

func (l *link) Acquire(ctx context.Context, lease storage.Lease, now time.Time) error {
	return l.write(func() error { return l.Storage.Acquire(ctx, lease, now) })
}

func (l *link) Commit(ctx context.Context, batch storage.Batch) error {
	return l.write(func() error { return l.Storage.Commit(ctx, batch) })
}

func (l *link) PutDocuments(ctx context.Context, documents []storage.Document) error {
	return l.write(func() error { return l.Storage.PutDocuments(ctx, documents) })
}

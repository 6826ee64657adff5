package verify_test

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk/internal/testutil/cloudflaretest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/leaktest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

func TestMain(m *testing.M) { leaktest.Main(m) }

const (
	customer = "customer-1"
	domain   = "example.test"
	origin   = "https://example.test"
	apiToken = "cf-t0ken-of-the-customer"
	day      = 24 * time.Hour
)

// world is a store, a site, a stand-in for Cloudflare and a verifier's settings.
type world struct {
	*testing.T
	site   *testsite.Site
	store  storage.Storage
	config verify.Config
	// api answers for Cloudflare, and apiCalls counts how often.
	api      http.Handler
	apiCalls int
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, store: memory.New(), api: cloudflaretest.Accounts{apiToken: {cloudflaretest.Active(domain)}}}
	w.config.CloudflareTransport = w
	return w
}

// RoundTrip is the way to Cloudflare, and needs no network.
func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	w.apiCalls++
	recorder := httptest.NewRecorder()
	w.api.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

// scenario runs a subtest in which the customer has verified the domain, on a fake clock.
func scenario(t *testing.T, name string, test func(w *world)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			w.prove(customer)
			test(w)
		})
	})
}

func (w *world) prove(site string) {
	w.Helper()
	_, err := w.verifier().VerifyCloudflare(w.Context(), site, domain, apiToken)
	w.must(err)
}

func (w *world) keepToken() {
	w.config.CloudflareToken = func(context.Context, string) (string, error) { return apiToken, nil }
}

func (w *world) serve(routes testsite.Routes) *world {
	w.site = testsite.New(w.T, routes)
	w.config.Wiring.Transport = w.site.Transport()
	return w
}

// verifier returns a new one each time, which shares only the store with the others, as another process would.
func (w *world) verifier() *verify.Verifier {
	w.Helper()
	v, err := verify.New(w.store, w.config)
	w.must(err)
	return v
}

func (w *world) authorize(url string) error {
	return w.verifier().Authorize(w.Context(), customer, url)
}

func (w *world) check(url string, expected verify.Expectations) *verify.Check {
	w.Helper()
	check, err := w.verifier().Check(w.Context(), customer, url, expected)
	w.must(err)
	return check
}

func (w *world) read() *archive.Crawl {
	w.Helper()
	crawl, err := w.verifier().Read(w.Context(), customer, origin)
	w.must(err)
	return crawl
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// wantRequests compares the server's log, in order, and empties it.
func (w *world) wantRequests(want ...string) {
	w.Helper()
	var got []string
	for _, request := range w.site.Log() {
		got = append(got, strings.TrimPrefix(request.URL, origin))
	}
	equal(w.T, "requests", got, want)
	w.site.Reset()
}

// wantPace fails if the server saw two requests at once, or closer together than a gap.
func (w *world) wantPace(gap time.Duration) {
	w.Helper()
	log := w.site.Log()
	for i, request := range log {
		if request.InFlight > 1 || i > 0 && request.At-log[i-1].At < gap {
			w.Errorf("%s came at %v with %d in flight, and the one before at %v",
				request.URL, request.At, request.InFlight, log[max(i-1, 0)].At)
		}
	}
}

func equal[T any](t *testing.T, what string, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q with %q", err, kind, text)
	}
}

func collect[T any](t *testing.T, items iter.Seq2[*T, error]) (list []T) {
	t.Helper()
	for item, err := range items {
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, *item)
	}
	return list
}

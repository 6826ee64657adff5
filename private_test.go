package sitewalk_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// countingServer serves a page on loopback, and counts the requests for it.
func countingServer(t *testing.T, start func(*httptest.Server)) (*httptest.Server, *atomic.Int32) {
	requests := new(atomic.Int32)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		HTML("<p>")(w, r)
	}))
	start(server)
	t.Cleanup(server.Close)
	return server, requests
}

func crawlWired(t *testing.T, url string, options sitewalk.Options, wiring sitewalk.Wiring) (*archive.Crawl, error) {
	t.Helper()
	crawler, err := sitewalk.New(memory.New(), options)
	if err != nil {
		t.Fatal(err)
	}
	return crawler.With(wiring).Crawl(t.Context(), url)
}

// detached hides a request's context from a transport, and with it every hook.
func detached(transport http.RoundTripper) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		return transport.RoundTrip(r.WithContext(context.Background()))
	})
}

// nameless is a resolver that knows no name and asks nobody.
func nameless() *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed }}
}

func TestAnotherTransportIsGuarded(t *testing.T) {
	resolver := dnstest.Start(t).Resolver() // It gives every name 127.0.0.1.
	resolving := &http.Transport{DialContext: (&net.Dialer{Resolver: resolver}).DialContext, DisableKeepAlives: true}
	wrapper := roundTripper(resolving.RoundTrip)
	for name, test := range map[string]struct {
		host   string
		wiring sitewalk.Wiring
	}{
		"the default":                {"127.0.0.1", sitewalk.Wiring{Transport: http.DefaultTransport}},
		"localhost":                  {"localhost", sitewalk.Wiring{Transport: http.DefaultTransport}},
		"another spelling":           {"[::ffff:127.0.0.1]", sitewalk.Wiring{Transport: detached(resolving)}},
		"a name":                     {"intranet.test", sitewalk.Wiring{Transport: detached(resolving), Resolver: resolver}},
		"a name only it knows":       {"intranet.test", sitewalk.Wiring{Transport: wrapper}},
		"a name that changes for it": {"intranet.test", sitewalk.Wiring{Transport: wrapper, Resolver: nameless()}},
	} {
		t.Run(name, func(t *testing.T) {
			server, requests := countingServer(t, (*httptest.Server).Start)
			url := strings.Replace(server.URL, "127.0.0.1", test.host, 1)
			_, err := crawlWired(t, url, sitewalk.Options{}, test.wiring)
			wantError(t, err, "is a private address")
			equal(t, "requests", requests.Load(), 0)
			if _, err := crawlWired(t, url, sitewalk.Options{AllowPrivate: true}, test.wiring); err != nil || requests.Load() == 0 {
				t.Errorf("with AllowPrivate: %d requests, error %v", requests.Load(), err)
			}
		})
	}
	for name, http2 := range map[string]bool{"an open connection": false, "an open HTTP/2 connection": true} {
		t.Run(name, func(t *testing.T) {
			server, requests := countingServer(t, func(server *httptest.Server) {
				server.EnableHTTP2 = http2
				server.StartTLS()
			})
			transport, _ := server.Client().Transport.(*http.Transport)
			transport.DialContext = resolving.DialContext
			url := strings.Replace(server.URL, "127.0.0.1", "example.com", 1) // The test certificate's name.
			wiring := sitewalk.Wiring{Transport: transport}
			if _, err := crawlWired(t, url, sitewalk.Options{AllowPrivate: true}, wiring); err != nil {
				t.Fatal(err)
			}
			requests.Store(0)
			_, err := crawlWired(t, url, sitewalk.Options{}, wiring)
			wantError(t, err, "is a private address")
			equal(t, "requests", requests.Load(), 0)
		})
	}
	t.Run("a redirect", func(t *testing.T) {
		server, requests := countingServer(t, (*httptest.Server).Start)
		public := strings.Replace(server.URL, "127.0.0.1", "site.test", 1)
		inner := strings.Replace(server.URL, "127.0.0.1", "inner.site.test", 1)
		site := New(t, Routes{"/robots.txt": Redirect(server.URL + "/robots.txt"), "/": Links("/go"), "/go": Redirect(inner + "/")})
		transport := roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.URL.Hostname() == "site.test" {
				return site.Transport().RoundTrip(r)
			}
			return resolving.RoundTrip(r)
		})
		crawl, err := crawlWired(t, public, sitewalk.Options{IgnoreRobots: true}, sitewalk.Wiring{Transport: transport})
		if err != nil {
			t.Fatal(err)
		}
		page, _ := crawl.Page(t.Context(), "/go")
		reasons := []storage.Reason{crawl.Robots[1].Reason, page.Reason}
		equal(t, "why robots.txt and the page led nowhere", reasons,
			[]storage.Reason{storage.ReasonPrivateAddress, storage.ReasonPrivateAddress})
		equal(t, "requests", requests.Load(), 0)
	})
}

func TestTheGuardLeavesOtherHostsAlone(t *testing.T) {
	server, _ := countingServer(t, (*httptest.Server).Start)
	address := server.Listener.Addr().String()
	toServer := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	proxy := http.ProxyURL(&url.URL{Scheme: "http", Host: address})
	for name, wiring := range map[string]sitewalk.Wiring{
		"in memory":                     {Transport: detached(New(t, Routes{"/": HTML("")}).Transport())},
		"with a name that is not found": {Transport: detached(New(t, Routes{"/": HTML("")}).Transport()), Resolver: nameless()},
		"sent to a test's server":       {Transport: &http.Transport{DialContext: toServer, DisableKeepAlives: true}},
		"behind a proxy on loopback":    {Transport: &http.Transport{Proxy: proxy, DisableKeepAlives: true}},
	} {
		if _, err := crawlWired(t, "http://shop.example", sitewalk.Options{}, wiring); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

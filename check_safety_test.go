package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestNoSecretLeavesTheSiteInACheck(t *testing.T) {
	const password, session, signature = "k7Qx9mZp2Lw4Rt8v", "f3a9c1e7b5d24680a1", "9d8c7b6a5f4e3d2c"
	scenario(t, "redirects from assets", func(w *world) {
		away := []string{
			"https://cdn.test/a.png?X-Amz-Signature=" + signature, "https://files.example.test/a.png",
			"https://example.test:8443/a.png", "http://example.test/a.png", "https://cdn.test/a.png?key=" + password,
		}
		routes := Routes{"/robots.txt": Text(""), "*": Text("here")}
		page := `<a href="/members">members</a><img src="/own.png">`
		routes["/members"] = unless("Cookie", contains(session), Status(403))
		routes["/own.png"] = unless("Cookie", contains(session), Status(404))
		for i, url := range away {
			page += fmt.Sprintf(`<img src="/%d.png">`, i)
			routes[fmt.Sprintf("/%d.png", i)] = Status(302, "Location: "+url, "Set-Cookie: hop=1; Domain=example.test")
		}
		routes[origin+"/"] = HTML(page, "Set-Cookie: sid="+session+"; Domain=example.test")
		w.options.Check = bothChecks
		w.options.Scope = sitewalk.ScopeHost
		w.wiring.SecretsToSubdomains = true
		w.wiring.SecretHeaders = func(context.Context, string) (http.Header, error) { return http.Header{"X-Password": {password}}, nil }
		results := w.checkResults(w.serve(routes).crawl())

		equal(w.T, "the site's own image", verdictOf(results[origin+"/own.png"]), "alive")
		equal(w.T, "a redirect with the password", verdictOf(results[origin+"/4.png"]), "unknown secret_in_url")
		for _, url := range away[:4] {
			equal(w.T, "requests for "+url, len(w.Requests(url)), 1)
		}
		for _, request := range w.Log() {
			sent := request.Header.Get("X-Password") + request.Header.Get("Cookie") + request.Header.Get("Referer")
			if strings.HasPrefix(request.URL, origin+"/") != (sent != "") {
				w.Errorf("%s was sent %q", request.URL, sent)
			}
		}
		for _, result := range results {
			if stored := fmt.Sprint(result); strings.Contains(stored, password) || strings.Contains(stored, signature) {
				w.Errorf("a secret is stored in %s", stored)
			}
		}
	})
	scenario(t, "cookies stay in their chain", func(w *world) {
		w.options.Check = bothChecks
		w.serve(Routes{
			origin + "/": Links("https://other.test/a", "https://other.test/c"), "/a": Status(302, "Location: /b", "Set-Cookie: seen=1"),
			"/b": Redirect("/d"), "/c": Redirect("/e"), "/d": Text(""), "/e": Text(""),
		}).crawl()
		equal(w.T, "cookies in the chain", w.Requests("/d")[0].Header.Get("Cookie"), "seen=1")
		equal(w.T, "cookies in another", w.Requests("/e")[0].Header.Get("Cookie"), "")
	})
}

func TestEveryHopOfACheckNeedsPermission(t *testing.T) {
	scenario(t, "Authorize", func(w *world) {
		w.options.Check = bothChecks
		w.wiring.Authorize = func(ctx context.Context, _, url string) error {
			if sitewalk.IsOutsideCheck(ctx) == strings.HasPrefix(url, origin) {
				w.Errorf("IsOutsideCheck is wrong for %s", url)
			}
			if strings.Contains(url, "//opted-out.test") {
				return errors.New("it has opted out")
			}
			return nil
		}
		w.wiring.Requested = func(r sitewalk.Request) {
			equal(w.T, r.URL+" is outside", r.Outside, !strings.HasPrefix(r.URL, origin))
		}
		results := w.checkResults(w.serve(Routes{
			origin + "/": Links("https://one.test/", "https://two.test/"), "one.test/": Redirect("https://opted-out.test/"),
			"two.test/robots.txt": Redirect("https://opted-out.test/robots.txt"),
		}).crawl())
		equal(w.T, "a redirect", verdictOf(results["https://one.test/"]), "unknown unauthorized")
		equal(w.T, "a redirect of robots.txt", verdictOf(results["https://two.test/"]), "unknown robots_unreadable")
		equal(w.T, "requests", append(w.Requests("opted-out.test/"), w.Requests("opted-out.test/robots.txt")...), nil)
	})
	scenario(t, "IgnoreRobots is for the site alone", func(w *world) {
		w.options.Check = bothChecks
		w.options.IgnoreRobots = true
		results := w.checkResults(w.serve(Routes{
			origin + "/":  HTML(`<img src="/no.png"><a href="https://other.test/no">a</a><a href="https://other.test/yes">b</a>`),
			"/robots.txt": Text("User-agent: *\nDisallow: /no\nCrawl-delay: 20"), "*": Text(""),
		}).crawl())
		equal(w.T, "the site's image", verdictOf(results[origin+"/no.png"]), "alive")
		equal(w.T, "the link", verdictOf(results["https://other.test/no"]), "unknown robots")
		equal(w.T, "gaps", gaps(append(w.Requests("other.test/robots.txt"), w.Requests("/yes")...)), []time.Duration{20 * time.Second})
	})
}

// publicConn claims to lead to an address that is set aside for documentation.
type publicConn struct{ net.Conn }

func (publicConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(203, 0, 113, 1), Port: 443} }

// hiddenTransport does not say that it is in memory, so the guard applies.
type hiddenTransport struct{ http.RoundTripper }

func TestACheckKeepsFromPrivateAddresses(t *testing.T) {
	var reached atomic.Int64
	private := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer private.Close()
	for _, allowPrivate := range []bool{false, true} {
		w := (&world{T: t, store: memory.New()}).serve(Routes{
			origin + "/": Links("https://one.test/", "https://two.test/"), "one.test/": Redirect(private.URL),
			"two.test/robots.txt": Redirect(private.URL),
		})
		transport := detour{w.Transport(), func(r *http.Request) (*http.Response, error) {
			if r.URL.Scheme == "http" && r.URL.Host == private.Listener.Addr().String() {
				return private.Client().Transport.RoundTrip(r)
			}
			resp, err := w.Transport().RoundTrip(r)
			if trace := httptrace.ContextClientTrace(r.Context()); trace != nil {
				trace.GotConn(httptrace.GotConnInfo{Conn: publicConn{}})
			}
			return resp, err
		}}
		crawler, err := sitewalk.New(w.store, sitewalk.Options{Check: bothChecks, AllowPrivate: allowPrivate})
		w.must(err)
		crawl, err := crawler.With(sitewalk.Wiring{Transport: hiddenTransport{transport}}).Crawl(t.Context(), origin)
		w.must(err)
		results := w.checkResults(crawl)
		equal(t, "a redirect", verdictOf(results["https://one.test/"]), "unknown private_address")
		equal(t, "a redirect of robots.txt", verdictOf(results["https://two.test/"]), "unknown robots_unreadable")
		equal(t, "requests to the private address", reached.Load(), 0)
	}
}

// countedBody is a body without end.
type countedBody struct{ read *atomic.Int64 }

func (b countedBody) Read(p []byte) (int, error) {
	b.read.Add(int64(len(p)))
	return copy(p, "<html>"+strings.Repeat(" ", len(p))), nil
}

func (countedBody) Close() error { return nil }

func TestACheckReadsOnlyTheStartOfABody(t *testing.T) {
	for _, status := range []int{200, 301, 403, 404, 502} {
		scenario(t, fmt.Sprint(status), func(w *world) {
			var read atomic.Int64
			w.serve(Routes{origin + "/": Links("https://other.test/it")})
			_, err := w.crawlerVia(func(r *http.Request) (*http.Response, error) {
				if r.URL.Path != "/it" {
					return nil, nil
				}
				return &http.Response{StatusCode: status, Header: http.Header{}, ContentLength: 10_000, Body: countedBody{&read}}, nil
			}).Crawl(w.Context(), origin)
			w.must(err)
			equal(w.T, "bytes read", read.Load(), 512)
		})
	}
}

func TestACheckKeepsItsConnection(t *testing.T) {
	var connections atomic.Int64
	host := httptest.NewUnstartedServer(servesRanges("image/png", pngBytes))
	host.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	host.Start()
	defer host.Close()
	var links []string
	for _, path := range Paths(10) {
		links = append(links, host.URL+path+".png")
	}
	site := httptest.NewServer(HTML(imageTags(links...)))
	defer site.Close()
	w := &world{T: t, store: memory.New()}
	crawler, err := sitewalk.New(w.store, sitewalk.Options{Check: bothChecks, AllowPrivate: true})
	w.must(err)
	crawl, err := crawler.With(sitewalk.Wiring{Resolver: dnstest.Start(t).Resolver()}).Crawl(t.Context(), site.URL)
	w.must(err)
	equal(t, "results", len(w.checkResults(crawl)), 10)
	equal(t, "connections", connections.Load(), 1)
}

func TestALinkThatAPublicHostRedirectsToIsAskedOnce(t *testing.T) {
	scenario(t, "a redirect and a link", func(w *world) {
		const moved, target = "https://one.test/", "https://two.test/"
		w.linkOut(Text("here"), []string{moved, target}, Routes{"one.test/": Redirect(target)})
		_, err := w.crawlerVia(func(r *http.Request) (*http.Response, error) {
			resp, err := w.Transport().RoundTrip(r)
			if trace := httptrace.ContextClientTrace(r.Context()); trace != nil {
				trace.GotConn(httptrace.GotConnInfo{Conn: publicConn{}})
			}
			return resp, err
		}).Crawl(w.Context(), origin)
		w.must(err)
		w.wantAskedOutside(moved, target)
	})
}

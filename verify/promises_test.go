package verify_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

// Each "never" here is shown by the server's own log.

// forBoth runs a scenario with a check and with a read, which is of that page alone.
func forBoth(t *testing.T, name string, test func(w *world, visit func(url string) error)) {
	t.Helper()
	scenario(t, name+"/check", func(w *world) {
		test(w, func(url string) error {
			_, err := w.verifier().Check(w.Context(), customer, url, verify.Expectations{})
			return err
		})
	})
	scenario(t, name+"/read", func(w *world) {
		w.config.Options.Order = sitewalk.OrderLinksOnly
		test(w, func(url string) error {
			if _, err := w.verifier().Read(w.Context(), customer, url); !errors.Is(err, sitewalk.ErrStartFailed) {
				return err
			}
			return nil
		})
	})
}

func TestNothingIsSentWithoutPermission(t *testing.T) {
	forBoth(t, "no proof", func(w *world, visit func(string) error) {
		w.serve(Routes{"*": HTML("")})
		wantError(w.T, visit("https://other.test/"), verify.ErrUnverified,
			"other.test is not verified for site customer-1: it has no proof")
		w.wantRequests()
	})
	forBoth(t, "a revoked proof", func(w *world, visit func(string) error) {
		_, err := w.serve(Routes{"*": HTML("")}).verifier().Revoke(w.Context(), customer, domain)
		w.must(err)
		wantError(w.T, visit(origin), verify.ErrUnverified, "revoked")
		w.wantRequests()
	})
	forBoth(t, "an opt-out, whatever the proof", func(w *world, visit func(string) error) {
		_, err := w.serve(Routes{"*": HTML("")}).verifier().OptOut(w.Context(), "www."+domain, "")
		w.must(err)
		wantError(w.T, visit("https://shop.example.test."), verify.ErrOptedOut, "example.test has opted out")
		w.wantRequests()
	})
	forBoth(t, "the service's own veto", func(w *world, visit func(string) error) {
		unpaid := errors.New("unpaid")
		w.serve(Routes{"*": HTML("")}).config.Wiring.Authorize = func(context.Context, string, string) error { return unpaid }
		wantError(w.T, visit(origin), unpaid, "")
		w.wantRequests()
	})
}

func TestPermissionCanBeWithdrawnInMidRead(t *testing.T) {
	for name, withdraw := range map[string]func(w *world) error{
		"by revoking":   func(w *world) error { _, err := w.verifier().Revoke(w.Context(), customer, domain); return err },
		"by opting out": func(w *world) error { _, err := w.verifier().OptOut(w.Context(), domain, ""); return err },
	} {
		scenario(t, name+" while a request waits for its turn", func(w *world) {
			routes := Tree(10, 3)
			routes["/robots.txt"] = Text("User-agent: *\nCrawl-delay: 30")
			w.serve(routes)
			time.AfterFunc(100*time.Second, func() { w.must(withdraw(w)) })
			crawl, err := w.verifier().Read(w.Context(), customer, origin)
			if !errors.Is(err, verify.ErrUnverified) && !errors.Is(err, verify.ErrOptedOut) {
				w.Errorf("got the error %v", err)
			}
			equal(w.T, "why it is incomplete", crawl.Incomplete, []storage.Reason{storage.ReasonUnauthorized})
			w.wantRequests("/robots.txt", "/", "/sitemap.xml", "/p1")
		})
	}
}

func TestACheckOrAProbeThatLosesPermissionSaysSo(t *testing.T) {
	for name, visit := range map[string]func(*world) error{
		"check": func(w *world) error {
			_, err := w.verifier().Check(w.Context(), customer, origin, verify.Expectations{})
			return err
		},
		"probe": func(w *world) error { _, err := w.verifier().Probe(w.Context(), origin); return err },
	} {
		scenario(t, name, func(w *world) {
			v := w.verifier()
			time.AfterFunc(time.Second/2, func() {
				_, err := v.OptOut(w.Context(), domain, "")
				w.must(err)
			})
			wantError(w.T, visit(w.serve(Routes{"/": HTML("")})), verify.ErrOptedOut, "")
			w.wantRequests("/robots.txt")
		})
	}
}

// outage is a store whose documents cannot be read while it is down.
type outage struct {
	storage.Storage
	down atomic.Bool
	// prefix, if set, limits that to some.
	prefix string
}

var errDown = errors.New("the database is down")

func (o *outage) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	if o.down.Load() && strings.HasPrefix(query.Prefix, o.prefix) {
		return nil, errDown
	}
	return o.Storage.Documents(ctx, query)
}

func TestAStoreThatFailsInterruptsARead(t *testing.T) {
	// A turn at the host lasts until its ticket expires, 10 s after it was renewed at 3 s.
	for prefix, requests := range map[string]int{"sitewalk/opt-out/": 5, "sitewalk/proof/": 5, "sitewalk/turns/": 13} {
		scenario(t, "which then resumes, after a failure to read "+prefix, func(w *world) {
			store := &outage{Storage: w.store, prefix: prefix}
			w.serve(Tree(20, 3)).store = store
			time.AfterFunc(4500*time.Millisecond, func() { store.down.Store(true) })
			_, err := w.verifier().Read(w.Context(), customer, origin)
			wantError(w.T, err, errDown, "")
			equal(w.T, "requests", len(w.site.Log()), requests)
			store.down.Store(false)
			crawl := w.read()
			equal(w.T, "the crawl", fmt.Sprint(crawl.ID, crawl.Counts.OK, crawl.Complete), "1 20 true")
		})
	}
}

func TestTheOptOutList(t *testing.T) {
	scenario(t, "outranks probes, verification and other crawls", func(w *world) {
		v := w.serve(Routes{"*": HTML("")}).verifier()
		ctx := w.Context()
		for _, domain := range []string{"https://Example.TEST/page", "gov.uk", "192.0.2.1"} {
			_, err := v.OptOut(ctx, domain, "a private note")
			w.must(err)
		}
		for _, url := range []string{origin, "www.example.test.:8080", "a.b.gov.uk", "http://192.0.2.1/", "http://[::ffff:192.0.2.1]/"} {
			_, err := v.Probe(ctx, url)
			wantError(w.T, err, verify.ErrOptedOut, "")
			wantError(w.T, verify.HonorOptOuts(w.store)(ctx, "any", url), verify.ErrOptedOut, "")
		}
		_, err := v.Challenge(ctx, customer, domain)
		wantError(w.T, err, verify.ErrOptedOut, "")
		_, err = v.VerifyCloudflare(ctx, customer, domain, apiToken)
		wantError(w.T, err, verify.ErrOptedOut, "")
		time.Sleep(day)
		equal(w.T, "proofs rechecked", collect(w.T, v.RecheckProofs(ctx)), nil)
		w.wantRequests()
		w.must(verify.HonorOptOuts(w.store)(ctx, "any", "https://notexample.test/"))

		if archive.New(w.store).DeleteSite(ctx, "sitewalk/everyone") == nil {
			w.Error("the list could be deleted as a site")
		}
		_, err = v.RemoveOptOut(ctx, domain)
		w.must(errors.Join(err, w.authorize(origin)))
		_, err = v.RemoveOptOut(ctx, "a.gov.uk")
		wantError(w.T, err, storage.ErrNotFound, "a.gov.uk")
		equal(w.T, "entries left", len(collect(w.T, v.OptOuts(ctx))), 2)
	})
	scenario(t, "stops another crawl's requests, even those that are waiting", func(w *world) {
		v := w.serve(Tree(20, 10)).verifier()
		time.AfterFunc(45*time.Second, func() {
			_, err := v.OptOut(w.Context(), domain, "")
			w.must(err)
		})
		crawler, err := sitewalk.New(w.store, sitewalk.Options{Gap: 10 * time.Second})
		w.must(err)
		_, err = crawler.With(sitewalk.Wiring{Transport: w.site.Transport(), Authorize: verify.HonorOptOuts(w.store)}).
			Crawl(w.Context(), origin)
		w.must(err)
		equal(w.T, "requests", len(w.site.Log()), 5)
	})
}

func TestRobotsTxtIsObeyed(t *testing.T) {
	for name, robots := range map[string]http.HandlerFunc{
		"a rule for all":          Text("User-agent: *\nDisallow: /"),
		"a rule for our name":     Text("User-agent: *\nAllow: /\nUser-agent: SitewalkBot\nDisallow: /"),
		"a Crawl-delay too long":  Text("User-agent: *\nCrawl-delay: 61"),
		"401":                     Status(401),
		"403":                     Status(403),
		"429":                     Status(429),
		"500":                     Status(500),
		"a challenge":             Status(403, "Cf-Mitigated: challenge"),
		"a dropped connection":    HangUp,
		"no answer":               Slow(time.Minute, Text("")),
		"a redirect off the site": Redirect("https://cdn.example.test/robots.txt"),
		"a loop":                  Redirect("/robots.txt"),
	} {
		forBoth(t, name, func(w *world, visit func(string) error) {
			w.serve(Routes{origin + "/robots.txt": robots, "*": HTML("")})
			w.must(visit(origin))
			if all, robots := len(w.site.Log()), len(w.site.Requests(origin+"/robots.txt")); all == 0 || all != robots {
				w.Errorf("%d requests, of which %d were for robots.txt", all, robots)
			}
			w.wantPace(time.Second)
		})
	}
}

func TestRedirectsStayOnTheHostAndItsTwin(t *testing.T) {
	const plain, twin = "http://example.test", "https://www.example.test"
	hops := Routes{plain + "/": Redirect(origin), origin + "/": Redirect(twin), twin + "/": HTML("")}
	forBoth(t, "each address's robots.txt comes first", func(w *world, visit func(string) error) {
		w.serve(hops)
		w.must(visit(plain))
		w.wantPace(time.Second)
		w.wantRequests(plain+"/robots.txt", plain+"/", "/robots.txt", "/", twin+"/robots.txt", twin+"/")
	})
	for name, robots := range map[string]http.HandlerFunc{"forbids": Text("User-agent: *\nDisallow: /"), "is unreadable": Status(403)} {
		forBoth(t, "not to a twin whose robots.txt "+name, func(w *world, visit func(string) error) {
			w.serve(Routes{origin + "/": Redirect(twin), twin + "/robots.txt": robots, twin + "/": HTML("")})
			w.must(visit(origin))
			w.wantRequests("/robots.txt", "/", twin+"/robots.txt")
		})
	}
	for _, elsewhere := range []string{
		"https://other.test/", "https://shop.example.test/", "https://example.test:8443/",
		"//example.test.other.test", "https://example.test@other.test/",
	} {
		forBoth(t, "not to "+elsewhere, func(w *world, visit func(string) error) {
			w.serve(Routes{origin + "/": Redirect(elsewhere)})
			w.must(visit(origin))
			w.wantRequests("/robots.txt", "/")
		})
	}
}

func TestACheckMakesOneRequest(t *testing.T) {
	const busy = `<meta http-equiv=refresh content="0;/r"><link rel=canonical href=/c>` +
		`<link rel=stylesheet href=/s.css><img src=/i.png><iframe src=/f></iframe><a href=/a>a</a>`
	for name, answer := range map[string]http.HandlerFunc{
		"a page with links": HTML(busy), "500": Status(500), "503": Status(503), "429": Status(429, "Retry-After: 1"),
		"a dropped connection": HangUp, "no answer": Slow(time.Minute, HTML("")),
	} {
		scenario(t, name, func(w *world) {
			w.config.Options.UserAgent = sitewalk.UserAgent{Name: "Acme", Version: "2", URL: "https://acme.test/bot"}
			w.serve(Routes{"/robots.txt": Text("Sitemap: " + origin + "/sitemap.xml"), "/page": answer}).
				check(origin+"/page", verify.Expectations{})
			for _, request := range w.site.Log() {
				equal(w.T, "User-Agent", request.Header.Get("User-Agent"), "Acme/2 (change-verification; +https://acme.test/bot)")
			}
			w.wantRequests("/robots.txt", "/page")
		})
	}
	scenario(t, "nor over http, when https has answered and no scheme was typed", func(w *world) {
		w.serve(Routes{origin + "/page": HangUp, "http://example.test/page": Redirect(origin + "/page")}).
			check(domain+"/page", verify.Expectations{})
		w.wantRequests("/robots.txt", "/page")
	})
	scenario(t, "nor is robots.txt tried twice", func(w *world) {
		w.serve(Routes{"/robots.txt": InTurn(Status(503), Text("")), "/": HTML("")}).check(origin, verify.Expectations{})
		w.wantRequests("/robots.txt")
	})
}

// serveForReal serves the domain on a port of loopback, through the crawler's own transport, and returns its origin.
func (w *world) serveForReal(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	w.Cleanup(server.Close)
	w.config.Wiring.Resolver = dnstest.Start(w.T).Resolver()
	w.config.Options.AllowPrivate = true
	w.config.Options.Gap = time.Millisecond
	w.prove(customer)
	return strings.Replace(server.URL, "127.0.0.1", domain, 1)
}

func TestNetHTTPDoesNotResendOnAConnectionThatWasDropped(t *testing.T) {
	var requests atomic.Int32
	w := newWorld(t)
	url := w.serveForReal(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			requests.Add(1)
			HangUp(out, r)
		}
	})
	equal(t, "reason", w.check(url, verify.Expectations{}).Reason, storage.ReasonConnection)
	equal(t, "requests for the page", requests.Load(), 1)
}

func TestAProofDoesNotOpenPrivateAddresses(t *testing.T) {
	w := newWorld(t)
	url := w.serveForReal(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	w.config.Options.AllowPrivate = false
	equal(t, "reason", w.check(url, verify.Expectations{}).Reason, storage.ReasonPrivateAddress)
}

func TestOversizedResponsesAreAbandoned(t *testing.T) {
	const offered = 64 << 20
	flood := func(kind, start string, sent *atomic.Int64) http.HandlerFunc {
		return func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Content-Type", kind)
			chunk := strings.Repeat(" ", 32<<10)
			for n, err := io.WriteString(out, start); err == nil && sent.Add(int64(n)) < offered; {
				n, err = io.WriteString(out, chunk)
			}
		}
	}
	forBoth(t, "a page", func(w *world, visit func(string) error) {
		var sent atomic.Int64
		w.serve(Routes{"/": flood("text/html", "<p>", &sent)})
		w.must(visit(origin))
		if n := sent.Load(); n < 1500<<10 || n > 2<<20 {
			w.Errorf("the server got %d bytes out", n)
		}
	})
	scenario(t, "a sitemap", func(w *world) {
		var sent atomic.Int64
		w.serve(Routes{"/": HTML(""), "/sitemap.xml": flood("text/xml", "<urlset>", &sent)}).read()
		if n := sent.Load(); n < 10<<20-64<<10 || n > 11<<20 {
			w.Errorf("the server got %d bytes out", n)
		}
	})
}

func TestEveryoneTakesTurnsAtAHost(t *testing.T) {
	slowSite := func() Routes {
		routes := Tree(20, 3)
		for path, page := range routes {
			routes[path] = Slow(1500*time.Millisecond, page)
		}
		return routes
	}
	scenario(t, "checks, reads, rechecks and probes, for two customers, on both twins", func(w *world) {
		w.serve(slowSite()).prove("customer-2")
		w.prove("customer-3")
		earlier, err := w.verifier().Read(w.Context(), "customer-3", origin+"/p19")
		w.must(err)
		var all sync.WaitGroup
		run := func(do func(v *verify.Verifier) error) {
			v := w.verifier()
			all.Go(func() {
				if err := do(v); err != nil {
					w.Error(err)
				}
			})
		}
		for site, url := range map[string]string{customer: origin, "customer-2": "https://www.example.test"} {
			run(func(v *verify.Verifier) error { _, err := v.Read(w.Context(), site, url); return err })
			for range 15 {
				run(func(v *verify.Verifier) error {
					_, err := v.Check(w.Context(), site, url, verify.Expectations{})
					return err
				})
			}
		}
		run(func(v *verify.Verifier) error { _, err := v.Probe(w.Context(), origin, "GPTBot"); return err })
		run(func(v *verify.Verifier) error {
			return recheckAFix(w.Context(), w.store, earlier, w.site.Transport(), v)
		})
		all.Wait()
		w.wantPace(time.Second)
		if n := len(w.site.Log()); n < 2*22+30*2+3 {
			w.Errorf("there were only %d requests", n)
		}
	})
	scenario(t, "a check does not wait for a read to end", func(w *world) {
		var reading sync.WaitGroup
		w.serve(slowSite())
		reading.Go(func() { w.read() })
		time.Sleep(10 * time.Second)
		w.check(origin+"/p19", verify.Expectations{})
		log := w.site.Log()
		first := slices.IndexFunc(log, func(r Request) bool { return strings.Contains(r.Header.Get("User-Agent"), "change-verification") })
		if log[first].At > 15*time.Second || len(log) != first+3 {
			w.Errorf("it began at %v as request %d, and ended with request %d", log[first].At, first+1, len(log))
		}
		reading.Wait()
	})
	scenario(t, "the gap counts from the end of a request", func(w *world) {
		w.serve(Routes{"*": Slow(3*time.Second, HTML(""))}).check(origin, verify.Expectations{})
		w.wantPace(4 * time.Second)
	})
	scenario(t, "one who cannot keep its turn hangs up before the next begins", func(w *world) {
		var checking sync.WaitGroup
		store := &outage{Storage: w.store}
		v, err := verify.New(store, w.serve(Routes{"/slow": Slow(19*time.Second, HTML(""))}).config)
		w.must(err)
		checking.Go(func() {
			if _, err := v.Check(w.Context(), customer, origin+"/slow", verify.Expectations{}); err == nil ||
				!strings.Contains(err.Error(), "was lost") {
				w.Errorf("got the error %v", err)
			}
		})
		time.Sleep(2 * time.Second)
		store.down.Store(true)
		w.check(origin, verify.Expectations{})
		checking.Wait()
		w.wantPace(time.Second)
	})
	scenario(t, "what one is told holds for the next", func(w *world) {
		w.serve(Routes{"/": InTurn(Status(429, "Retry-After: 40"), HTML(""))})
		w.check(origin, verify.Expectations{})
		w.check(origin, verify.Expectations{})
		equal(w.T, "when the second began", w.site.Log()[2].At.Round(time.Second), 41*time.Second)
	})
	scenario(t, "and so does a Crawl-delay", func(w *world) {
		w.serve(Routes{"/robots.txt": Text("User-agent: *\nCrawl-delay: 7"), "/": HTML("")})
		w.check(origin, verify.Expectations{})
		w.check(origin, verify.Expectations{})
		w.wantPace(7 * time.Second)
	})
}

func recheckAFix(ctx context.Context, store storage.Storage, crawl *archive.Crawl, transport http.RoundTripper, v *verify.Verifier) error {
	auditor, err := audit.New(store, audit.Options{})
	if err != nil {
		return err
	}
	result, err := auditor.Audit(ctx, crawl)
	if err != nil {
		return err
	}
	if _, err := audit.OpenFix(ctx, store, result, "schema.absent", ""); err != nil {
		return err
	}
	_, err = auditor.Recheck(ctx, crawl, audit.RecheckOptions{Wiring: sitewalk.Wiring{Transport: transport, Authorize: v.Authorize}})
	return err
}

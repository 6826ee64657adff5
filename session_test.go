package sitewalk_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const (
	firstSession = "9f86d081884c7d659a2f"
	loginForm    = `<title>Welcome</title><form method=post><input name=u><INPUT name=p type="password"></form>`
)

// members is a site whose pages under /m/ need a session. Its homepage is public.
type members struct {
	pages int
	// turnAway answers a stranger.
	turnAway http.HandlerFunc
	// rotates has each cookie taken only once.
	rotates bool
	// discreet keeps the session out of its pages.
	discreet bool

	mu      sync.Mutex
	session string
	// left is how many more pages the session is good for, or negative for any number.
	left, served int
}

func newMembers(pages, left int) *members {
	return &members{pages: pages, left: left, session: firstSession, turnAway: testsite.Status(http.StatusFound, "Location: /login")}
}

func (m *members) routes(others ...string) testsite.Routes {
	links := others
	for i := range m.pages {
		links = append(links, fmt.Sprint("/m/p", i))
	}
	return testsite.Routes{
		"/": testsite.Links(links...), "/login": testsite.HTML(loginForm), "/robots.txt": http.NotFound, "/sitemap.xml": http.NotFound,
		"/about": testsite.HTML("About us"), "*": m.serve,
	}
}

func (m *members) serve(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	credentials := r.Header.Get("Cookie") + r.Header.Get("Authorization")
	if !strings.HasPrefix(r.URL.Path, "/m/") || m.left == 0 || !strings.Contains(credentials, m.session) {
		m.turnAway(w, r)
		return
	}
	m.left--
	m.served++
	if m.rotates {
		m.session = fmt.Sprintf("7d65a9a2f%04dc3b1e", m.served)
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: m.session, Path: "/"})
	}
	w.Header().Set("Etag", `"1"`)
	if r.Header.Get("If-None-Match") != "" {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	page := "<title>" + r.URL.Path + "</title>This is " + r.URL.Path + " in en"
	if !m.discreet {
		page += ", for " + m.session
	}
	testsite.HTML(page)(w, r)
}

func (m *members) signIn(session string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.session, m.left = session, -1
}

// fillJar gives the crawler a new jar with the start host's cookies, as Set-Cookie lines.
func (w *world) fillJar(lines ...string) {
	jar, err := cookiejar.New(nil)
	w.must(err)
	start, _ := url.Parse(origin)
	jar.SetCookies(start, (&http.Response{Header: http.Header{"Set-Cookie": lines}}).Cookies())
	w.wiring.Jar = jar
}

func (w *world) wantSignedOut(crawl *archive.Crawl) {
	w.Helper()
	w.wantIncomplete(crawl, storage.ReasonSignedOut)
	equal(w.T, "standing", crawl.Assessment.Standing, storage.StandingPartial)
	equal(w.T, "reason", crawl.Assessment.Reason, "the site ended its session or did not accept its sign-in")
}

func TestAJarSignsIn(t *testing.T) {
	scenario(t, "and its secrets are masked, unlike its settings", func(w *world) {
		w.fillJar("sid="+firstSession, "lang=en")
		crawl := w.serve(newMembers(2, -1).routes("/logout")).crawl()
		w.wantOutcomes(crawl, "/ ok", "/m/p0 ok", "/m/p1 ok", "/logout skipped action")
		w.wantIncomplete(crawl)
		equal(w.T, "signed in", crawl.SignedIn, true)
		text, err := crawl.Text(w.Context(), w.page(crawl, "/m/p0"))
		w.must(err)
		equal(w.T, "text", text, "This is /m/p0 in en, for ***cookie_sid***")
	})
	scenario(t, "where each cookie is good for one request", func(w *world) {
		site := newMembers(40, -1)
		site.rotates = true
		w.fillJar("sid=" + firstSession)
		routes := site.routes()
		routes["*"] = testsite.Slow(500*ms, site.serve)
		crawl := w.serve(routes).crawl()
		w.wantIncomplete(crawl)
		equal(w.T, "pages", crawl.Counts.OK, 41)
		text, err := crawl.Text(w.Context(), w.page(crawl, "/m/p30"))
		w.must(err)
		equal(w.T, "text", text, "This is /m/p30 in en, for ***cookie_sid***")
	})
	scenario(t, "and sends no cookie twice", func(w *world) {
		w.fillJar("sid=" + firstSession)
		w.wiring.SecretHeaders = func(context.Context, string) (http.Header, error) {
			return http.Header{"Cookie": {"sid=old; a=1"}}, nil
		}
		w.serve(testsite.Routes{"/": testsite.HTML(`<a href="/p">p</a>`, "Set-Cookie: b=2"), "/p": testsite.HTML("p")}).crawl()
		equal(w.T, "cookies", w.Requests("/p")[0].Header["Cookie"], []string{"a=1; sid=" + firstSession + "; b=2"})
	})
	scenario(t, "and a new session goes on with the same history", func(w *world) {
		site := newMembers(5, -1)
		site.discreet = true
		w.serve(site.routes())
		w.fillJar("sid=" + firstSession)
		first := w.crawl()
		site.signIn("5e884898da28047151d0")
		w.fillJar("other_session=5e884898da28047151d0")
		second := w.crawl()
		equal(w.T, "reference", second.Assessment.Reference, first.ID)
		equal(w.T, "reused", second.Counts.NotModified > 0, true)
		w.wiring.Jar = nil
		equal(w.T, "a stranger's crawl shares it", w.crawl().Fingerprint == first.Fingerprint, false)
	})
	scenario(t, "but not a probe", func(w *world) {
		w.fillJar("sid=" + firstSession)
		fetcher, err := w.serve(newMembers(1, -1).routes()).crawler().Fetcher(w.Context(), siteKey, origin+"/m/p0")
		w.must(err)
		defer fetcher.Close()
		pages, err := fetcher.Fetch(w.Context())
		w.must(err)
		equal(w.T, "outcome", pages[0].Outcome, storage.OutcomeOK)
		_, err = fetcher.Probe(w.Context(), "GPTBot")
		wantError(w.T, err, "no secrets")
	})
}

func TestWhereAJarsCookiesGo(t *testing.T) {
	const help, sent = "https://help.example.test", "sid=" + firstSession
	for name, test := range map[string]struct {
		set  func(*world)
		want string
	}{
		"not to a subdomain":  {func(w *world) { w.options.Scope = sitewalk.ScopeDomain }, ""},
		"nor to a check":      {func(w *world) { w.options.Check = []storage.Check{storage.CheckOutside} }, ""},
		"to a trusted one":    {func(w *world) { w.options.Scope, w.wiring.SecretsToSubdomains = sitewalk.ScopeDomain, true }, sent},
		"and to a named host": {func(w *world) { w.options.Hosts = []string{"help.example.test"} }, sent},
	} {
		scenario(t, name, func(w *world) {
			w.fillJar("sid=" + firstSession + "; Domain=example.test")
			test.set(w)
			w.serve(testsite.Routes{"/": testsite.Links(help+"/faq", "http://example.test/plain"), "/faq": testsite.HTML("faq")}).crawl()
			equal(w.T, "the subdomain's cookies", w.Requests("/faq")[0].Header.Get("Cookie"), test.want)
			equal(w.T, "those over http", w.Requests("/plain")[0].Header.Get("Cookie"), "")
		})
	}
	scenario(t, "not with a robots.txt that leaves the site", func(w *world) {
		w.fillJar("sid=" + firstSession + "; Domain=example.test")
		moved := testsite.Status(302, "Location: "+help+"/rules", "Set-Cookie: sid=5e884898da28047151d0; Domain=example.test")
		w.serve(testsite.Routes{"/": testsite.HTML("home"), "/robots.txt": moved}).crawl()
		equal(w.T, "cookies", w.Requests("/rules")[0].Header.Get("Cookie"), "")
	})
}

func TestASessionThatEnds(t *testing.T) {
	for name, turnAway := range map[string]http.HandlerFunc{
		"in redirects":           testsite.Status(302, "Location: /login"),
		"in permanent ones":      testsite.Status(301, "Location: /login"),
		"in redirects elsewhere": testsite.Status(302, "Location: https://id.other.test/start"),
		"in redirects home":      testsite.Status(302, "Location: /"),
		"in 401":                 testsite.Status(401),
		"in 403":                 testsite.Status(403),
		"in 404":                 testsite.Status(404),
		"in the form":            testsite.HTML(loginForm),
	} {
		for _, pages := range []int{11, 1000} {
			scenario(t, fmt.Sprint(name, " of ", pages), func(w *world) {
				site := newMembers(pages, 10)
				site.turnAway = turnAway
				w.options.MaxInFlight = 1
				w.fillJar("sid=" + firstSession)
				crawl := w.serve(site.routes("/about")).crawl()
				w.wantSignedOut(crawl)
				equal(w.T, "records that are neither pages nor skipped", crawl.Counts.Total()-crawl.Counts.OK-crawl.Counts.Skipped, 0)
				equal(w.T, "at most the pages served", crawl.Counts.OK <= 12, true)
				equal(w.T, "it stopped", len(w.Log()) < 250, true)

				site.signIn(firstSession)
				w.wantIncomplete(w.crawl())
			})
		}
	}
	for name, value := range map[string]string{"Cookie": "sid=" + firstSession, "Authorization": "Bearer " + firstSession} {
		scenario(t, "with a secret "+name, func(w *world) {
			w.sendSecret(name, value)
			w.wantSignedOut(w.serve(newMembers(20, 10).routes()).crawl())
		})
	}
	scenario(t, "for a slow page that comes before all that could tell", func(w *world) {
		site := newMembers(3, 2)
		w.fillJar("sid=" + firstSession)
		routes := site.routes("/about")
		routes["/m/p0"] = testsite.Slow(5000*ms, site.serve)
		w.wantSignedOut(w.serve(routes).crawl())
	})
	scenario(t, "before the sitemap is read", func(w *world) {
		site := newMembers(5, 5)
		w.fillJar("sid=" + firstSession)
		routes := site.routes()
		routes["/sitemap.xml"] = site.turnAway
		crawl := w.serve(routes).crawl()
		equal(w.T, "signed out", slices.Contains(crawl.Incomplete, storage.ReasonSignedOut), true)
	})
	scenario(t, "while the crawl is interrupted", func(w *world) {
		site := newMembers(400, -1)
		w.fillJar("sid=" + firstSession)
		ctx, cancel := context.WithCancel(w.Context())
		defer cancel()
		w.wiring.Progress = func(p sitewalk.Progress) {
			if p.Counts.OK == 10 {
				cancel()
			}
		}
		first, err := w.serve(site.routes()).crawler().Crawl(ctx, origin)
		wantError(w.T, err, "canceled")
		site.signIn("another")
		crawl := w.crawl()
		equal(w.T, "crawl", crawl.ID, first.ID)
		w.wantSignedOut(crawl)
	})
}

func TestASessionThatNeverBegan(t *testing.T) {
	for name, home := range map[string]http.HandlerFunc{
		"redirect": testsite.Status(302, "Location: /login"), "form": testsite.HTML(loginForm),
	} {
		scenario(t, "the start page is a "+name, func(w *world) {
			w.fillJar()
			crawl := w.serve(testsite.Routes{"/": home, "/login": testsite.HTML(loginForm)}).crawl()
			w.wantSignedOut(crawl)
			w.wantOutcomes(crawl, "/ skipped signed_out")
		})
	}
	scenario(t, "the start page is refused", func(w *world) {
		w.fillJar("sid=" + firstSession)
		_, err := w.serve(testsite.Routes{"/": testsite.Status(401)}).try()
		wantError(w.T, err, "did not accept its sign-in")
	})
	for _, pages := range []int{5, 1000} {
		scenario(t, fmt.Sprint("only the start page loads, of ", pages), func(w *world) {
			w.fillJar("sid=" + firstSession)
			crawl := w.serve(newMembers(pages, 0).routes()).crawl()
			w.wantSignedOut(crawl)
			equal(w.T, "it stopped", crawl.Counts.Redirect <= 100, true)
		})
	}
	scenario(t, "only the public pages of an earlier crawl load", func(w *world) {
		site := newMembers(10, -1)
		w.fillJar("sid=" + firstSession)
		w.serve(site.routes("/about")).crawl()
		site.signIn("another")
		for range 2 {
			crawl := w.crawl()
			w.wantIncomplete(crawl, storage.ReasonSignedOut)
			equal(w.T, "standing", crawl.Assessment.Standing, storage.StandingSuspect)
		}
	})
}

func TestNoSessionHasEnded(t *testing.T) {
	scenario(t, "where an area is closed to the user", func(w *world) {
		w.fillJar("sid=" + firstSession)
		routes := newMembers(5, -1).routes("/admin/a", "/admin/b", "/admin/c", "/m/first", "/admin/d", "/m/settings", "/login")
		routes["/m/settings"] = testsite.HTML(`<title>Settings</title><input type=password>`)
		crawl := w.serve(routes).crawl()
		w.wantIncomplete(crawl)
		equal(w.T, "redirects", crawl.Counts.Redirect, 4)
	})
	scenario(t, "where a page renews it by a redirect", func(w *world) {
		site := newMembers(5, 2)
		site.turnAway = func(rw http.ResponseWriter, r *http.Request) {
			site.left = -1
			testsite.Status(302, "Location: "+r.URL.Path, "Set-Cookie: renewed=1; Path=/")(rw, r)
		}
		w.fillJar("sid=" + firstSession)
		crawl := w.serve(site.routes()).crawl()
		w.wantIncomplete(crawl)
		equal(w.T, "pages", crawl.Counts.OK, 6)
	})
	scenario(t, "for a crawl that never signed in", func(w *world) {
		w.wantIncomplete(w.serve(newMembers(5, 0).routes()).crawl())
		equal(w.T, "requests for the homepage", len(w.Requests(origin+"/")), 1)
	})
}

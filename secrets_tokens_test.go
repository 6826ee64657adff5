package sitewalk_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const (
	// core is in every spelling of a test's secret.
	core        = "Zq81xk4Tw9"
	maskedToken = "***secret_token***"
)

// overhearAll is overhear with all that the callbacks are told.
func (w *world) overhearAll() (heard func() string) {
	var mu sync.Mutex
	var told strings.Builder
	tell := func(values ...any) {
		mu.Lock()
		defer mu.Unlock()
		encoded, _ := json.Marshal(values)
		told.Write(encoded)
	}
	w.wiring.Progress = func(p sitewalk.Progress) { tell(p, p.Page) }
	w.wiring.Requested = func(r sitewalk.Request) { tell(r) }
	w.wiring.Authorize = func(_ context.Context, site, url string) error {
		tell(site, url)
		return nil
	}
	w.wiring.Extractors = []sitewalk.Extractor{sitewalk.NewExtractor("all",
		func(_ context.Context, page *sitewalk.PageContent) (*string, error) {
			return new(string(page.HTML) + page.Text), nil
		})}
	kept := w.overhear()
	return func() string { return kept() + told.String() }
}

func (w *world) wantUnheard(heard string) {
	w.Helper()
	if i := strings.Index(heard, core); i >= 0 {
		w.Errorf("the secret was kept: %q", heard[max(i-120, 0):min(i+40, len(heard))])
	}
	if !strings.Contains(heard, "echo:") {
		w.Error("no page was overheard")
	}
}

// echo writes a value in the ways that pages do.
func echo(value string) string {
	inJSON, _ := json.Marshal(value)
	var entities strings.Builder
	for _, c := range value {
		fmt.Fprintf(&entities, "&#x%X;", c)
	}
	return fmt.Sprintf("<title>echo: %s</title><p>%s %s %s<script>%s</script>", html.EscapeString(value), &entities,
		url.QueryEscape(value), url.QueryEscape(url.QueryEscape(value)), strings.ReplaceAll(string(inJSON), "/", `\/`))
}

// tokenSite serves only requests that have the token, and repeats it wherever it can.
func tokenSite(token *string) Routes {
	return Routes{"*": func(w http.ResponseWriter, r *http.Request) {
		query := "?token=" + url.QueryEscape(*token)
		switch {
		case r.URL.Path == "/robots.txt":
			Text("User-agent: *\nDisallow: /no"+query+"\nSitemap: "+origin+"/map"+query)(w, r)
		case r.URL.Query().Get("token") != *token:
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/map":
			Sitemap(origin+"/mapped"+query)(w, r)
		case r.URL.Path == "/go":
			Redirect("/b"+query)(w, r)
		default:
			links := strings.ReplaceAll(`<a href="/aQ"></a><a href="/goQ"></a><a href="/noQ"></a><link rel=canonical href="Q">`, "Q", query)
			Respond(200, echo(*token)+links, "Content-Type: text/html", "X-Request: "+r.RequestURI)(w, r)
		}
	}}
}

func TestATokenInTheStartURL(t *testing.T) {
	want := []string{
		"/?token=M ok", "/a?token=M ok", "/b?token=M ok", "/go?token=M redirect", "/mapped?token=M ok", "/no?token=M disallowed robots",
	}
	for i := range want {
		want[i] = strings.Replace(want[i], "M", maskedToken, 1)
	}
	for _, token := range []string{core, core + "0123456789", "/+" + core + "&x/y=="} {
		scenario(t, "is sent and never kept, spelt "+token, func(w *world) {
			heard := w.overhearAll()
			w.start = origin + "/?token=" + url.QueryEscape(token)
			crawl := w.serve(tokenSite(&token)).crawl()
			w.wantOutcomes(crawl, want...)
			w.wantIncomplete(crawl)
			equal(w.T, "start URL", crawl.StartURL, origin+"/?token="+maskedToken)
			equal(w.T, "signed in", crawl.SignedIn, true)
			w.wantUnheard(heard())
		})
	}
	scenario(t, "unlike an ordinary parameter, which shows that it would have been found", func(w *world) {
		heard := w.overhearAll()
		w.start = origin + "/?lang=en&page_id=7&q=" + core
		crawl := w.serve(Routes{"*": HTML(echo(core))}).crawl()
		equal(w.T, "start URL", crawl.StartURL, w.start)
		equal(w.T, "its title", w.page(crawl, w.start).Title, "echo: "+core)
		equal(w.T, "overheard", strings.Contains(heard(), core), true)
	})
	scenario(t, "may change between crawls, and before one resumes", func(w *world) {
		token := core + "first"
		w.start = origin + "/?token=" + token
		first := w.serve(tokenSite(&token)).crawl()
		ctx, interrupt := context.WithCancel(w.Context())
		w.wiring.Progress = func(p sitewalk.Progress) {
			if p.Counts.OK == 1 {
				interrupt()
			}
		}
		interrupted, _ := w.crawler().Crawl(ctx, w.start)
		equal(w.T, "state", interrupted.State, storage.CrawlInterrupted)
		token = core + "another-of-another-length"
		w.start = origin + "/?token=" + token
		second := w.crawl()
		equal(w.T, "the crawl resumed", second.ID, interrupted.ID)
		equal(w.T, "fingerprint", second.Fingerprint, first.Fingerprint)
		equal(w.T, "content", w.contents(second), w.contents(first))
	})
	scenario(t, "goes only where secret headers do, whatever a page asks", func(w *world) {
		w.start = origin + "/?token=" + core
		links := Links("//blog.example.test/?x="+maskedToken, "http://example.test/?token="+core)
		w.wantOutcomes(w.serve(Routes{"*": links}).crawl(), "/?token="+maskedToken+" ok",
			"https://blog.example.test/?x="+maskedToken+" skipped secret_in_url",
			"http://example.test/?token="+maskedToken+" skipped secret_in_url")
		equal(w.T, "requests with it", len(w.Requests(core)), 1)
	})
	scenario(t, "is masked only in queries if it is a word", func(w *world) {
		w.start = origin + "/?password=tea"
		crawl := w.serve(Routes{
			"/?password=tea": HTML(`<title>tea</title><a href="/tea?password=tea"></a>`), "/tea?password=tea": HTML(""),
		}).crawl()
		w.wantOutcomes(crawl, "/?password=***secret_password*** ok", "/tea?password=***secret_password*** ok")
		equal(w.T, "title", w.page(crawl, crawl.Home).Title, "tea")
	})
	scenario(t, "or in a list, one for each URL", func(w *world) {
		heard := w.overhearAll()
		routes := Routes{}
		for i, path := range Paths(40) {
			signature := fmt.Sprint(core, i+100)
			w.options.URLs = append(w.options.URLs, path+"?sig="+signature)
			routes[path+"?sig="+signature] = HTML(echo(signature))
		}
		equal(w.T, "pages", w.serve(routes).crawl().Counts.OK, 40)
		w.wantUnheard(heard())
	})
	scenario(t, "or given to a fetcher", func(w *world) {
		token := core
		fetcher, err := w.serve(tokenSite(&token)).crawler().Fetcher(w.Context(), siteKey, origin+"/go?token="+token)
		w.must(err)
		defer fetcher.Close()
		pages, err := fetcher.Fetch(w.Context())
		w.must(err)
		probed, err := fetcher.Probe(w.Context(), "GPTBot")
		w.must(err)
		equal(w.T, "statuses", []int{pages[0].Status, pages[1].Status, probed.Status}, []int{301, 200, 200})
		w.wantUnheard(fmt.Sprint(pages, probed))
	})
	scenario(t, "is in no error", func(w *world) {
		const query = "/?token=" + core
		w.serve(Routes{})
		for name, makeFail := range map[string]func(w *world){
			"a start page that fails": func(*world) {},
			"a wrong scheme":          func(w *world) { w.start = "ftp://example.test" + query },
			"a slip":                  func(w *world) { w.start = "http//example.test" + query },
			"a list off the site":     func(w *world) { w.options.URLs = []string{"https://other.test" + query} },
			"a list with no URL":      func(w *world) { w.options.URLs = []string{"ftp://example.test" + query} },
			"an authoriser": func(w *world) {
				w.wiring.Authorize = func(_ context.Context, _, url string) error { return errors.New(url) }
			},
		} {
			failing := *w
			failing.start = origin + query
			makeFail(&failing)
			if _, err := failing.try(); err == nil || strings.Contains(err.Error(), core) {
				w.Errorf("%s: got error %v", name, err)
			}
		}
	})
}

// contents lists the URL, outcome and hashes of each record.
func (w *world) contents(crawl *archive.Crawl) (lines []string) {
	for _, page := range collect(w.T, crawl.Pages(w.Context())) {
		lines = append(lines, fmt.Sprint(page.URL, page.Outcome, page.ContentHash, page.Blobs))
	}
	return lines
}

// sessionSite gives a visitor without one a cookie from newID, at any URL, and repeats it wherever it can.
func sessionSite(name string, newID func() string) Routes {
	return Routes{"*": func(w http.ResponseWriter, r *http.Request) {
		id, known := strings.CutPrefix(r.Header.Get("Cookie"), name+"=")
		if !known {
			id = newID()
			w.Header().Set("Set-Cookie", name+"="+id)
		}
		plain, _ := url.PathUnescape(id)
		query := "?s=" + url.QueryEscape(plain)
		switch {
		case r.URL.Path == "/sitemap.xml":
			Sitemap(origin+"/mapped"+query)(w, r)
		case r.URL.Query().Has("s") && r.URL.Query().Get("s") != plain:
			w.WriteHeader(http.StatusForbidden)
		default:
			links := `<a href="/a` + query + `"></a><a href="/b?sid=` + url.QueryEscape(plain) + `"></a>`
			Respond(200, echo(plain)+links, "Content-Type: text/html", "X-Debug: "+id)(w, r)
		}
	}}
}

func TestASessionCookieThatPagesRepeat(t *testing.T) {
	for name, spelling := range map[string]string{
		"session": core + "%s", "u": core + "%s00", "connect.sid": "s%%3A" + core + "%s.a%%2Fb%%2Bc",
	} {
		scenario(t, "is not kept, and makes no change, as "+name, func(w *world) {
			heard, id := w.overhearAll(), "1"
			first := w.serve(sessionSite(name, func() string { return fmt.Sprintf(spelling, id) })).crawl()
			masked := "?s=***cookie_" + strings.ReplaceAll(name, ".", "_") + "***"
			w.wantOutcomes(first, "/ ok", "/a"+masked+" ok", "/b ok", "/mapped"+masked+" ok")
			id = "2-and-longer"
			equal(w.T, "content", w.contents(w.crawl()), w.contents(first))
			w.wantUnheard(heard())
		})
	}
	scenario(t, "nor is one that a later page sets, or a redirect to a URL with it", func(w *world) {
		heard := w.overhearAll()
		crawl := w.serve(Routes{
			"/":             Links("/cart", "/in"),
			"/cart":         HTML(echo(core+"cart"), "Set-Cookie: cart_token="+core+"cart"),
			"/in":           Status(302, "Set-Cookie: session="+core, "Location: /me?s="+core),
			"/me?s=" + core: HTML(echo(core)),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/cart ok", "/in redirect", "/me?s=***cookie_session*** ok")
		w.wantUnheard(heard())
	})
	scenario(t, "while other cookies leave pages as they are", func(w *world) {
		const page = `<a href="https://example.test/p/9f86d081884c">authenticated not-logged-in international 1735500000 en-GB</a>`
		cookies := []string{
			"Set-Cookie: session=authenticated", "Set-Cookie: auth_state=not-logged-in", "Set-Cookie: edition=international",
			"Set-Cookie: session_start=1735500000", "Set-Cookie: lang=en-GB", "Set-Cookie: login_next=/p/9f86d081884c",
			"Set-Cookie: sess_ref=https%3A%2F%2Fexample.test%2F",
		}
		crawl := w.serve(Routes{"/": HTML(page, cookies...), "*": HTML(page, "Set-Cookie: viewed=9f86d081884c")}).crawl()
		for _, path := range []string{"/", "/p/9f86d081884c"} {
			kept, err := crawl.HTML(w.Context(), w.page(crawl, path))
			w.must(err)
			equal(w.T, path, string(kept), page)
		}
	})
}

func TestASecretHeaderThatPagesEncodeAgain(t *testing.T) {
	const password = core + "/+&<pw"
	basic := base64.StdEncoding.EncodeToString([]byte("me:" + password))
	scenario(t, "is masked, as are both forms of Basic credentials", func(w *world) {
		heard := w.overhearAll()
		w.sendSecret("Authorization", "Basic "+basic)
		w.serve(Routes{"/": HTML(echo(password) + echo(basic) + echo(strings.TrimRight(basic, "=")))}).crawl()
		w.wantUnheard(heard())
		equal(w.T, "the base64 overheard", strings.Contains(heard(), basic[:12]), false)
	})
}

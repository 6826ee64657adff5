package sitewalk_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// validated gives a page a validator, as "Name: value", and answers a request that has it with a bare 304.
func validated(validator string, page http.HandlerFunc) http.HandlerFunc {
	name, value, _ := strings.Cut(validator, ": ")
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(name, value)
		if r.Header.Get("If-None-Match") == value || r.Header.Get("If-Modified-Since") == value {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		page(w, r)
	}
}

// editable is a site of a homepage and forty pages, which a test changes between crawls.
type editable struct {
	validator string
	// page returns the markup of a path, and headers for it.
	page func(path string) (string, []string)
}

func markup(html string, headers ...string) func(string) (string, []string) {
	return func(string) (string, []string) { return html, headers }
}

func (e *editable) routes() Routes {
	routes := Routes{}
	for _, path := range append(Paths(40), "/") {
		routes[path] = func(w http.ResponseWriter, r *http.Request) {
			html, headers := e.page(path)
			if path == "/" {
				html += `<p><a href="` + strings.Join(Paths(40), `"></a><a href="`) + `"></a>`
			}
			validated(e.validator, Respond(200, html, append([]string{"Content-Type: text/html"}, headers...)...))(w, r)
		}
	}
	return routes
}

// wantTrue compares a crawl with one that has no history.
func (w *world) wantTrue(crawl *archive.Crawl) {
	w.Helper()
	equal(w.T, "pages", w.lasting(crawl), w.undisturbed())
}

const (
	strongTag = `Etag: "1"`
	weakTag   = `Etag: W/"1"`
	oldDate   = "Last-Modified: Mon, 03 Mar 1997 09:00:00 GMT"
)

func TestA304ThatHidesAChange(t *testing.T) {
	const before = "<title>Tea</title><p>It costs 10 euros.<p>Order now."
	changes := map[string]func(string) (string, []string){
		"a noindex header": markup(before, "X-Robots-Tag: noindex"),
		"a canonical":      markup(before, "Link: <//other.test/>; rel=canonical"),
		"a title":          markup(strings.Replace(before, "Tea", "Coffee", 1)),
		"a price":          markup(strings.Replace(before, "10", "12", 1)),
		"a line less":      markup(strings.TrimSuffix(before, "<p>Order now.")),
		"a link":           markup(before + "<a href=/new></a>"),
		"structured data":  markup(before + `<script type=application/ld+json>{"@type":"Product"}</script>`),
		"all but the homepage": func(path string) (string, []string) {
			if path == "/" {
				return before, nil
			}
			return "<title>Other</title>", nil
		},
	}
	for name, after := range changes {
		for _, validator := range []string{strongTag, weakTag, oldDate} {
			scenario(t, name+" behind "+validator, func(w *world) {
				site := &editable{validator, markup(before)}
				w.serve(site.routes()).crawl()
				site.page = after
				crawl := w.crawl()
				equal(w.T, "distrusted", crawl.Distrusted != nil, true)
				w.wantTrue(crawl)
			})
		}
	}
	scenario(t, "in a list of URLs", func(w *world) {
		site := &editable{strongTag, markup(before)}
		w.options.URLs = Paths(10)
		w.serve(site.routes()).crawl()
		site.page = changes["a noindex header"]
		w.wantTrue(w.crawl())
	})
	scenario(t, "of pages that are gone", func(w *world) {
		page := Respond(200, "<p>")
		w.serve(twins(validated(strongTag, func(rw http.ResponseWriter, r *http.Request) { page(rw, r) }))).crawl()
		page = Status(404)
		w.wantOutcomes(w.crawl(), "/ ok", "/a broken http_4xx", "/b broken http_4xx")
	})
	for _, stop := range []int{1, 2, 20} {
		for _, change := range []string{"a title", "all but the homepage"} {
			scenario(t, fmt.Sprint(change, ", in a crawl that resumes after page ", stop), func(w *world) {
				site := &editable{strongTag, markup(before)}
				w.serve(site.routes()).crawl()
				site.page = changes[change]
				w.interruptAt(stop)
				w.wantTrue(w.crawl())
			})
		}
	}
}

func TestDistrustLastsAsLongAsTheValidator(t *testing.T) {
	scenario(t, "an ETag that never changes, until the server is fixed", func(w *world) {
		site := &editable{strongTag, markup("one")}
		w.serve(site.routes()).crawl()
		site.page = markup("two")
		equal(w.T, "distrusted", w.crawl().Distrusted, &storage.Validators{URL: origin + "/", ETag: `"1"`})
		w.Reset()
		w.crawl()
		w.crawl()
		site.validator = `Etag: "2"`
		w.crawl()
		equal(w.T, "conditional requests", conditional(w), nil)
		crawl := w.crawl()
		equal(w.T, "distrusted once fixed", crawl.Distrusted, nil)
		equal(w.T, "pages reused", crawl.Counts.NotModified, 37)
	})
	scenario(t, "or the homepage's, once the page that showed it has left the site", func(w *world) {
		home, text := Links("/a"), "one"
		w.serve(Routes{
			"/":  func(rw http.ResponseWriter, r *http.Request) { home(rw, r) },
			"/a": validated(strongTag, func(rw http.ResponseWriter, r *http.Request) { Respond(200, "<p>"+text)(rw, r) }),
		}).crawl()
		text = "two"
		equal(w.T, "distrusted", w.crawl().Distrusted.URL, origin+"/a")
		home = Links()
		w.crawl()
		equal(w.T, "distrusted without it", w.crawl().Distrusted.URL, origin+"/")
	})
}

func TestAChangeOfHeadersAloneCostsOneCrawlIts304s(t *testing.T) {
	scenario(t, "", func(w *world) {
		site := &editable{strongTag, markup("<title>Tea</title>")}
		w.serve(site.routes()).crawl()
		site.page = markup("<title>Tea</title>", "X-Frame-Options: DENY")
		equal(w.T, "pages reused at first", w.crawl().Counts.NotModified, 0)
		crawl := w.crawl()
		equal(w.T, "pages are reused again", crawl.Distrusted == nil && crawl.Counts.NotModified > 0, true)
	})
}

func TestTheSampleGoesRoundTheSite(t *testing.T) {
	scenario(t, "so that every page is read within twenty crawls", func(w *world) {
		w.serve((&editable{strongTag, markup("same")}).routes()).crawl()
		read := map[string]bool{}
		for range 20 {
			crawl := w.crawl()
			equal(w.T, "pages reused", crawl.Counts.NotModified, 37)
			for _, page := range collect(w.T, crawl.Pages(w.Context())) {
				if !page.NotModified {
					read[page.URL] = true
				}
			}
		}
		equal(w.T, "pages read in full", len(read), 41)
	})
	scenario(t, "and a page that nothing links to any more gets no record", func(w *world) {
		w.serve(Routes{"/": InTurn(Links("/a"), Links()), "/a": HTML("")}).crawl()
		w.wantOutcomes(w.crawl(), "/ ok")
	})
}

func TestAPageThatAlwaysDiffersKeepsIts304s(t *testing.T) {
	var requests atomic.Int64
	pages := map[string]func() string{
		"a nonce":          func() string { return fmt.Sprintf(`<script nonce="%x"></script>`, requests.Add(1)) },
		"a token in a tag": func() string { return fmt.Sprintf(`<meta name=csrf-token content="%x">`, requests.Add(1)) },
		"a counter":        func() string { return fmt.Sprint("<main>You are visitor ", requests.Add(1)) },
		"the time":         func() string { return "<p>Made on " + time.Now().Format(time.RFC1123) },
		"the Unix time":    func() string { return fmt.Sprint("<p>Made at ", time.Now().AddDate(26, 0, 0).Unix()) },
		"a comment":        func() string { return "<!-- " + time.Now().Format(time.DateOnly) + " -->" },
	}
	for name, varying := range pages {
		for _, validator := range []string{weakTag, oldDate} {
			scenario(t, name+" behind "+validator, func(w *world) {
				site := &editable{validator, func(string) (string, []string) { return varying() + "<p>Tea", nil }}
				w.serve(site.routes()).crawl()
				time.Sleep(25 * time.Hour)
				equal(w.T, "pages reused", w.crawl().Counts.NotModified, 37)
				site.page = func(string) (string, []string) { return varying() + "<p>Coffee", nil }
				equal(w.T, "pages reused after a real change", w.crawl().Counts.NotModified, 0)
			})
		}
	}
}

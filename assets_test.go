package sitewalk_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// serveAssets serves routes, and any other path as an image. It returns the requests for what is named like an asset.
func (w *world) serveAssets(routes Routes) (requests func() []string) {
	var mu sync.Mutex
	var log []string
	w.serve(Routes{"/robots.txt": routes["/robots.txt"], "/sitemap.xml": routes["/sitemap.xml"],
		"*": func(rw http.ResponseWriter, r *http.Request) {
			if urls.IsAsset(origin + r.URL.Path) {
				mu.Lock()
				log = append(log, r.Method+" "+r.URL.Path)
				mu.Unlock()
			}
			if route := routes[r.URL.Path]; route != nil {
				route(rw, r)
			} else {
				Respond(200, "bytes", "Content-Type", "image/png")(rw, r)
			}
		}})
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(log)
	}
}

func TestAPageMayBeNamedLikeAnAsset(t *testing.T) {
	site := func(links ...string) Routes {
		return Routes{
			"/robots.txt": Status(404), "/sitemap.xml": Status(404), "/": Links(links...), "/old": Redirect("/wiki/Node.js"),
			"/wiki/Node.js": titled("", "Node"), "/wiki/Vue.js": titled("", "Vue"),
		}
	}
	scenario(t, "one HEAD decides for a folder and an extension, also across an interruption", func(w *world) {
		requests := w.serveAssets(site("/wiki/Node.js", "/wiki/Vue.js", "/img/2024/a.png", "/img/2025/b.png", "/wiki/c.png"))
		w.interruptAt(1)
		w.wantOutcomes(w.crawl(), "/ ok", "/wiki/Node.js ok", "/wiki/Vue.js ok")
		equal(w.T, "requests", slices.Compact(slices.Sorted(slices.Values(requests()))),
			[]string{"GET /wiki/Node.js", "GET /wiki/Vue.js", "HEAD /img/2024/a.png", "HEAD /wiki/Node.js", "HEAD /wiki/c.png"})
	})
	scenario(t, "a redirect leads to one", func(w *world) {
		w.serveAssets(site("/old"))
		w.wantOutcomes(w.crawl(), "/ ok", "/old redirect", "/wiki/Node.js ok")
		equal(w.T, "requests for the redirect", len(w.Requests("/old")), 1)
	})
	scenario(t, "a sitemap, a list or the start URL names one", func(w *world) {
		routes := site()
		routes["/sitemap.xml"] = Sitemap(origin + "/wiki/Vue.js")
		requests := w.serveAssets(routes)
		w.start = origin + "/wiki/Node.js"
		w.wantOutcomes(w.crawl(), "/wiki/Node.js ok", "/wiki/Vue.js ok")
		equal(w.T, "requests", requests(), []string{"GET /wiki/Node.js", "GET /wiki/Vue.js"})
		w.options.URLs = []string{"/wiki/Vue.js"}
		w.wantOutcomes(w.crawl(), "/wiki/Vue.js ok")
	})
	scenario(t, "robots.txt is obeyed", func(w *world) {
		routes := site("/wiki/Node.js")
		routes["/robots.txt"] = Text("User-agent: *\nDisallow: /wiki/")
		requests := w.serveAssets(routes)
		w.crawl()
		equal(w.T, "requests", requests(), nil)
	})
	scenario(t, "folders without number cost a bounded number", func(w *world) {
		requests := w.serveAssets(site(numbered("/album-%d/x.png", 300)...))
		w.wantOutcomes(w.crawl(), "/ ok")
		equal(w.T, "requests", len(requests()), 50)
	})
}

func TestATrapTakesGrowth(t *testing.T) {
	for _, path := range []string{"/en/compare/en/a/en/b/en", "/shoes?size=1&size=2&size=3&size=4&size=5&size=6&size=7"} {
		scenario(t, path, func(w *world) {
			w.wantOutcomes(w.serve(Routes{"/": titled("", "Home", path), path: HTML("")}).crawl(), "/ ok", path+" ok")
		})
	}
	scenario(t, "which may come in leaps", func(w *world) {
		crawl := w.serve(Routes{"/": Links("/x/x/x/x/"), "/x/x/x/x/": Links("x/x/x/x/")}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/x/x/x/x/ ok", "/x/x/x/x/x/x/x/x/ skipped trap")
	})
}

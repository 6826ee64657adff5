package sitewalk_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// refusingHead answers HEAD with a status, and leaves GET to a handler.
func refusingHead(status int, get http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			w.WriteHeader(status)
		} else {
			get(w, r)
		}
	}
}

func TestAProbeThatShowsNothingSettlesNothing(t *testing.T) {
	site := func(links ...string) Routes {
		return Routes{"/robots.txt": Status(404), "/sitemap.xml": Status(404), "/": Links(links...), "/wiki/Vue.js": titled("", "Vue")}
	}
	for _, status := range []int{403, 405, 429, 500, 501, 503} {
		scenario(t, fmt.Sprint("HEAD gets ", status, " and GET the page"), func(w *world) {
			routes := site("/wiki/Node.js", "/img/a.png", "/img/b.png")
			routes["/wiki/Node.js"] = refusingHead(status, titled("", "Node"))
			requests := w.serveAssets(routes)
			w.wantOutcomes(w.crawl(), "/ ok", "/wiki/Node.js ok")
			images := slices.DeleteFunc(requests(), func(request string) bool { return !strings.HasSuffix(request, ".png") })
			equal(w.T, "requests for images", images, []string{"GET /img/a.png"})
		})
	}
	scenario(t, "the first is missing, and a later page links to another, also across an interruption", func(w *world) {
		routes := site("/wiki/Gone.js", "/a")
		routes["/wiki/Gone.js"], routes["/a"] = Status(404), Links("/wiki/Gone.js", "/wiki/Vue.js")
		requests := w.serveAssets(routes)
		w.interruptAt(1)
		w.wantOutcomes(w.crawl(), "/ ok", "/a ok", "/wiki/Gone.js broken http_4xx", "/wiki/Vue.js ok")
		equal(w.T, "probes of the missing page", strings.Count(strings.Join(requests(), "\n"), "HEAD /wiki/Gone.js"), 1)
	})
	scenario(t, "HEAD gets 404, and the page that links to it is in its folder", func(w *world) {
		routes := site("/wiki/Home")
		routes["/wiki/Home"] = Links("/wiki/Node.js")
		routes["/wiki/Node.js"] = refusingHead(404, titled("", "Node"))
		w.serveAssets(routes)
		w.wantOutcomes(w.crawl(), "/ ok", "/wiki/Home ok", "/wiki/Node.js ok")
	})
	scenario(t, "a URL that is refused has a record", func(w *world) {
		routes := site("/wiki/Node.js")
		routes["/wiki/Node.js"] = Status(500)
		w.serveAssets(routes)
		w.wantOutcomes(w.crawl(), "/ ok", "/wiki/Node.js broken http_5xx")
	})
	scenario(t, "a folder of missing files costs a bounded number", func(w *world) {
		routes := site(numbered("/img/%d.png", 100)...)
		for _, file := range numbered("/img/%d.png", 100) {
			routes[file] = Status(404)
		}
		requests := w.serveAssets(routes)
		w.wantOutcomes(w.crawl(), "/ ok")
		equal(w.T, "requests", len(requests()), 8)
	})
	for _, status := range []int{429, 500, 503} {
		scenario(t, fmt.Sprint("so does a server that answers every file with ", status, ", and its pages are read"), func(w *world) {
			routes := site(append(numbered("/album-%d/x.png", 40), "/a")...)
			routes["/a"], routes["/b"] = Links("/b"), HTML("")
			for _, file := range numbered("/album-%d/x.png", 40) {
				routes[file] = Status(status)
			}
			requests := w.serveAssets(routes)
			equal(w.T, "pages", w.where(w.crawl(), isIndexable), []string{"/", "/a", "/b"})
			equal(w.T, "few are asked for", slices.Contains(requests(), "HEAD /album-5/x.png"), false)
		})
	}
}

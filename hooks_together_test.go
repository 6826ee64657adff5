package sitewalk_test

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestChangedMissesNoEdit(t *testing.T) {
	changed := func(w *world) (paths []string) {
		for page, err := range w.crawler().Pages(w.Context(), origin) {
			w.must(err)
			if page.Changed {
				paths = append(paths, short(page.Page.URL))
			}
		}
		return paths
	}
	scenario(t, "that a crawl without a hook read first", func(w *world) {
		routes := fourPages()
		w.serve(routes).crawl()
		equal(w.T, "at first", changed(w), []string{"/", "/a", "/b", "/c"})
		routes["/b"] = HTML("Edited")
		w.crawl()
		equal(w.T, "after the edit", changed(w), []string{"/b"})
	})
	scenario(t, "that undoes one which an abandoned crawl delivered", func(w *world) {
		routes := fourPages()
		changed(w.serve(routes))
		routes["/b"] = HTML("Edited")
		w.receive(atPage("/c", func(context.Context) error { return sitewalk.ErrHalt }))
		_, err := w.try()
		wantError(w.T, err, "halted")
		routes["/b"] = HTML("B")
		w.wiring = sitewalk.Wiring{}
		w.readWith(readVerbatim, 0, "text/plain") // So it is not resumed.
		equal(w.T, "reported", slices.Contains(changed(w), "/b"), true)
	})
	scenario(t, "that a new reader makes", func(w *world) {
		w.serve(Routes{"/": Links("/a.txt"), "/a.txt": Text("Words")}).readWith(readVerbatim, 0, "text/plain")
		changed(w)
		w.readWith(func(context.Context, string, []byte) (sitewalk.Document, error) {
			return sitewalk.Document{Text: "Better words"}, nil
		}, 1, "text/plain")
		equal(w.T, "pages", changed(w), []string{"/a.txt"})
	})
}

func TestCancelBetweenPulls(t *testing.T) {
	scenario(t, "returns", func(w *world) {
		next, stop := iter.Pull2(w.serve(fourPages()).crawler().Pages(w.Context(), origin))
		_, err, _ := next()
		w.must(err)
		crawl, err := sitewalk.Cancel(w.Context(), w.store, siteKey)
		w.must(err)
		equal(w.T, "state", crawl.State, storage.CrawlRunning)
		stop()
		w.wantIncomplete(w.newestCrawl(), storage.ReasonCancelled)
	})
}

func TestASteeredCrawlWhoseSessionEnds(t *testing.T) {
	scenario(t, "delivers no form that lies two redirects away", func(w *world) {
		site := newMembers(4, 2)
		routes := site.routes("/m/first", "/m/second", "/moved")
		routes["/moved"], routes["/door"] = Redirect("/m/third"), HTML(loginForm)
		site.turnAway = Status(http.StatusFound, "Location: /door")
		w.fillJar("sid=" + firstSession)
		w.options.MaxPerHost = 1
		w.wiring.Follow = func(sitewalk.Candidate) sitewalk.Decision { return sitewalk.Decision{} }
		got := w.serve(routes).receive(nil)
		w.wantSignedOut(w.crawl())
		equal(w.T, "pages", got.paths(), []string{"/", "/m/first", "/m/second"})
	})
	scenario(t, "requests no login page that it skips", func(w *world) {
		w.fillJar("sid=" + firstSession)
		w.options.MaxPerHost = 1
		w.wiring.Follow = func(c sitewalk.Candidate) sitewalk.Decision {
			return sitewalk.Decision{Skip: !strings.Contains(c.URL, "/m/")}
		}
		w.wantSignedOut(w.serve(newMembers(6, 3).routes()).crawl())
		equal(w.T, "requests", len(w.Requests("/login")), 0)
	})
}

// withImages has a members' homepage show some of their images, of which the first is missing.
func withImages(site *members, images int) Routes {
	routes, home := site.routes(), `<a href="/m/a">A</a> <a href="/m/b">B</a> <a href="/m/c">C</a>`
	for i := range images {
		path := fmt.Sprint("/m/", i, ".png")
		home += `<img src="` + path + `">`
		routes[path] = Slow(500*ms, site.serveImage)
	}
	routes["/"], routes["/m/0.png"] = HTML(home), http.NotFound
	return routes
}

func (m *members) serveImage(w http.ResponseWriter, r *http.Request) {
	answer := httptest.NewRecorder()
	m.serve(answer, r)
	maps.Copy(w.Header(), answer.Header())
	if strings.Contains(answer.Body.String(), r.URL.Path) {
		w.Header().Set("Content-Type", "image/png")
	}
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

func TestCheckWithAJar(t *testing.T) {
	check := func(w *world, id int64) storage.CheckSummary {
		w.options.Check = []storage.Check{storage.CheckAssets}
		crawl, err := w.crawler().Check(w.Context(), siteKey, id)
		w.must(err)
		w.wantIncomplete(crawl)
		return crawl.Checks[0]
	}
	for _, rotates := range []bool{false, true} {
		scenario(t, fmt.Sprint("finds only what is missing, rotating ", rotates), func(w *world) {
			site := newMembers(0, -1)
			site.rotates = rotates
			w.fillJar("sid=" + firstSession)
			summary := check(w, w.serve(withImages(site, 20)).crawl().ID)
			equal(w.T, "alive and dead", []int{summary.Alive, summary.Dead}, []int{19, 1})
		})
	}
	for name, turnAway := range map[string]http.HandlerFunc{
		"401": Status(http.StatusUnauthorized), "404": http.NotFound, "a form": HTML(loginForm),
		"a redirect": Status(http.StatusFound, "Location: /door"),
	} {
		scenario(t, "blames no asset for "+name+" once the session has ended", func(w *world) {
			site := newMembers(0, 3)
			site.turnAway = turnAway
			routes := withImages(site, 5)
			routes["/door"] = HTML(loginForm)
			w.fillJar("sid=" + firstSession)
			equal(w.T, "unknown", check(w, w.serve(routes).crawl().ID).Unknown, 5)
		})
	}
}

package sitewalk_test

import (
	"net/http"
	"testing"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// withCookies returns the URLs that were requested with a cookie.
func (w *world) withCookies() (urls []string) {
	requested := w.requested()
	for i, request := range w.Log() {
		if request.Header.Get("Cookie") != "" {
			urls = append(urls, requested[i])
		}
	}
	return urls
}

// gatedSite has a start page that sets a cookie, and 20 pages and a sitemap that answer otherwise without it.
func gatedSite(otherwise http.HandlerFunc) Routes {
	routes := Routes{
		"/": setting("s=1", Links(Paths(20)...)), "/robots.txt": Status(404), "/elsewhere": HTML("Come in by the front door"),
		"/sitemap.xml": needing("s", Sitemap(origin+"/orphan"), otherwise),
	}
	for _, path := range append(Paths(20), "/orphan") {
		routes[path] = needing("s", HTML("About "+path), otherwise)
	}
	return routes
}

func setting(cookie string, page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", cookie)
		page(w, r)
	}
}

func TestCookiesAreSentOnlyWhereTheyAreNeeded(t *testing.T) {
	scenario(t, "to no page of an open site, each of which is requested once", func(w *world) {
		w.options.MaxInFlight = 1
		w.serve(Routes{
			"/": Status(302, "Location: /home", "Set-Cookie: a=1"), "/home": setting("b=1", Links("/a", "/b", "/old", "/gone")),
			"/a": HTML("A"), "/b": HTML("B"), "/old": Redirect("/b"),
		}).crawl()
		equal(w.T, "with cookies", w.withCookies(), nil)
		w.wantRequests("/robots.txt", "/", "/home", "/a", "/b", "/old", "/gone", "/sitemap.xml")
	})
	for name, otherwise := range map[string]http.HandlerFunc{
		"401": Status(401), "403": Status(403), "a bounce": Redirect("/"), "a detour": Status(302, "Location: /elsewhere"),
	} {
		scenario(t, "to the one page, and the sitemap, that answer with "+name, func(w *world) {
			w.options.MaxInFlight = 1
			routes := gatedSite(otherwise)
			routes["/"] = setting("s=1", Links("/a", "/p1", "/b"))
			routes["/a"], routes["/b"], routes["/orphan"] = HTML("A"), HTML("B"), HTML("C")
			crawl := w.serve(routes).crawl()
			w.wantOutcomes(crawl, "/ ok", "/a ok", "/p1 ok", "/b ok", "/orphan ok")
			equal(w.T, "with cookies", w.withCookies(), []string{"/p1", "/sitemap.xml"})
			equal(w.T, "it had a session", w.page(crawl, "/p1").WithSession, true)
		})
	}
	scenario(t, "and a page that refuses them too is broken", func(w *world) {
		crawl := w.serve(Routes{
			"/": setting("s=1", Links("/staff", "/gone")), "/staff": Status(403), "/gone": needing("s", Status(404), Redirect("/")),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/staff broken http_4xx", "/gone broken http_4xx")
	})
	scenario(t, "including those of the start URL's redirects", func(w *world) {
		crawl := w.serve(Routes{
			"/": Status(302, "Location: /home", "Set-Cookie: a=1"), "/home": setting("b=1", Links("/p")),
			"/p": needing("a", needing("b", HTML(""), Status(403)), Status(403)),
		}).crawl()
		w.wantOutcomes(crawl, "/ redirect", "/home ok", "/p ok")
	})
	scenario(t, "and to a start page that needs that of its redirect", func(w *world) {
		crawl := w.serve(Routes{
			"/": Status(302, "Location: /home", "Set-Cookie: a=1"), "/home": needing("a", HTML(""), Redirect("/sorry")), "/sorry": HTML(""),
		}).crawl()
		w.wantOutcomes(crawl, "/ redirect", "/home ok")
	})
	scenario(t, "while the user's own go everywhere", func(w *world) {
		w.sendSecret("Cookie", "mine=1")
		w.serve(Routes{"/": setting("s=1", Links("/a")), "/a": HTML("")}).crawl()
		equal(w.T, "the header", w.Requests("/a")[0].Header.Get("Cookie"), "mine=1")
	})
}

func TestAGatedSiteIsReadWholeAtLittleCost(t *testing.T) {
	for name, otherwise := range map[string]http.HandlerFunc{
		"403": Status(403), "a bounce": Redirect("/"), "a detour": Status(302, "Location: /elsewhere"),
		"a permanent redirect": Redirect("/elsewhere"), "a notice": HTML("Please turn on cookies"),
		"a gate": Status(302, "Location: /", "Set-Cookie: s=1"),
	} {
		scenario(t, "behind "+name, func(w *world) {
			want := w.serve(gatedSite(otherwise)).undisturbed()
			w.interruptAt(6)
			equal(w.T, "pages after resuming", w.lasting(w.crawl()), want)
			w.Reset()
			equal(w.T, "pages", w.crawl().Counts.OK, 22)
			if requests := len(w.Log()); requests > 24+10 { // A few ask twice, and a few check its 304s.
				w.Errorf("24 URLs took %d requests", requests)
			}
		})
	}
}

package sitewalk_test

import (
	"net/http"
	"testing"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func sitemapsOf(crawl *archive.Crawl) (paths []string) {
	for _, file := range crawl.Sitemaps {
		paths = append(paths, short(file.URL))
	}
	return paths
}

func TestASiteInAFolder(t *testing.T) {
	listing := Sitemap(origin + "/proj/orphan")
	for _, start := range []string{"/proj", "/proj/", "/proj/index.html", "/proj/en/v2/intro"} {
		scenario(t, "has its sitemap found from "+start, func(w *world) {
			w.start = origin + start
			crawl := w.serve(Routes{
				"/proj": Redirect("/proj/"), "/proj/": HTML(""), "/proj/index.html": HTML(""), "/proj/en/v2/intro": HTML(""),
				"/proj/sitemap.xml": listing, "/proj/orphan": HTML(""),
			}).crawl()
			equal(w.T, "sitemaps", sitemapsOf(crawl), []string{"/sitemap.xml", "/proj/sitemap.xml"})
			equal(w.T, "listed", w.page(crawl, "/proj/orphan").Graph.InSitemap, true)
		})
	}
	for name, answer := range map[string]http.HandlerFunc{
		"missing": Status(404), "forbidden": Status(403), "an error": Status(500), "a page": HTML("<p>Sorry"),
		"a redirect": Redirect("/sitemap.xml"), "a copy": listing,
	} {
		scenario(t, "leaves no trace of a guess that is "+name, func(w *world) {
			w.start = origin + "/proj/"
			crawl := w.serve(Routes{"/proj/": HTML(""), "/proj/orphan": HTML(""), "/sitemap.xml": listing, "/proj/sitemap.xml": answer}).crawl()
			equal(w.T, "sitemaps", sitemapsOf(crawl), []string{"/sitemap.xml"})
			w.wantIncomplete(crawl)
		})
	}
	scenario(t, "needs no guess if robots.txt names its sitemap", func(w *world) {
		w.start = origin + "/proj/"
		w.serve(Routes{"/robots.txt": Text("Sitemap: " + origin + "/proj/map.xml"), "/proj/map.xml": listing, "*": HTML("")}).crawl()
		w.wantRequests("/robots.txt", "/proj/", "/proj/map.xml", "/proj/orphan")
	})
	scenario(t, "is incomplete while the sitemap that it had fails", func(w *world) {
		w.start = origin + "/proj/"
		w.serve(Routes{"/proj/": HTML(""), "/proj/orphan": HTML(""), "/proj/sitemap.xml": InTurn(listing, Status(500))}).crawl()
		w.wantIncomplete(w.crawl(), storage.ReasonSitemapUnreadable)
	})
}

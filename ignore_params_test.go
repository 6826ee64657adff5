package sitewalk_test

import (
	"errors"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestIgnoreParams(t *testing.T) {
	scenario(t, "drops them wherever the site names a URL", func(w *world) {
		w.options.IgnoreParams = []string{"sort", "f[*"}
		w.start = origin + "/?sort=up"
		crawl := w.serve(Routes{
			"/":       titled("", "Home", "/a?sort=up&id=1&f%5Bsize%5D=9", "/go", "/b?sorted=1", "https://other.test/?sort=up"),
			"/a?id=1": titled(`<link rel=canonical href="/a?id=1&amp;sort=down">`, "A"),
			"/go":     Redirect("/c?sort=up"), "/b?sorted=1": HTML(""), "/c": HTML(""), "/d": HTML(""),
			"/sitemap.xml": Sitemap(origin + "/d?sort=up"),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/a?id=1 ok", "/go redirect", "/b?sorted=1 ok", "/c ok", "/d ok")
		page := w.page(crawl, "/a?id=1")
		equal(w.T, "indexable, linked and listed",
			[]bool{page.Indexable, page.Graph.Inbound == 1, w.page(crawl, "/d").Graph.InSitemap}, []bool{true, true, true})
		links, err := crawl.Links(w.Context(), w.page(crawl, "/"))
		w.must(err)
		equal(w.T, "another site's URL", links[3].URL, "https://other.test/?sort=up")
	})
	scenario(t, "a page that insists on one is still read", func(w *world) {
		w.options.IgnoreParams = []string{"lang"}
		crawl := w.serve(Routes{"/": Links("/a"), "/a": Redirect("/a?lang=en"), "/a?lang=en": HTML("")}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/a ok")
	})
	for name, want := range map[string]string{"": "it is empty", "sort=up": "one name alone", "a,b": "one name alone", "*_id": "come last"} {
		_, err := sitewalk.Options{IgnoreParams: []string{name}}.Resolve()
		wantError(t, err, want)
		equal(t, "it is an ErrInvalid", errors.Is(err, sitewalk.ErrInvalid), true)
	}
}

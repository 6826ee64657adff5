package sitewalk_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestAnActionThatACrawlStoredIsNotRequestedAgain(t *testing.T) {
	const action = "/page?action=edit"
	scenario(t, "by the sample that checks a site's 304s", func(w *world) {
		w.serve(Routes{"/": HTML(""), "/shop/logout": HTML(""), "/sitemap.xml": InTurn(Sitemap(origin+"/shop/logout"), Sitemap())})
		w.wantOutcomes(w.crawl(), "/ ok", "/shop/logout ok")
		w.Reset()
		w.crawl()
		equal(w.T, "requests", w.Requests("/shop/logout"), nil)
	})
	scenario(t, "by a fetcher", func(w *world) {
		fetcher, err := w.serve(Routes{"*": HTML("")}).crawler().Fetcher(w.Context(), "example.test", origin+action)
		w.must(err)
		defer fetcher.Close()
		pages, err := fetcher.Fetch(w.Context())
		w.must(err)
		probed, err := fetcher.Probe(w.Context(), "Googlebot")
		w.must(err)
		equal(w.T, "reasons", []storage.Reason{pages[0].Reason, probed.Reason}, []storage.Reason{storage.ReasonAction, storage.ReasonAction})
		equal(w.T, "requests", w.Requests(action), nil)
	})
	scenario(t, "unless the user lists it", func(w *world) {
		w.options = sitewalk.Options{URLs: []string{action}}
		w.wantOutcomes(w.serve(Routes{"*": HTML("")}).crawl(), action+" ok")
	})
}

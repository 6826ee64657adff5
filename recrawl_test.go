package sitewalk_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/sitewalk-go/sitewalk/internal/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func TestRecrawl(t *testing.T) {
	conditional := func(w *world) (urls []string) {
		for _, request := range w.Log() {
			if request.Header.Get("If-None-Match")+request.Header.Get("If-Modified-Since") != "" {
				urls = append(urls, short(request.URL))
			}
		}
		return urls
	}
	scenario(t, "an unchanged site is reused whole, and outlives the first crawl", func(w *world) {
		first := w.serve(untidy(40)).crawl()
		want, second := w.lasting(first), w.crawl()
		equal(w.T, "pages reused", second.Counts.NotModified, first.Counts.OK)
		w.must(archive.New(w.store).DeleteCrawl(w.Context(), siteKey, first.ID))
		equal(w.T, "pages", w.lasting(second), want)
		html, err := second.HTML(w.Context(), w.page(second, "/unlinked"))
		w.must(err)
		equal(w.T, "HTML", string(html), "twins")
	})
	scenario(t, "both validators are sent, and a change is seen", func(w *world) {
		const date = "Mon, 03 Mar 1997 09:00:00 GMT"
		w.serve(Routes{
			"/": InTurn(Links("/dated", "/plain"), Links("/dated", "/plain", "/new")), "/new": HTML(""), "/plain": Respond(200, "<p>"),
			"/dated": InTurn(Respond(200, "<title>Dated</title>", "Last-Modified: "+date), Status(304)),
		}).crawl()
		crawl := w.crawl()
		equal(w.T, "conditional requests", conditional(w), []string{"/", "/dated"})
		equal(w.T, "If-Modified-Since", w.Requests("/dated")[1].Header.Get("If-Modified-Since"), date)
		equal(w.T, "pages, and reused", []int{crawl.Counts.OK, crawl.Counts.NotModified}, []int{4, 1})
		equal(w.T, "title", w.page(crawl, "/dated").Title, "Dated")
	})
	scenario(t, "Apache's tag for a compressed page is also sent as Apache compares it", func(w *world) {
		w.serve(Routes{"/": Respond(200, "<p>", `Etag: "13b-658-gzip"`)}).crawl()
		w.crawl()
		equal(w.T, "If-None-Match", w.Requests("/")[1].Header.Get("If-None-Match"), `"13b-658-gzip", "13b-658"`)
	})
	scenario(t, "an unchanged page can expire", func(w *world) {
		w.serve(Routes{"/": HTML(`<meta name=robots content="unavailable_after: 2000-01-02T00:00:00Z">`)})
		equal(w.T, "indexable at first", w.page(w.crawl(), "/").Indexable, true)
		time.Sleep(48 * time.Hour)
		page := w.page(w.crawl(), "/")
		equal(w.T, "reused, and why it is not indexable", fmt.Sprint(page.NotModified, page.NotIndexable), "trueexpired")
	})
	scenario(t, "a noindex header that comes or goes is seen behind a 304", func(w *world) {
		plain, hidden := HTML("x"), HTML("x", "X-Robots-Tag: noindex")
		w.serve(Routes{"/": InTurn(plain, hidden, hidden, plain)})
		for i, want := range []bool{true, false, true} {
			equal(w.T, fmt.Sprint("indexable in crawl ", i+1), w.page(w.crawl(), "/").Indexable, want)
		}
	})
	scenario(t, "as is a canonical header that goes, and any other that changes", func(w *world) {
		w.serve(Routes{"/": InTurn(HTML("x", "Link: <//other.test/>; rel=canonical"), HTML("x"), HTML("x"), HTML("x", "Cache-Control: no-store"))}).crawl()
		equal(w.T, "canonical", w.page(w.crawl(), "/").Canonical, "")
		page := w.page(w.crawl(), "/")
		equal(w.T, "a reused page's new header", fmt.Sprint(page.NotModified, page.Header.Get("Cache-Control")), "trueno-store")
	})
	scenario(t, "a record made by another revision of the reader is not reused", func(w *world) {
		sound := w.store
		w.store = faulty{sound, func(ctx context.Context, batch storage.Batch) error {
			for i := range batch.Pages {
				batch.Pages[i].Reading--
			}
			return sound.Commit(ctx, batch)
		}}
		w.serve(Tree(5, 2)).crawl()
		w.crawl()
		equal(w.T, "conditional requests", conditional(w), nil)
	})
	scenario(t, "nothing is reused under other options, or once its HTML is dropped", func(w *world) {
		w.serve(Tree(5, 2)).crawl()
		w.must(archive.New(w.store).DropHTML(w.Context(), siteKey, 1))
		w.crawl()
		w.options.MaxTextBytes = 5
		w.crawl()
		equal(w.T, "conditional requests", conditional(w), nil)
	})
}

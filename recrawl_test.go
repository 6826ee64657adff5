package sitewalk_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// conditional lists the URLs that were requested with conditions.
func conditional(w *world) (urls []string) {
	for _, request := range w.Log() {
		if request.Header.Get("If-None-Match")+request.Header.Get("If-Modified-Since") != "" {
			urls = append(urls, short(request.URL))
		}
	}
	return urls
}

// twins is a site with one page at /a and at /b. A recrawl takes one of the two for its sample.
func twins(page http.HandlerFunc) Routes {
	return Routes{"/": Links("/a", "/b"), "/a": page, "/b": page}
}

// recrawlTwins returns the record of the twin that was asked for with conditions, and that request.
func recrawlTwins(w *world) (storage.Page, Request) {
	w.Helper()
	w.Reset()
	crawl, asked := w.crawl(), conditional(w)
	if len(asked) != 1 {
		w.Fatalf("conditional requests for %v, want one", asked)
	}
	return w.page(crawl, asked[0]), w.Requests(asked[0])[0]
}

func TestRecrawl(t *testing.T) {
	scenario(t, "an unchanged site is reused but for a sample, and outlives the first crawl", func(w *world) {
		first := w.serve(untidy(40)).crawl()
		want, requests := w.lasting(first), w.requested()
		w.Reset()
		second := w.crawl()
		equal(w.T, "pages reused", second.Counts.NotModified, first.Counts.OK-4)
		w.wantRequests(requests...)
		w.must(archive.New(w.store).DeleteCrawl(w.Context(), siteKey, first.ID))
		equal(w.T, "pages", w.lasting(second), want)
		html, err := second.HTML(w.Context(), w.page(second, "/unlinked"))
		w.must(err)
		equal(w.T, "HTML", string(html), "twins")
	})
	scenario(t, "a date is a validator too", func(w *world) {
		const date = "Mon, 03 Mar 1997 09:00:00 GMT"
		w.serve(twins(validated("Last-Modified: "+date, Respond(200, "<title>Dated</title>")))).crawl()
		page, request := recrawlTwins(w)
		equal(w.T, "If-Modified-Since", request.Header.Get("If-Modified-Since"), date)
		equal(w.T, "reused, and its title", fmt.Sprint(page.NotModified, page.Title), "trueDated")
	})
	scenario(t, "Apache's tag for a compressed page is also sent as Apache compares it", func(w *world) {
		w.serve(twins(Respond(200, "<p>", `Etag: "13b-658-gzip"`))).crawl()
		_, request := recrawlTwins(w)
		equal(w.T, "If-None-Match", request.Header.Get("If-None-Match"), `"13b-658-gzip", "13b-658"`)
	})
	scenario(t, "an unchanged page can expire", func(w *world) {
		w.serve(twins(HTML(`<meta name=robots content="unavailable_after: 2000-01-02T00:00:00Z">`)))
		equal(w.T, "indexable at first", w.page(w.crawl(), "/a").Indexable, true)
		time.Sleep(48 * time.Hour)
		page, _ := recrawlTwins(w)
		equal(w.T, "reused, and why it is not indexable", fmt.Sprint(page.NotModified, page.NotIndexable), "trueexpired")
	})
	scenario(t, "a noindex or canonical header that comes or goes is seen behind a 304", func(w *world) {
		var headers []string
		w.serve(twins(func(rw http.ResponseWriter, r *http.Request) { HTML("x", headers...)(rw, r) }))
		for _, headers = range [][]string{nil, {"X-Robots-Tag: noindex"}, nil, {"Link: <//other.test/>; rel=canonical"}, nil} {
			crawl := w.crawl()
			indexable := []bool{w.page(crawl, "/a").Indexable, w.page(crawl, "/b").Indexable}
			equal(w.T, fmt.Sprint("indexable with ", headers), indexable, []bool{headers == nil, headers == nil})
			equal(w.T, "distrusted", crawl.Distrusted, nil)
		}
		headers = []string{"Cache-Control: no-store"}
		page, _ := recrawlTwins(w)
		equal(w.T, "a reused page's new header", fmt.Sprint(page.NotModified, page.Header.Get("Cache-Control")), "trueno-store")
	})
	scenario(t, "Refetch sends no conditions, and keeps the site's history", func(w *world) {
		first := w.serve(Tree(30, 3)).crawl()
		w.options.Refetch = true
		equal(w.T, "fingerprint", w.crawl().Fingerprint, first.Fingerprint)
		equal(w.T, "conditional requests", conditional(w), nil)
		w.options.Refetch = false
		equal(w.T, "pages reused afterwards", w.crawl().Counts.NotModified, 27)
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

func TestWholeTextAfterTheFormerLimit(t *testing.T) {
	const former = 32 << 10
	long := strings.TrimSpace(prose(1, 9000))
	routes := Tree(8, 2)
	routes["/"] = HTML(long+`<a href=`+Paths(1)[0]+`></a>`, `Etag: "long"`)
	wantWhole := func(w *world, crawl *archive.Crawl) {
		text, err := crawl.Text(w.Context(), w.page(crawl, "/"))
		w.must(err)
		equal(w.T, "bytes of text", len(text), len(long))
	}
	scenario(t, "the history goes on, and no 304 brings cut text", func(w *world) {
		w.options.MaxTextBytes = former
		cut := w.serve(routes).crawl()
		w.options.MaxTextBytes = 0
		whole := w.crawl()
		wantWhole(w, whole)
		equal(w.T, "conditional requests", conditional(w), nil)
		equal(w.T, "fingerprint and reference", []any{whole.Fingerprint, whole.Assessment.Reference}, []any{cut.Fingerprint, cut.ID})
		pruned, err := archive.New(w.store).Prune(w.Context(), siteKey, archive.Policy{KeepCrawls: 1})
		w.must(err)
		equal(w.T, "pruned", pruned.Deleted, []int64{cut.ID})
	})
	scenario(t, "an interrupted crawl is replaced, so that none has two limits", func(w *world) {
		w.options.MaxTextBytes = former
		w.serve(routes).interruptAt(2)
		w.options.MaxTextBytes = 0
		whole := w.crawl()
		equal(w.T, "ID", whole.ID, 2)
		wantWhole(w, whole)
	})
	const lifted = "84532cded91db53a507be6e0"
	crawlAsLifted := func(w *world) {
		sound := w.store
		w.store = faulty{sound, func(ctx context.Context, batch storage.Batch) error {
			if batch.Crawl != nil {
				stored := *batch.Crawl
				stored.Fingerprint = lifted
				batch.Crawl = &stored
			}
			return sound.Commit(ctx, batch)
		}}
		w.serve(routes).crawl()
		w.store = sound
	}
	scenario(t, "a site that had lifted the limit keeps its history too", func(w *world) {
		crawlAsLifted(w)
		again := w.crawl()
		equal(w.T, "fingerprints", []string{again.Fingerprint, again.FullFingerprint}, []string{lifted, ""})
	})
	scenario(t, "an old trial without the limit does not end a newer history", func(w *world) {
		crawlAsLifted(w)
		w.options.MaxTextBytes = former
		usual := w.crawl()
		w.options.MaxTextBytes = 0
		equal(w.T, "reference", w.crawl().Assessment.Reference, usual.ID)
	})
}

package sitewalk_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// callbacksByURL each wire a call into one kind of callback, with the URL that it is about.
var callbacksByURL = map[string]func(wiring *sitewalk.Wiring, call func(ctx context.Context, url string)){
	"OnPage": func(wiring *sitewalk.Wiring, call func(context.Context, string)) {
		wiring.OnPage = func(ctx context.Context, page *sitewalk.PageContent) error {
			call(ctx, page.Page.URL)
			return nil
		}
	},
	"Progress": func(wiring *sitewalk.Wiring, call func(context.Context, string)) {
		wiring.Progress = func(progress sitewalk.Progress) {
			if progress.Page != nil {
				call(context.Background(), progress.Page.URL)
			}
		}
	},
	"Follow": func(wiring *sitewalk.Wiring, call func(context.Context, string)) {
		wiring.Follow = func(candidate sitewalk.Candidate) sitewalk.Decision {
			call(context.Background(), candidate.URL)
			return sitewalk.Decision{}
		}
	},
	"Requested": func(wiring *sitewalk.Wiring, call func(context.Context, string)) {
		wiring.Requested = func(request sitewalk.Request) { call(context.Background(), request.URL) }
	},
	"Authorize": func(wiring *sitewalk.Wiring, call func(context.Context, string)) {
		wiring.Authorize = func(ctx context.Context, _, url string) error {
			call(ctx, url)
			return nil
		}
	},
	"extractor": func(wiring *sitewalk.Wiring, call func(context.Context, string)) {
		extract := func(ctx context.Context, page *sitewalk.PageContent) (*int, error) {
			call(ctx, page.Page.URL)
			return new(1), nil
		}
		wiring.Extractors = []sitewalk.Extractor{sitewalk.NewExtractor("x", extract)}
	},
}

func chainOfPages() Routes {
	return Routes{"/": Links("/a"), "/a": Links("/b"), "/b": Links("/c"), "/c": HTML("End")}
}

func TestCancelFromCallback(t *testing.T) {
	for name, wire := range callbacksByURL {
		for _, ownContext := range []bool{false, true} {
			scenario(t, name, func(w *world) {
				wire(&w.wiring, func(ctx context.Context, url string) {
					if !ownContext {
						ctx = context.Background()
					}
					for i := 0; i < 2 && short(url) == "/a"; i++ {
						crawl, err := sitewalk.Cancel(ctx, w.store, siteKey)
						equal(w.T, "still running", err == nil && crawl.State == storage.CrawlRunning, true)
					}
				})
				w.wantIncomplete(w.serve(chainOfPages()).crawl(), storage.ReasonCancelled)
				equal(w.T, "requests past it", len(w.Requests("/c")), 0)
			})
		}
	}
	scenario(t, "a goroutine with the hook's context", func(w *world) {
		w.serve(chainOfPages()).receive(func(ctx context.Context, _ string) (err error) {
			var group sync.WaitGroup
			group.Go(func() { _, err = sitewalk.CancelCrawl(ctx, w.store, siteKey, 1) })
			group.Wait()
			return err
		})
		w.wantOutcomes(w.crawl(), "/ ok", "/a skipped cancelled")
	})
	scenario(t, "Progress in a check", func(w *world) {
		crawl := w.serve(Routes{"/": HTML(`<img src="/a.png">`)}).crawl()
		w.options.Check = []storage.Check{storage.CheckAssets}
		w.wiring.Progress = func(sitewalk.Progress) {
			_, err := sitewalk.CancelCrawl(context.Background(), w.store, siteKey, crawl.ID)
			w.must(err)
		}
		checked, err := w.crawler().Check(w.Context(), siteKey, crawl.ID)
		w.must(err)
		equal(w.T, "stopped", checked.Checks[0].Stopped, storage.ReasonCancelled)
	})
}

func TestCallbackCannotWaitForItsSite(t *testing.T) {
	for name, wire := range callbacksByURL {
		scenario(t, name, func(w *world) {
			first := w.serve(chainOfPages()).crawl()
			w.options.Check = []storage.Check{storage.CheckAssets}
			plain := w.crawler()
			var errs []error
			wire(&w.wiring, func(_ context.Context, url string) {
				if short(url) == "/c" {
					_, crawlErr := plain.Crawl(w.Context(), origin)
					_, checkErr := plain.Check(w.Context(), siteKey, first.ID)
					_, analysisErr := sitewalk.Reanalyze(w.Context(), w.store, siteKey, first.ID)
					errs = []error{crawlErr, checkErr, analysisErr, archive.New(w.store).DeleteSite(w.Context(), siteKey)}
				}
			})
			w.wantIncomplete(w.crawl())
			equal(w.T, "calls", len(errs), 4)
			for _, err := range errs {
				equal(w.T, "leased", errors.Is(err, storage.ErrLeased), true)
			}
		})
	}
}

func TestReadingFromProgressPointsToOnPage(t *testing.T) {
	scenario(t, "text", func(w *world) {
		var err error
		w.wiring.Progress = func(progress sitewalk.Progress) {
			if progress.Page != nil {
				_, err = w.newestCrawl().Text(w.Context(), *progress.Page)
			}
		}
		w.serve(Routes{"/": HTML("Words")}).crawl()
		equal(w.T, "explained", errors.Is(err, storage.ErrNotFound) && strings.Contains(err.Error(), "OnPage"), true)
	})
}

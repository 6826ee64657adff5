package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// inbox is what an OnPage has been given.
type inbox struct{ pages []*sitewalk.PageContent }

// receive sets an OnPage that keeps each page, and then returns what answer does, if there is one.
func (w *world) receive(answer func(ctx context.Context, path string) error) *inbox {
	got := &inbox{}
	w.wiring.OnPage = func(ctx context.Context, page *sitewalk.PageContent) error {
		got.pages = append(got.pages, page)
		if answer == nil {
			return nil
		}
		return answer(ctx, short(page.Page.URL))
	}
	return got
}

func (in *inbox) paths() (paths []string) {
	for _, page := range in.pages {
		paths = append(paths, short(page.Page.URL))
	}
	return paths
}

func atPage(path string, answer func(context.Context) error) func(context.Context, string) error {
	return func(ctx context.Context, at string) error {
		if at != path {
			return nil
		}
		return answer(ctx)
	}
}

func fourPages() Routes {
	return Routes{"/": Links("/a", "/b", "/c"), "/a": Slow(time.Second, HTML("A")), "/b": HTML("B"), "/c": HTML("C")}
}

func (w *world) newestCrawl() *archive.Crawl {
	w.Helper()
	crawls, err := w.store.Crawls(w.Context(), siteKey, 1<<40, 1)
	w.must(err)
	crawl, err := archive.New(w.store).Crawl(w.Context(), siteKey, crawls[0].ID)
	w.must(err)
	return crawl
}

// wantRest resumes the first crawl, which must not have to wait for the site.
func (w *world) wantRest(want ...string) {
	w.Helper()
	equal(w.T, "state", w.newestCrawl().State, storage.CrawlInterrupted)
	w.wiring.Progress = func(p sitewalk.Progress) { equal(w.T, "waiting", p.Phase == sitewalk.PhaseWaiting, false) }
	got := w.receive(nil)
	crawl := w.crawl()
	equal(w.T, "crawl", crawl.ID, 1)
	equal(w.T, "pages after resuming", got.paths(), want)
	w.wantIncomplete(crawl)
}

func TestOnPage(t *testing.T) {
	scenario(t, "gets each ok page once, in order", func(w *world) {
		w.serve(Routes{
			"/": Links("/slow", "/old", "/gone", "/new", "/older", "/last"), "/slow": Slow(time.Second, HTML("Slow")),
			"/old": Redirect("/new"), "/older": Redirect("/new"), "/new": HTML("New"), "/last": HTML("Last"),
		})
		got := w.receive(nil)
		w.wantIncomplete(w.crawl())
		equal(w.T, "pages", got.paths(), []string{"/", "/slow", "/new", "/last"})
	})
	scenario(t, "a slow hook holds back the fetching, and keeps the lease but not the host", func(w *world) {
		w.serve(Routes{"/": Links(Paths(600)...), "*": HTML("Page")})
		w.options.ReadFamilies = true
		w.receive(atPage(Paths(600)[1], func(context.Context) error {
			time.Sleep(time.Hour)
			if requests := len(w.Log()); requests > 210 {
				w.Errorf("%d requests were made ahead of the hook", requests)
			}
			equal(w.T, "leased", errors.Is(archive.New(w.store).DeleteSite(w.Context(), siteKey), storage.ErrLeased), true)
			other, err := sitewalk.New(w.store, sitewalk.Options{MaxPages: 1})
			w.must(err)
			_, err = other.With(sitewalk.Wiring{Transport: w.Transport()}).CrawlAs(w.Context(), "other", origin)
			return err
		}))
		equal(w.T, "pages", w.crawl().Counts.OK, 601)
	})
	for _, path := range []string{"/", "/a"} {
		scenario(t, "ErrStop keeps its page and no later one, and starts no checks", func(w *world) {
			w.serve(fourPages())
			w.options.Check = []storage.Check{storage.CheckAssets}
			got := w.receive(atPage(path, func(context.Context) error { return fmt.Errorf("enough: %w", sitewalk.ErrStop) }))
			crawl := w.crawl()
			w.wantIncomplete(crawl, storage.ReasonCancelled)
			equal(w.T, "last page", got.paths()[len(got.pages)-1], path)
			equal(w.T, "pages", crawl.Counts.OK, len(got.pages))
			equal(w.T, "checks", len(crawl.Checks), 0)
			equal(w.T, "standing", crawl.Assessment.Standing, storage.StandingPartial)
		})
	}
	for _, failure := range []error{sitewalk.ErrHalt, errors.New("the index is down")} {
		for i, path := range []string{"/", "/a", "/b", "/c"} {
			scenario(t, "an error interrupts, and its page comes again", func(w *world) {
				w.serve(fourPages()).receive(atPage(path, func(context.Context) error { return failure }))
				_, err := w.try()
				equal(w.T, "the hook's error", errors.Is(err, failure), true)
				w.wantRest([]string{"/", "/a", "/b", "/c"}[i:]...)
			})
		}
	}
	scenario(t, "a blocked hook ends with a cancellation, and the pages that waited are not stored", func(w *world) {
		w.serve(fourPages())
		var cancelling sync.WaitGroup
		defer cancelling.Wait()
		w.receive(atPage("/a", func(ctx context.Context) error {
			cancelling.Go(func() {
				_, err := sitewalk.Cancel(w.Context(), w.store, siteKey)
				equal(w.T, "error", err, nil)
			})
			<-ctx.Done()
			return ctx.Err()
		}))
		w.wantOutcomes(w.crawl(), "/ ok", "/a skipped cancelled", "/b skipped cancelled", "/c skipped cancelled")
	})
	scenario(t, "a blocked hook ends with the lease", func(w *world) {
		w.serve(fourPages()).receive(atPage("/a", func(ctx context.Context) error {
			later := time.Now().Add(time.Hour)
			w.must(w.store.Acquire(ctx, storage.Lease{Site: siteKey, Token: "another", Expires: later.Add(time.Minute)}, later))
			<-ctx.Done()
			return ctx.Err()
		}))
		_, err := w.try()
		wantError(w.T, err, "saving the crawl")
	})
	for _, hooked := range []bool{false, true} {
		scenario(t, "is not answered by another caller's crawl", func(w *world) {
			w.serve(fourPages())
			if hooked {
				w.receive(nil)
			}
			first := w.crawler()
			var running sync.WaitGroup
			defer running.Wait()
			running.Go(func() {
				_, err := first.Crawl(w.Context(), origin)
				equal(w.T, "error", err, nil)
			})
			time.Sleep(ms)
			got := w.receive(nil)
			equal(w.T, "crawl", w.crawl().ID, 2)
			equal(w.T, "pages", got.paths(), []string{"/", "/a", "/b", "/c"})
		})
	}
	scenario(t, "does not resume a crawl that had no hook", func(w *world) {
		ctx, cancel := context.WithTimeout(w.Context(), 900*ms)
		defer cancel()
		crawl, _ := w.serve(fourPages()).crawler().Crawl(ctx, origin)
		equal(w.T, "state", crawl.State, storage.CrawlInterrupted)
		got := w.receive(nil)
		w.crawl()
		equal(w.T, "pages", got.paths(), []string{"/", "/a", "/b", "/c"})
	})
}

func taggedArticle(i int) http.HandlerFunc {
	body := fmt.Sprintf(`<title>T%d</title><main><h1>Page %[1]d</h1><p>Some words and <a href="/">a link</a>.</p></main>`, i)
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Etag", `"1"`)
		http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader(body))
	}
}

func TestOnPageHasWholeContentToKeep(t *testing.T) {
	for _, keep := range []sitewalk.Retention{sitewalk.KeepHTML, sitewalk.KeepContent, sitewalk.KeepMinimal} {
		scenario(t, string(keep), func(w *world) {
			paths := Paths(30)
			routes := Routes{"/": Links(paths...)}
			for i, path := range paths {
				routes[path] = taggedArticle(i)
			}
			w.serve(routes)
			w.options.Keep = keep
			w.options.MaxTextBytes = 12
			for _, isFirst := range []bool{true, false} {
				got := w.receive(nil)
				crawl := w.crawl()
				equal(w.T, "304s", crawl.Counts.NotModified > 0, !isFirst && keep == sitewalk.KeepHTML)
				equal(w.T, "pages", got.paths()[1:], paths)
				for i, page := range got.pages[1:] {
					equal(w.T, "changed", page.Changed, isFirst)
					equal(w.T, "title", page.Page.Title, fmt.Sprint("T", i))
					equal(w.T, "Markdown", strings.TrimSpace(page.Markdown()), fmt.Sprintf("# Page %d\n\nSome words and [a link](%s/).", i, origin))
					equal(w.T, "anchor", page.Text[page.Links[0].Text.Start:page.Links[0].Text.End], "a link")
					equal(w.T, "blocks", len(page.Blocks()), 2)
					dom, err := page.DOM()
					w.must(err)
					equal(w.T, "title in the DOM", dom.FirstChild.FirstChild.FirstChild.FirstChild.Data, page.Page.Title)
				}
			}
		})
	}
}

func TestChanged(t *testing.T) {
	const page = `<title>Shop</title><script nonce="abc"></script><main><h1>Our shop</h1>
		<p>We mend bicycles of every kind, and we open at 9:00 on each day of the week. <a href="/?_=1">Home</a></p></main>
		<footer>Made at 12:00:01 for request 5f2a9c01d4e7 <img src="//1.cdn.test/logo.png"></footer>`
	for _, test := range []struct {
		from, to string
		want     bool
	}{
		{"abc", "xyz", false}, {"_=1", "_=2", false}, {"12:00:01", "12:07:30", false}, {"5f2a9c01d4e7", "77b0e3a1c9f2", false},
		{"1.cdn", "2.cdn", false}, {"logo.png", "sale.png", true},
		{"mend", "sell", true}, {"9:00", "10:00", true}, {">Shop", ">Store", true}, {`"/?`, `"/other?`, true},
	} {
		scenario(t, test.from, func(w *world) {
			routes := Routes{"/": HTML(page)}
			w.serve(routes).receive(nil)
			w.crawl()
			routes["/"] = HTML(strings.Replace(page, test.from, test.to, 1))
			got := w.receive(nil)
			w.crawl()
			equal(w.T, "changed", got.pages[0].Changed, test.want)
		})
	}
}

func TestPages(t *testing.T) {
	scenario(t, "break finishes the crawl, and the crawler's own hook runs too", func(w *world) {
		got := w.serve(fourPages()).receive(nil)
		for page, err := range w.crawler().Pages(w.Context(), origin) {
			w.must(err)
			if page.Text == "A" {
				break
			}
		}
		equal(w.T, "pages", got.paths(), []string{"/", "/a"})
		w.wantOutcomes(w.newestCrawl(), "/ ok", "/a ok", "/b skipped cancelled", "/c skipped cancelled")
	})
	scenario(t, "nothing follows a break, though the context has ended", func(w *world) {
		ctx, cancel := context.WithCancel(w.Context())
		defer cancel()
		var errs []error
		for _, err := range w.serve(fourPages()).crawler().Pages(ctx, origin) {
			errs = append(errs, err)
			cancel()
			break
		}
		equal(w.T, "errors", errs, []error{nil})
	})
	scenario(t, "an error comes last", func(w *world) {
		var errs []error
		for _, err := range w.serve(Routes{}).crawler().Pages(w.Context(), origin) {
			errs = append(errs, err)
		}
		equal(w.T, "failed to start", len(errs) == 1 && errors.Is(errs[0], sitewalk.ErrStartFailed), true)
	})
	for name, leave := range map[string]func(){"panic": func() { panic("oops") }, "Goexit": runtime.Goexit} {
		scenario(t, name+" in the body leaves the crawl to be resumed", func(w *world) {
			crawler := w.serve(fourPages()).crawler()
			cause := runAlone(func() {
				for page, err := range crawler.Pages(w.Context(), origin) {
					if err == nil && page.Text == "B" {
						leave()
					}
				}
			})
			equal(w.T, "panicked", cause == "oops", name == "panic")
			w.wantRest("/b", "/c")
		})
		scenario(t, name+" in Progress does too", func(w *world) {
			w.serve(fourPages())
			got := w.receive(nil)
			w.wiring.Progress = func(sitewalk.Progress) {
				if slices.Contains(got.paths(), "/b") {
					leave()
				}
			}
			runAlone(func() { _, _ = w.try() })
			w.wantRest("/c")
		})
	}
}

// runAlone runs work on a goroutine of its own, and returns what it panicked with.
func runAlone(work func()) (cause any) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { cause = recover() }()
		work()
	}()
	<-done
	return cause
}

package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const oneDay = 24 * time.Hour

var (
	onlyAssets  = []storage.Check{storage.CheckAssets}
	onlyOutside = []storage.Check{storage.CheckOutside}
	bothChecks  = []storage.Check{storage.CheckAssets, storage.CheckOutside}
	aPicture    = Respond(http.StatusOK, "\x89PNG\r\n\x1a\n", "Content-Type: image/png")
)

// pagesOn returns n URLs on a host.
func pagesOn(host string, n int) (urls []string) {
	for _, path := range Paths(n) {
		urls = append(urls, "https://"+host+path)
	}
	return urls
}

func imageTags(urls ...string) string {
	return `<img src="` + strings.Join(urls, `"><img src="`) + `">`
}

// linkOut serves a homepage with links, and checks them. Every other URL but robots.txt and the sitemap is served by other.
func (w *world) linkOut(other http.HandlerFunc, links []string, more Routes) {
	w.options.Check = onlyOutside
	routes := Routes{"example.test/": Links(links...), "/robots.txt": Status(404), "/sitemap.xml": Status(404), "*": other}
	maps.Copy(routes, more)
	w.serve(routes)
}

// outside returns the requests that left the site, but for robots.txt.
func (w *world) outside() []Request {
	return slices.DeleteFunc(w.Log(), func(r Request) bool {
		return strings.HasPrefix(r.URL, origin) || strings.HasSuffix(r.URL, "/robots.txt")
	})
}

func (w *world) wantAskedOutside(want ...string) {
	w.Helper()
	var got []string
	for _, request := range w.outside() {
		got = append(got, request.URL)
	}
	equal(w.T, "outside requests", got, want, anyOrder)
}

func (w *world) checkResults(crawl *archive.Crawl) map[string]*storage.CheckResult {
	w.Helper()
	results, err := storeio.Crawl{Store: w.store, Site: crawl.Site, ID: crawl.ID}.CheckResults(w.Context())
	w.must(err)
	return results
}

// wantChecked compares a finished check's summary but for its times, and its counts with the stored results.
func (w *world) wantChecked(crawl *archive.Crawl, want storage.CheckSummary) {
	w.Helper()
	got := crawl.Checked(want.Check)
	if got == nil || got.StartedAt.IsZero() || got.FinishedAt.IsZero() {
		w.Fatalf("the check of %s is %+v", want.Check, got)
	}
	want.StartedAt, want.FinishedAt = got.StartedAt, got.FinishedAt
	equal(w.T, "summary", *got, want)
	if len(crawl.Checks) == 1 {
		equal(w.T, "stored results", len(w.checkResults(crawl)), want.Alive+want.Dead+want.Unknown)
	}
}

func (w *world) checkStored(id int64) *archive.Crawl {
	w.Helper()
	crawl, err := w.crawler().Check(w.Context(), siteKey, id)
	w.must(err)
	return crawl
}

// endingAfter returns a context that ends once the checks have so many results.
func (w *world) endingAfter(results int) context.Context {
	ctx, cancel := context.WithCancel(w.Context())
	w.wiring.Progress = func(p sitewalk.Progress) {
		if checks := p.Checks(); checks != nil && checks[0].Alive+checks[0].Dead+checks[0].Unknown >= results {
			cancel()
		}
	}
	w.Cleanup(cancel)
	return ctx
}

func TestWhatIsChecked(t *testing.T) {
	routes := Routes{
		"example.test/": HTML(imageTags("/a.png", "/gone.png", "https://other.test/photo") +
			`<a href="https://other.test/photo">b</a><a href="https://other.test/page">page</a><a href="/terms.pdf">terms</a>`),
		"/a.png": aPicture, "/photo": aPicture, "/page": HTML("page"),
		"/terms.pdf": Respond(200, "%PDF-1.4", "Content-Type: application/pdf"),
	}
	scenario(t, "nothing by default", func(w *world) {
		crawl := w.serve(routes).crawl()
		w.wantRequests("/robots.txt", "/", "/terms.pdf", "/sitemap.xml")
		equal(w.T, "checks", len(crawl.Checks), 0)
	})
	scenario(t, "each URL once, over both checks and the crawl", func(w *world) {
		w.options.Check = bothChecks
		crawl := w.serve(routes).crawl()
		for _, url := range []string{"/a.png", "/gone.png", "/photo", "/page", "/terms.pdf", "other.test/robots.txt"} {
			equal(w.T, "requests for "+url, len(w.Requests(url)), 1)
		}
		w.wantChecked(crawl, storage.CheckSummary{Check: storage.CheckAssets, Alive: 3, Dead: 1})
		w.wantChecked(crawl, storage.CheckSummary{Check: storage.CheckOutside, Alive: 2})
		equal(w.T, "robots.txt files", len(crawl.Robots), 1)
	})
	scenario(t, "one check of a stored crawl keeps the other", func(w *world) {
		w.options.Check = onlyAssets
		id := w.serve(routes).crawl().ID
		w.options.Check = onlyOutside
		crawl := w.checkStored(id)
		w.wantChecked(crawl, storage.CheckSummary{Check: storage.CheckAssets, Alive: 3, Dead: 1})
		w.wantChecked(crawl, storage.CheckSummary{Check: storage.CheckOutside, Alive: 2, Cached: 1})
		equal(w.T, "results", len(w.checkResults(crawl)), 5)
	})
	scenario(t, "a finished check starts again, and its batches are replaced", func(w *world) {
		w.options.Check = onlyAssets
		w.serve(Routes{"/": HTML(imageTags("/a.png")), "/a.png": InTurn(Status(404), aPicture)})
		crawl := w.crawl()
		w.wantChecked(crawl, storage.CheckSummary{Check: storage.CheckAssets, Dead: 1})
		batches := w.checkDocuments()
		w.wantChecked(w.checkStored(crawl.ID), storage.CheckSummary{Check: storage.CheckAssets, Alive: 1})
		equal(w.T, "documents", w.checkDocuments(), batches)
		w.must(archive.New(w.store).DeleteCrawl(w.Context(), siteKey, crawl.ID))
		equal(w.T, "documents of a deleted crawl", w.checkDocuments(), 0)
	})
	scenario(t, "redirects to one URL share its request and its host's robots.txt", func(w *world) {
		links := append(pagesOn("short.test", 20), "https://long.test/article")
		w.linkOut(Slow(time.Second, Redirect("https://long.test/article")), links, Routes{"/article": HTML("text")})
		w.wantChecked(w.crawl(), storage.CheckSummary{Check: storage.CheckOutside, Alive: 21})
		w.wantAskedOutside(links...)
		equal(w.T, "requests for robots.txt", len(w.Requests("long.test/robots.txt")), 1)
	})
	scenario(t, "a failed crawl starts none", func(w *world) {
		w.options.Check = bothChecks
		crawl, _ := w.serve(Routes{}).try()
		equal(w.T, "checks", len(crawl.Checks), 0)
		_, err := w.crawler().Check(w.Context(), siteKey, crawl.ID)
		wantError(w.T, err, "is failed, not finished")
	})
}

func (w *world) checkDocuments() int {
	documents, err := w.store.Documents(w.Context(), storage.DocumentQuery{Site: siteKey, Prefix: "sitewalk/checks/", Limit: 1000})
	w.must(err)
	return len(documents)
}

func TestChecksThatAreRefused(t *testing.T) {
	for want, options := range map[string]sitewalk.Options{
		`Check: "images" is not one of ["assets" "outside"]`: {Check: []storage.Check{"images"}},
		"Check: a site read":    {Check: onlyAssets, Profile: sitewalk.ProfileSiteRead},
		`Check: Keep "minimal"`: {Check: onlyAssets, Keep: sitewalk.KeepMinimal},
	} {
		_, err := options.Resolve()
		wantError(t, err, want)
	}
	wantRefusal := func(w *world, checks []storage.Check, want string) {
		id := w.serve(Routes{"/": HTML(imageTags("/a.png"))}).crawl().ID
		w.Reset()
		w.options = sitewalk.Options{Check: checks}
		_, err := w.crawler().Check(w.Context(), siteKey, id)
		wantError(w.T, err, want)
		equal(w.T, "invalid", errors.Is(err, sitewalk.ErrInvalid), true)
		w.wantRequests()
	}
	scenario(t, "none is named", func(w *world) { wantRefusal(w, nil, "names no check") })
	scenario(t, "a minimal crawl", func(w *world) {
		w.options.Keep = sitewalk.KeepMinimal
		wantRefusal(w, onlyAssets, "kept no assets")
	})
	scenario(t, "assets without the crawl's credentials", func(w *world) {
		w.start = "https://user:a-long-password@example.test"
		wantRefusal(w, onlyAssets, "signed in")
	})
}

// slowWriter makes one write of documents at a time, and ten a second.
type slowWriter struct {
	storage.Storage
	writing chan struct{}
}

func (s slowWriter) PutDocuments(ctx context.Context, documents []storage.Document) error {
	s.writing <- struct{}{}
	defer func() { <-s.writing }()
	time.Sleep(100 * ms)
	return s.Storage.PutDocuments(ctx, documents)
}

func TestTheChecksPace(t *testing.T) {
	page := Slow(100*ms, HTML("text"))
	scenario(t, "an outside host and its twin get one request at a time from two crawls", func(w *world) {
		links := Links(slices.Concat(pagesOn("other.test", 5), pagesOn("www.other.test", 5))...)
		var inFlight, most int
		var mu sync.Mutex
		count := func(by int) {
			mu.Lock()
			defer mu.Unlock()
			inFlight += by
			most = max(most, inFlight)
		}
		w.options.Check = onlyOutside
		w.serve(Routes{"*": func(rw http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.Host, "other.test") {
				links(rw, r)
				return
			}
			count(1)
			time.Sleep(100 * ms)
			count(-1)
		}})
		crawler := w.crawler()
		var crawls sync.WaitGroup
		for _, site := range []string{"https://one.test", "https://two.test"} {
			crawls.Go(func() {
				if _, err := crawler.Crawl(w.Context(), site); err != nil {
					w.Error(err)
				}
			})
		}
		crawls.Wait()
		equal(w.T, "requests in flight", most, 1)
		equal(w.T, "requests for one URL, as sites share no cache", len(w.Requests("www.other.test/p5")), 2)
	})
	scenario(t, "the site gets the crawl's pace", func(w *world) {
		w.options = sitewalk.Options{Check: onlyAssets, MaxPerHost: 3}
		w.serve(Routes{"/": HTML(imageTags(Paths(20)...)), "/robots.txt": Status(404), "*": Slow(100*ms, aPicture)}).crawl()
		equal(w.T, "most requests in flight", mostInFlight(w.Log()), 3)
	})
	for name, slow := range map[string]Routes{
		"slow answers":  {"slow.test/robots.txt": Slow(15*time.Second, Status(404))},
		"a Crawl-delay": {"slow.test/robots.txt": Text("User-agent: *\nCrawl-delay: 9")},
		"a Retry-After": {"slow.test/p1": Status(429, "Retry-After: 30")},
	} {
		scenario(t, "neither a host with "+name+" nor a redirect to it holds up another", func(w *world) {
			slow["fast.test/p1"] = Redirect("https://slow.test/p9")
			w.linkOut(page, slices.Concat(pagesOn("slow.test", 3), pagesOn("fast.test", 10)), slow)
			w.crawl()
			if at := w.Requests("fast.test/p10")[0].At; at > time.Second {
				w.Errorf("the fast host's last URL was asked after %v", at)
			}
		})
	}
	scenario(t, "512 hosts are asked at once", func(w *world) {
		var links []string
		for i := range 1600 {
			links = append(links, fmt.Sprintf("https://host%d.test/", i))
		}
		w.linkOut(page, links, nil)
		w.wantChecked(w.crawl(), storage.CheckSummary{Check: storage.CheckOutside, Alive: 1600})
		equal(w.T, "requests in flight", mostInFlight(w.Log()), 512)
	})
	scenario(t, "500 hosts' turns do not swamp a store that writes slowly", func(w *world) {
		var links []string
		for i := range 500 {
			links = append(links, fmt.Sprintf("https://host%d.test/", i))
		}
		w.store = slowWriter{w.store, make(chan struct{}, 1)}
		w.linkOut(Slow(15*time.Second, page), links, nil)
		w.wantChecked(w.crawl(), storage.CheckSummary{Check: storage.CheckOutside, Alive: 500})
	})
	scenario(t, "a host that times out is given up on", func(w *world) {
		w.linkOut(Slow(time.Hour, page), pagesOn("down.test", 500), nil)
		equal(w.T, "unknown", w.crawl().Checks[0].Unknown, 500)
		if asked := len(w.outside()); asked > sitewalk.AuditOptions().MaxRefusals {
			w.Errorf("it was asked %d times", asked)
		}
	})
}

func TestTheChecksBudget(t *testing.T) {
	page := Slow(time.Second, HTML("text"))
	scenario(t, "hosts share it, and successive crawls cover everything", func(w *world) {
		big, small := pagesOn("big.test", 6), pagesOn("small.test", 1)
		w.linkOut(page, slices.Concat(big, small), nil)
		w.options.MaxChecks = 3
		for round := range 4 {
			w.wantChecked(w.crawl(),
				storage.CheckSummary{Check: storage.CheckOutside, Alive: 3, Unasked: 4, Stopped: storage.ReasonMaxChecks})
			w.wantAskedOutside(big[2*round%6], big[2*round%6+1], small[0])
			w.Reset()
			time.Sleep(7 * oneDay)
		}
	})
	scenario(t, "a stopped check goes on with a new one", func(w *world) {
		links := pagesOn("other.test", 5)
		w.linkOut(page, links, nil)
		w.options.MaxChecks, w.options.Refetch = 3, true
		w.wantChecked(w.checkStored(w.crawl().ID), storage.CheckSummary{Check: storage.CheckOutside, Alive: 5})
		w.wantAskedOutside(links...)
	})
	for stopped, options := range map[storage.Reason]sitewalk.Options{
		storage.ReasonMaxChecks:    {MaxChecks: 5},
		storage.ReasonMaxCheckTime: {MaxCheckTime: 5500 * ms},
	} {
		scenario(t, string(stopped)+" adds up over resumptions", func(w *world) {
			w.options = options
			w.linkOut(page, pagesOn("other.test", 9), nil)
			ctx := w.endingAfter(3)
			_, err := w.crawler().Crawl(ctx, origin)
			wantError(w.T, err, "context canceled")
			time.Sleep(time.Hour)
			crawl := w.crawl()
			w.wantChecked(crawl, storage.CheckSummary{Check: storage.CheckOutside, Alive: 5, Unasked: 4, Stopped: stopped})
			w.wantIncomplete(crawl)
		})
	}
}

func TestTheChecksLife(t *testing.T) {
	links, page := pagesOn("other.test", 10), Slow(900*ms, HTML("text"))
	// inBackground starts some work, and returns once it has been checking for a while.
	inBackground := func(w *world, work func(*sitewalk.Crawler) (*archive.Crawl, error)) {
		crawler := w.crawler()
		var running sync.WaitGroup
		running.Go(func() {
			if _, err := work(crawler); err != nil {
				w.Error(err)
			}
		})
		w.Cleanup(running.Wait)
		time.Sleep(3100 * ms)
	}
	wantCancelled := func(w *world, alive int) *archive.Crawl {
		w.Helper()
		crawl, err := sitewalk.Cancel(w.Context(), w.store, siteKey)
		w.must(err)
		w.wantIncomplete(crawl)
		w.wantChecked(crawl,
			storage.CheckSummary{Check: storage.CheckOutside, Alive: alive, Unasked: 10 - alive, Stopped: storage.ReasonCancelled})
		return crawl
	}
	scenario(t, "an interrupted crawl asks nothing again that was answered", func(w *world) {
		w.linkOut(page, links, nil)
		ctx := w.endingAfter(4)
		crawl, _ := w.crawler().Crawl(ctx, origin)
		equal(w.T, "state", crawl.State, storage.CrawlInterrupted)
		time.Sleep(time.Second) // The request that was cut off may have yet to be logged.
		w.Reset()
		w.wantChecked(w.crawl(), storage.CheckSummary{Check: storage.CheckOutside, Alive: 10})
		w.wantAskedOutside(links[4:]...)
	})
	scenario(t, "others see its progress, and can cancel it", func(w *world) {
		w.linkOut(page, links, nil)
		inBackground(w, func(c *sitewalk.Crawler) (*archive.Crawl, error) { return c.Crawl(w.Context(), origin) })
		current, err := archive.New(w.store).Current(w.Context(), siteKey)
		w.must(err)
		equal(w.T, "alive so far", current.Checks[0].Alive, 3)
		equal(w.T, "results so far", len(w.checkResults(current)), 3)
		crawl := wantCancelled(w, 4)
		w.wantChecked(w.checkStored(crawl.ID), storage.CheckSummary{Check: storage.CheckOutside, Alive: 10})
	})
	scenario(t, "that of a stored crawl can be cancelled", func(w *world) {
		w.linkOut(page, links, nil)
		w.options.Check = nil
		id := w.crawl().ID
		w.options.Check = onlyOutside
		inBackground(w, func(c *sitewalk.Crawler) (*archive.Crawl, error) { return c.Check(w.Context(), siteKey, id) })
		wantCancelled(w, 4)
	})
	scenario(t, "an interrupted one can be cancelled", func(w *world) {
		w.linkOut(page, links, nil)
		ctx := w.endingAfter(2)
		_, _ = w.crawler().Crawl(ctx, origin)
		wantCancelled(w, 2)
	})
	scenario(t, "a crawl that is cancelled among its pages starts none", func(w *world) {
		w.linkOut(page, append(Paths(100), links...), nil)
		inBackground(w, func(c *sitewalk.Crawler) (*archive.Crawl, error) { return c.Crawl(w.Context(), origin) })
		crawl, err := sitewalk.Cancel(w.Context(), w.store, siteKey)
		w.must(err)
		equal(w.T, "checks", len(crawl.Checks), 0)
		w.wantAskedOutside()
	})
	scenario(t, "another caller's crawl gets them added", func(w *world) {
		w.linkOut(page, append(Paths(100), links...), nil)
		w.options.Check = nil
		inBackground(w, func(c *sitewalk.Crawler) (*archive.Crawl, error) { return c.Crawl(w.Context(), origin) })
		w.options.Check = onlyOutside
		crawl := w.crawl()
		equal(w.T, "crawl", crawl.ID, 1)
		w.wantChecked(crawl, storage.CheckSummary{Check: storage.CheckOutside, Alive: 10})
	})
	scenario(t, "progress comes between the pages and the analysis", func(w *world) {
		w.linkOut(page, links[:2], nil)
		var seen []string
		w.wiring.Progress = func(p sitewalk.Progress) { seen = append(seen, fmt.Sprint(p.Phase, " ", p.Remaining)) }
		w.crawl()
		seen = slices.Compact(seen)
		equal(w.T, "progress", seen[len(seen)-4:], []string{"checking 2", "checking 1", "checking 0", "analyzing 0"})
	})
}

func TestTheChecksHistory(t *testing.T) {
	const live, gone, failing = "https://live.test/", "https://gone.test/", "https://failing.test/"
	serve := func(w *world) {
		w.linkOut(HTML("text"), []string{live, gone}, Routes{"gone.test/": Status(404)})
		w.crawl()
		w.Reset()
	}
	scenario(t, "only a live answer is cached, and only for a time", func(w *world) {
		serve(w)
		time.Sleep(2 * oneDay)
		w.wantChecked(w.crawl(), storage.CheckSummary{Check: storage.CheckOutside, Alive: 1, Dead: 1, Cached: 1})
		equal(w.T, "requests", len(w.Requests(live)), 0)
		time.Sleep(2 * oneDay)
		w.wantChecked(w.crawl(), storage.CheckSummary{Check: storage.CheckOutside, Alive: 1, Dead: 1})
	})
	for name, change := range map[string]func(*world){
		"Refetch":    func(w *world) { w.options.Refetch = true },
		"signing in": func(w *world) { w.start = "https://user:a-long-password@example.test" },
	} {
		scenario(t, name+" takes nothing from the cache", func(w *world) {
			serve(w)
			change(w)
			equal(w.T, "cached", w.crawl().Checks[0].Cached, 0)
			equal(w.T, "requests", len(w.Requests(live)), 1)
		})
	}
	scenario(t, "the site's own files are always asked", func(w *world) {
		w.options.Check = onlyAssets
		w.serve(Routes{"/": HTML(imageTags("/a.png")), "/a.png": aPicture}).crawl()
		w.crawl()
		equal(w.T, "requests", len(w.Requests("/a.png")), 2)
	})
	scenario(t, "a failure is remembered through pruning and crawls without checks", func(w *world) {
		w.linkOut(HTML("text"), []string{live, failing}, Routes{"failing.test/": Status(500)})
		since := w.checkResults(w.crawl())[failing].FailingSince
		time.Sleep(7 * oneDay)
		w.options.Check = nil
		w.crawl()
		_, err := archive.New(w.store).Prune(w.Context(), siteKey, archive.Policy{KeepCrawls: 1})
		w.must(err)
		w.options.Check = onlyOutside
		if got := w.checkResults(w.crawl())[failing].FailingSince; since.IsZero() || !got.Equal(since) {
			w.Errorf("it has failed since %v, and did at first since %v", got, since)
		}
	})
}

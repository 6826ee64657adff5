package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestTheStartPage(t *testing.T) {
	scenario(t, "may redirect to the www twin, and depth counts from where it lands", func(w *world) {
		crawl := w.serve(Routes{"example.test/": Redirect("https://www.example.test/en/"), "/en/": Links("a"), "/en/a": HTML("")}).crawl()
		equal(w.T, "home", crawl.Home, "https://www.example.test/en/")
		equal(w.T, "pages by depth", crawl.Summary.PagesByDepth, []int{1, 1})
		equal(w.T, "orphans", *crawl.Summary.Orphans, 0)
	})
	for want, routes := range map[string]Routes{
		"HTTP 404 Not Found":                                    {},
		"HTTP 500 Internal Server Error":                        {"/": Status(500)},
		"not HTML but text/plain":                               {"/": Text("x")},
		"it redirects to https://other.test/: outside the site": {"/": Redirect("https://other.test")},
		"it redirects to https://example.test/x: HTTP 410 Gone": {"/": Redirect("/x"), "/x": Status(410)},
		"its redirects go round in a loop":                      {"/": Redirect("/")},
		"robots.txt forbids it at line 2 (Disallow: /)":         {"/robots.txt": Text("User-agent: *\nDisallow: /")},
		`robots.txt forbids it at line 5 (Disallow: /): line 1 (User-agent: *) has no Allow or Disallow of its own`: {
			"/robots.txt": Text("User-agent: *\nCrawl-delay: 1\n\nUser-agent: badbot\nDisallow: /"),
		},
		"a firewall answered with a bot challenge (HTTP 403 Forb": {"/": Status(403, "Cf-Mitigated: challenge")},
	} {
		scenario(t, "fails the crawl with "+want, func(w *world) {
			crawl, err := w.serve(routes).try()
			wantError(w.T, err, "cannot crawl https://example.test/: "+want)
			equal(w.T, "the error matches", errors.Is(err, sitewalk.ErrStartFailed), true)
			equal(w.T, "state", crawl.State, storage.CrawlFailed)
			equal(w.T, "requests off the site", w.Requests("other.test/"), nil)
		})
	}
	for typed, want := range map[string]string{"example.test": "http://example.test/", origin: ""} {
		scenario(t, "without https, "+typed+" leads to "+want, func(w *world) {
			w.serve(Routes{"/": HTML("")})
			crawl, err := w.crawler().With(sitewalk.Wiring{Transport: httpOnly{w.Transport()}}).Crawl(w.Context(), typed)
			equal(w.T, "home", crawl.Home, want)
			if want == "" {
				wantError(w.T, err, "connection refused")
			}
		})
	}
}

func TestTheStartURLIsTheOneThatAnswered(t *testing.T) {
	scenario(t, "also after a detour for a cookie", func(w *world) {
		w.serve(Routes{"/": InTurn(Redirect("/gate"), HTML("")), "/gate": Status(302, "Location: /", "Set-Cookie: in=1")})
		crawl, err := w.crawler().With(sitewalk.Wiring{Transport: httpOnly{w.Transport()}}).Crawl(w.Context(), siteKey)
		w.must(err)
		equal(w.T, "start URL", crawl.StartURL, "http://example.test/")
	})
}

type httpOnly struct{ http.RoundTripper }

func (t httpOnly) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == "https" {
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	}
	return t.RoundTripper.RoundTrip(r)
}

func TestAnUnreachableOriginsLinksAreBroken(t *testing.T) {
	scenario(t, "not forbidden", func(w *world) {
		w.serve(Routes{"/": Links("https://old.example.test/a")})
		crawl, err := w.crawler().With(sitewalk.Wiring{Transport: httpOnly{w.Transport()}}).Crawl(w.Context(), "http://example.test")
		w.must(err)
		w.wantOutcomes(crawl, "http://example.test/ ok", "https://old.example.test/a broken connection")
		w.wantIncomplete(crawl)
	})
}

// untidy is a site of n pages with a bit of everything, each page taking 10 ms.
func untidy(n int) Routes {
	routes := Tree(n, 4)
	for path, page := range routes {
		routes[path] = Slow(10*ms, page)
	}
	routes["/robots.txt"] = Text("User-agent: *\nDisallow: /private")
	routes["/sitemap.xml"] = Sitemap(origin+"/p1", origin+"/orphan")
	routes["/orphan"] = HTML(`<link rel=canonical href=/unlinked>twins`)
	routes["/unlinked"] = HTML("twins")
	routes[fmt.Sprint("/p", n/2)] = Links("/old", "/older", "/gone", "/private", "/a/a/a/a/a", fmt.Sprint("/p", n-1))
	routes["/old"], routes["/older"] = Redirect("/p1"), Redirect("/old")
	return routes
}

// undisturbed returns what a crawl of the site gives when nothing goes wrong.
func (w *world) undisturbed() []storage.Page {
	alone := *w
	alone.store = memory.New()
	alone.wiring = sitewalk.Wiring{}
	defer w.Reset()
	return w.lasting(alone.crawl())
}

// interruptAt crawls until there are so many pages.
func (w *world) interruptAt(pages int) *archive.Crawl {
	w.Helper()
	ctx, cancel := context.WithCancel(w.Context())
	defer cancel()
	crawl, err := w.crawler().
		With(sitewalk.Wiring{Transport: w.Transport(), Extractors: w.wiring.Extractors, Progress: func(p sitewalk.Progress) {
			if p.Counts.OK >= pages {
				cancel()
			}
		}}).Crawl(ctx, origin)
	if !errors.Is(err, context.Canceled) || crawl.State != storage.CrawlInterrupted {
		w.Fatalf("got %+v and error %v, want an interrupted crawl", crawl, err)
	}
	return crawl
}

// faulty is a store whose commits go through a function.
type faulty struct {
	storage.Storage
	commit func(context.Context, storage.Batch) error
}

func (f faulty) Commit(ctx context.Context, batch storage.Batch) error { return f.commit(ctx, batch) }

func TestAnInterruptedCrawlResumes(t *testing.T) {
	for _, options := range []sitewalk.Options{{}, {MaxPages: 150}, {Order: sitewalk.OrderSitemapsFirst, MaxDepth: 3}} {
		scenario(t, fmt.Sprintf("again and again, with %d pages and %q", options.MaxPages, options.Order), func(w *world) {
			w.options = options
			want := w.serve(untidy(300)).undisturbed()
			var saved []storage.Page
			for _, pages := range []int{0, 1, 30, 80} {
				saved = collect(w.T, w.interruptAt(pages).Pages(w.Context()))
			}
			w.Reset()
			crawl := w.crawl()
			equal(w.T, "ID", crawl.ID, 1)
			equal(w.T, "pages", w.lasting(crawl), want)
			equal(w.T, "the count of records", crawl.Counts.Total(), len(want))
			for _, page := range slices.DeleteFunc(saved, func(page storage.Page) bool { return page.Outcome == storage.OutcomeRedirect }) {
				equal(w.T, "requests for a saved page", w.Requests(page.URL), nil)
			}
		})
	}
	scenario(t, "whichever commit its store fails from", func(w *world) {
		want := w.serve(untidy(400)).undisturbed()
		diskFull, waits := errors.New("the disk is full"), 0
		for failAt := int32(1); failAt < 50; failAt++ {
			sound, commits := memory.New(), new(atomic.Int32)
			w.store = faulty{sound, func(ctx context.Context, batch storage.Batch) error {
				if commits.Add(1) >= failAt {
					return diskFull
				}
				time.Sleep(700 * ms) // So that the crawl runs as far ahead as it may.
				return sound.Commit(ctx, batch)
			}}
			w.Reset()
			crawl, err := w.try()
			if crawl != nil && crawl.State == storage.CrawlFinished {
				equal(w.T, "more than five commits were tried, and the lease waited for", failAt > 5 && waits > 0, true)
				return
			}
			equal(w.T, "the error is the store's", errors.Is(err, diskFull), true)
			// As after a kill, the lease was not given up.
			w.store = sound
			killed := time.Now()
			w.wiring.Progress = func(p sitewalk.Progress) {
				if p.Phase == sitewalk.PhaseWaiting {
					waits++
				} else if p.Page == nil && p.Phase == sitewalk.PhaseCrawling && time.Since(killed) > 15*time.Second {
					w.Errorf("it resumed after %s", time.Since(killed))
				}
			}
			crawl = w.crawl()
			w.wiring.Progress = nil
			equal(w.T, fmt.Sprint("pages after failing at commit ", failAt), w.lasting(crawl), want)
			if again := len(w.Log()) - len(slices.Compact(slices.Sorted(slices.Values(w.requested())))); again > 200+2 {
				w.Errorf("%d URLs were fetched again, beside robots.txt and the sitemap", again-2)
			}
		}
		w.Error("the crawl never finished")
	})
	for _, order := range []sitewalk.Order{sitewalk.OrderLinksFirst, sitewalk.OrderSitemapsFirst} {
		scenario(t, "in slices too short for all its sitemaps, "+string(order), func(w *world) {
			routes := Routes{
				"/robots.txt": Status(404), "/": Links("/f?a&amp;1", "/a"), "/sitemap.xml": SitemapIndex(Paths(8)...), "*": HTML(""),
			}
			for _, path := range Paths(8) {
				routes[path] = Sitemap(origin + path + "/page")
				routes[path+"/page"] = Links(path+"/more", "/f?a&amp;"+path)
			}
			w.options = sitewalk.Options{Order: order, Gap: time.Second, MaxPages: 15, MaxQueryVariants: 3, MaxInFlight: 1}
			want := w.serve(routes).undisturbed()
			for range 20 {
				ctx, cancel := context.WithTimeout(w.Context(), 2500*ms)
				crawl, err := w.crawler().Crawl(ctx, origin)
				cancel()
				if err == nil {
					equal(w.T, "pages", w.lasting(crawl), want)
					equal(w.T, "sitemaps, and requests for the index",
						[]int{len(crawl.Sitemaps), len(w.Requests("/sitemap.xml"))}, []int{9, 1})
					return
				}
			}
			w.Error("the crawl never finished")
		})
	}
	long := "/s?a=1&amp;b=" + strings.Repeat("x", 3000)
	for name, test := range map[string]struct {
		options sitewalk.Options
		routes  Routes
	}{
		"a long URL that many pages have": {
			sitewalk.Options{MaxQueryVariants: 3},
			Routes{"/": Links(long, "/a"), "/a": Links(long, "/b"), "/b": Links(long, "/c"), "/c": Links(long, "/s?a=1&amp;b=2")},
		},
		"a host that asks for too long a delay": {
			sitewalk.Options{MaxHosts: 2, LongCrawlDelay: sitewalk.CrawlDelayStop},
			Routes{
				"/": Links("//a.example.test/", "/a"), "/a": Links("/b"), "/b": Links("/c"), "/c": Links("//b.example.test/x"),
				"a.example.test/robots.txt": Text("User-agent: *\nCrawl-delay: 99"),
			},
		},
		"a sitemap that two hosts share": {
			sitewalk.Options{},
			Routes{
				"/":                             Links(),
				"/sitemap.xml":                  Sitemap("//blog.example.test/a"),
				"blog.example.test/sitemap.xml": Redirect(origin + "/sitemap.xml"),
				"/a":                            Links("/b"), "/b": Links("/c"), "/c": Links(),
			},
		},
	} {
		scenario(t, "to the same end with "+name, func(w *world) {
			w.options = test.options
			want := w.serve(test.routes).crawl()
			w.store = memory.New()
			w.interruptAt(3)
			crawl := w.crawl()
			equal(w.T, "pages", w.lasting(crawl), w.lasting(want))
			equal(w.T, "sitemaps", crawl.Sitemaps, want.Sitemaps)
		})
	}
	scenario(t, "when all that it has is a start page that was not allowed", func(w *world) {
		w.options = sitewalk.InventoryOptions()
		ctx, cancel := context.WithCancel(w.Context())
		defer cancel()
		w.wiring.Progress = func(p sitewalk.Progress) {
			if p.Page != nil {
				cancel()
			}
		}
		_, err := w.serve(Routes{"/robots.txt": Text("User-agent: *\nCrawl-delay: 120")}).crawler().Crawl(ctx, origin)
		wantError(w.T, err, "context canceled")
		w.wantIncomplete(w.crawl(), storage.ReasonCrawlDelay)
	})
	for path, want := range map[string]string{
		"/robots.txt": "robots.txt cannot be read: the server throttled", "/": "start page's cookies: the server throttled",
	} {
		scenario(t, "later, if "+path+" fails just then", func(w *world) {
			routes := wide(3)
			routes["/robots.txt"], routes["/"] = Text(""), HTML(`<a href=/p1></a><a href=/p2></a><a href=/p3></a>`, "Set-Cookie: s=1")
			routes[path] = InTurn(routes[path], Status(429), Status(429), Status(429), Status(429), Status(429), routes[path])
			w.serve(routes).interruptAt(1)
			_, err := w.try()
			wantError(w.T, err, want)
			crawl := w.crawl()
			equal(w.T, "ID and pages", []int{int(crawl.ID), crawl.Counts.OK}, []int{1, 4})
		})
	}
	scenario(t, "but not under other options, pace aside", func(w *world) {
		w.serve(untidy(40)).interruptAt(10)
		w.options.MaxPages = 20
		equal(w.T, "the ID with another cap", w.crawl().ID, 2)
		w.options = sitewalk.Options{Gap: ms, MaxPerHost: 1}
		equal(w.T, "the ID at another pace", w.crawl().ID, 1)
	})
}

// together runs functions side by side, each starting a millisecond after the last.
func together(tasks ...func()) {
	var group sync.WaitGroup
	for _, task := range tasks {
		group.Go(task)
		time.Sleep(ms)
	}
	group.Wait()
}

// Crawlers here share only the store, as processes do.
func TestOneCrawlOfASiteAtATime(t *testing.T) {
	crawlInto := func(w *world, options sitewalk.Options, id *int64) func() {
		other := *w
		other.options = options
		crawler := other.crawler()
		return func() {
			if crawl, err := crawler.Crawl(w.Context(), origin); err != nil {
				w.Error(err)
			} else {
				*id = crawl.ID
			}
		}
	}
	scenario(t, "a second request waits and shares the result", func(w *world) {
		var phases []sitewalk.Phase
		var ids [2]int64
		first := crawlInto(w.serve(wide(20)), sitewalk.Options{Gap: 2 * time.Second}, &ids[0]) // Far longer than a lease.
		w.wiring.Progress = func(p sitewalk.Progress) { phases = append(phases, p.Phase) }
		together(first, crawlInto(w, sitewalk.Options{}, &ids[1]))
		equal(w.T, "IDs", ids, [2]int64{1, 1})
		equal(w.T, "requests", len(w.Log()), 23)
		equal(w.T, "the second's phases", phases, []sitewalk.Phase{sitewalk.PhaseWaiting})
	})
	scenario(t, "one for something else waits its turn", func(w *world) {
		var ids [2]int64
		together(crawlInto(w.serve(wide(20)), sitewalk.Options{}, &ids[0]), crawlInto(w, sitewalk.Options{MaxPages: 5}, &ids[1]))
		equal(w.T, "IDs", ids, [2]int64{1, 2})
		equal(w.T, "the request that starts the second", w.requested()[23], "/robots.txt")
	})
	scenario(t, "a paused process cannot write after a takeover", func(w *world) {
		want := w.serve(untidy(300)).undisturbed()
		sound, commits := w.store, new(atomic.Int32)
		var id int64
		successor := crawlInto(w, sitewalk.Options{}, &id)
		w.store = faulty{sound, func(ctx context.Context, batch storage.Batch) error {
			if commits.Add(1) == 3 {
				time.Sleep(time.Minute)
			}
			return sound.Commit(ctx, batch)
		}}
		together(func() {
			if _, err := w.try(); !errors.Is(err, storage.ErrLeaseLost) {
				w.Errorf("the paused crawl got error %v", err)
			}
		}, successor)
		crawl, err := archive.New(sound).Latest(w.Context(), siteKey)
		w.must(err)
		equal(w.T, "pages", w.lasting(crawl), want)
		if took := crawl.FinishedAt.Sub(crawl.StartedAt); id != 1 || took > 15*time.Second {
			w.Errorf("the successor finished crawl %d after %s", id, took)
		}
	})
}

func TestCancel(t *testing.T) {
	scenario(t, "ends a running crawl as incomplete, with what it read", func(w *world) {
		w.options.Gap = time.Second
		w.serve(wide(50))
		var crawl, cancelled *archive.Crawl
		var crawlErr, cancelErr error
		together(func() { crawl, crawlErr = w.try() }, func() {
			time.Sleep(10500 * ms)
			cancelled, cancelErr = sitewalk.Cancel(w.Context(), w.store, siteKey)
		})
		w.must(errors.Join(crawlErr, cancelErr))
		equal(w.T, "what Cancel returns", cancelled.Crawl, crawl.Crawl)
		w.wantIncomplete(crawl, storage.ReasonCancelled)
		if ok := crawl.Counts.OK; ok < 1 || ok+crawl.Counts.Skipped != 51 || len(w.Log()) > 12 || crawl.Summary.PagesByDepth[0] != 1 {
			w.Errorf("got %+v after %d requests", crawl.Counts, len(w.Log()))
		}
		equal(w.T, "the next crawl's ID", w.crawl().ID, 2)
	})
	scenario(t, "picks the crawl that is running, and keeps what waited behind a slow page", func(w *world) {
		routes := wide(50)
		routes["/p1"] = Slow(15*time.Second, HTML(""))
		w.serve(routes).interruptAt(1)
		w.options.MaxPages = 99
		w.interruptAt(1)
		w.options.MaxPages = 0
		var crawl *archive.Crawl
		var crawlErr, cancelErr error
		together(func() { crawl, crawlErr = w.try() }, func() {
			time.Sleep(5 * time.Second)
			_, cancelErr = sitewalk.Cancel(w.Context(), w.store, siteKey)
		})
		w.must(errors.Join(crawlErr, cancelErr))
		equal(w.T, "ID, pages and skipped", []int{int(crawl.ID), crawl.Counts.OK, crawl.Counts.Skipped}, []int{1, 50, 1})
	})
	scenario(t, "ends an interrupted one without a request", func(w *world) {
		interrupted := w.serve(wide(50)).interruptAt(10)
		w.Reset()
		crawl, err := sitewalk.Cancel(w.Context(), w.store, siteKey)
		w.must(err)
		w.wantIncomplete(crawl, storage.ReasonCancelled)
		equal(w.T, "pages", crawl.Counts.OK, interrupted.Counts.OK)
		w.wantRequests()
		_, err = sitewalk.Cancel(w.Context(), w.store, siteKey)
		equal(w.T, "there is nothing more to cancel", errors.Is(err, storage.ErrNotFound), true)
	})
	scenario(t, "by ID ends that one alone, and leaves one that has ended", func(w *world) {
		w.serve(wide(50)).interruptAt(1)
		w.options.MaxPages = 99
		w.interruptAt(1)
		crawl, err := sitewalk.CancelCrawl(w.Context(), w.store, siteKey, 1)
		w.must(err)
		w.wantIncomplete(crawl, storage.ReasonCancelled)
		equal(w.T, "the ID of the crawl that resumes", w.crawl().ID, 2)
		crawl, err = sitewalk.CancelCrawl(w.Context(), w.store, siteKey, 2)
		w.must(err)
		w.wantIncomplete(crawl)
	})
}

func TestReanalyzeReplacesTheGraphWithoutFetching(t *testing.T) {
	scenario(t, "from what is stored", func(w *world) {
		crawl := w.serve(untidy(40)).crawl()
		want, damaged := w.lasting(crawl), crawl.Crawl
		damaged.Summary = nil
		lease := storage.Lease{Site: siteKey, Token: "t"}
		w.must(w.store.Acquire(w.Context(), lease, time.Now()))
		w.must(w.store.Commit(w.Context(), storage.Batch{Lease: lease, Crawl: &damaged, Graph: []storage.PageGraph{{URL: origin + "/"}}}))
		w.must(archive.New(w.store).DropHTML(w.Context(), siteKey, 1))
		w.Reset()
		again, err := sitewalk.Reanalyze(w.Context(), w.store, siteKey, 1)
		w.must(err)
		equal(w.T, "pages", w.lasting(again), want)
		equal(w.T, "summary", again.Summary, crawl.Summary)
		w.wantRequests()
	})
}

func TestProgress(t *testing.T) {
	scenario(t, "has each phase and each record", func(w *world) {
		var events []string
		w.wiring.Progress = func(p sitewalk.Progress) {
			event := fmt.Sprint(p.Phase, " ", p.Counts.Total(), "+", p.Remaining)
			if p.Page != nil {
				event += " " + short(p.Page.URL)
			}
			events = append(events, event)
		}
		w.serve(Routes{"/": Links("/a", "/gone"), "/a": HTML("")}).crawl()
		equal(w.T, "events", events,
			[]string{"crawling 0+0", "crawling 1+2 /", "crawling 2+1 /a", "crawling 3+0 /gone", "sitemaps 3+0", "analyzing 3+0"})
	})
}

func TestEachRequestIsReportedWithThePauseThatItLeaves(t *testing.T) {
	scenario(t, "for a Crawl-delay and a refusal", func(w *world) {
		var got []string
		w.options.Order = sitewalk.OrderLinksOnly
		w.wiring.Requested = func(r sitewalk.Request) {
			got = append(got, fmt.Sprint(r.Site, " ", short(r.URL), " ", r.Status, " ", r.Elapsed, " ", r.Refused, " ", r.Pause))
		}
		w.serve(Routes{
			"/robots.txt": Text("User-agent: *\nCrawl-delay: 3"), "/": Slow(time.Second, Links("/a")),
			"/a": InTurn(Status(429, "Retry-After: 40"), HTML("")),
		}).crawl()
		equal(w.T, "requests", got, []string{
			"example.test /robots.txt 200 0s false 0s", "example.test / 200 1s false 2s",
			"example.test /a 429 0s true 40s", "example.test /a 200 0s false 3s",
		})
	})
}

func TestImportsStayLight(t *testing.T) {
	dependencies := func(args ...string) []string {
		out, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps"}, args...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	for _, name := range append(dependencies("-test", "."),
		dependencies("./storage/memory", "./storage/archive", "./audit", "./audit/audittest", "./inventory")...) {
		for _, heavy := range []string{
			"database/sql", "modernc.org", "jackc/pgx", "riverqueue", "opentelemetry",
			"modelcontextprotocol", "spf13", "excelize", "chromedp", "phonenumbers",
		} {
			if strings.Contains(name, heavy) {
				t.Errorf("the root package, its tests, the audit, the inventory or a light store import %s", name)
			}
		}
	}
	equal(t, "what storage needs beyond the standard library",
		dependencies("-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./storage"), []string{"github.com/sitewalk-go/sitewalk/storage"})
}

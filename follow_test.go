package sitewalk_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func skipping(part string) func(sitewalk.Candidate) sitewalk.Decision {
	return func(c sitewalk.Candidate) sitewalk.Decision {
		return sitewalk.Decision{Skip: strings.Contains(c.URL, part)}
	}
}

func preferring(part string) func(sitewalk.Candidate) sitewalk.Decision {
	return func(c sitewalk.Candidate) sitewalk.Decision {
		return sitewalk.Decision{Priority: strings.Count(c.URL, part)}
	}
}

// noteCandidates lists what Follow is asked from now on, as "URL from anchor depth".
func (w *world) noteCandidates(decide func(sitewalk.Candidate) sitewalk.Decision) *[]string {
	asked := new([]string)
	w.wiring.Follow = func(c sitewalk.Candidate) sitewalk.Decision {
		*asked = append(*asked, fmt.Sprintf("%s %s %q %d", short(c.URL), short(c.From), c.Anchor, c.Depth))
		return decide(c)
	}
	return asked
}

// noteVisits lists the pages that are read from now on, and calls after with their number.
func (w *world) noteVisits(after func(int)) *[]string {
	visits := new([]string)
	w.wiring.Progress = func(p sitewalk.Progress) {
		if p.Page != nil && p.Page.Outcome == storage.OutcomeOK {
			*visits = append(*visits, short(p.Page.URL))
			after(len(*visits))
		}
	}
	return visits
}

func TestFollowIsAskedOnceForEachURL(t *testing.T) {
	scenario(t, "in a crawl and in a recrawl with 304s", func(w *world) {
		w.serve(Routes{
			"/":            HTML(`<a href="/a">First</a> <a href="/old">Moved</a> <a href="/no">No</a> <a href="https://other.test/">Out</a>`),
			"/a":           HTML(`<link rel=canonical href="/main"><a href="/">Home</a> <a href="/no">Again</a> <a href="/b">Second</a>`),
			"/old":         Redirect("/new"),
			"/sitemap.xml": Sitemap(origin+"/a", origin+"/listed", origin+"/no"),
			"/new":         Links("/a"), "/b": Links(), "/main": Links(), "/listed": Links(),
		})
		for range 2 {
			asked := w.noteCandidates(skipping("/no"))
			crawl := w.crawl()
			equal(w.T, "candidates", *asked, []string{
				`/a / "First" 1`, `/old / "Moved" 1`, `/no / "No" 1`, `/b /a "Second" 2`, `/main /a "" 2`, `/new /old "" 1`,
				`/listed /sitemap.xml "" 1`,
			})
			equal(w.T, "pages", crawl.Counts.OK, 6)
			w.wantIncomplete(crawl)
		}
		equal(w.T, "a 304", w.page(w.crawl(), "/b").NotModified, true)
	})
	scenario(t, "in a list", func(w *world) {
		w.serve(Routes{"/": Links(), "/a": Links(), "/no": Links()})
		w.options.URLs = []string{"/", "/a", "/no"}
		asked := w.noteCandidates(skipping("/no"))
		w.wantOutcomes(w.crawl(), "/ ok", "/a ok", "/no skipped excluded")
		equal(w.T, "candidates", len(*asked), 2)
	})
}

func TestASkippedURLIsNeverRequested(t *testing.T) {
	scenario(t, "by a probe, a sample, a redirect or a check", func(w *world) {
		body := `<img src="/pic.png"><a href="/no/1">1</a><a href="/no/2">2</a><a href="/no/3">3</a><a href="/no/Node.js">4</a>` +
			`<a href="/to">5</a><a href="/to-file">6</a>`
		w.serve(Routes{
			"/": HTML(body, "Set-Cookie: a=b"), "/no/1": Links(), "/no/2": Links(), "/no/3": Links(), "/no/4": Links(), "/no/5": Links(),
			"/to": Redirect("/via"), "/via": Redirect("/no/4"), "/to-file": Redirect("/no/a.css"), "/pic.png": Redirect("/no/1"),
			"/sitemap.xml": Sitemap(origin + "/no/5"),
		})
		w.wiring.Follow = skipping("nothing")
		w.crawl() // So that the next has pages to sample.
		w.Reset()
		w.wiring.Follow = skipping("/no/")
		w.options.Check = []storage.Check{storage.CheckAssets}
		crawl := w.crawl()
		equal(w.T, "requests", slices.DeleteFunc(w.requested(), func(url string) bool { return !strings.Contains(url, "/no/") }), nil)
		equal(w.T, "the redirect's reason", w.page(crawl, "/to").Reason, storage.ReasonExcluded)
		equal(w.T, "hidden", crawl.Hidden, []storage.Reason{storage.ReasonExcluded})
		w.wantIncomplete(crawl)
	})
	scenario(t, "and uses up no limit", func(w *world) {
		w.serve(Routes{"/": Links(append(numbered("/no?a=1&b=%d", 50), "/no2", "/docs/a")...), "/docs/a": Links("/docs/b"), "/docs/b": Links()})
		w.options = sitewalk.Options{MaxURLs: 3, MaxPages: 3, MaxQueryVariants: 2}
		w.wiring.Follow = skipping("/no")
		crawl := w.crawl()
		equal(w.T, "pages", crawl.Counts.OK, 3)
		w.wantIncomplete(crawl)
	})
}

func TestANarrowedCrawlLeavesTheHistoryAlone(t *testing.T) {
	scenario(t, "between whole ones", func(w *world) {
		w.serve(Tree(200, 4))
		whole := w.crawl()
		w.wiring.Follow = skipping("nothing")
		w.crawl()
		w.wiring.Follow = func(c sitewalk.Candidate) sitewalk.Decision { return sitewalk.Decision{Skip: c.Depth > 1} }
		for range 2 {
			narrowed := w.crawl()
			equal(w.T, "standing", narrowed.Assessment.Standing, storage.StandingSound)
			equal(w.T, "narrow", narrowed.Assessment.Narrow, true)
			equal(w.T, "same fingerprint", narrowed.Fingerprint == whole.Fingerprint, false)
		}
		w.wiring.Follow = nil
		equal(w.T, "the next whole crawl's reference", w.crawl().Assessment.Reference, whole.ID)
	})
}

func TestPriorities(t *testing.T) {
	scenario(t, "a URL that is found later overtakes", func(w *world) {
		routes := wide(300)
		routes["/p1"], routes["/top"] = Links("/top"), Links("/top/top", "/top/a")
		routes["/top/top"], routes["/top/a"] = Links(), Links()
		w.serve(routes)
		w.options.MaxPerHost, w.wiring.Follow = 1, preferring("/top")
		visits := w.noteVisits(func(int) {})
		w.crawl()
		equal(w.T, "first visits", (*visits)[:7], []string{"/", "/p1", "/top", "/top/top", "/top/a", "/p2", "/p3"})

		w.options = sitewalk.Options{MaxPages: 10}
		equal(w.T, "outcome", w.page(w.crawl(), "/top").Outcome, storage.OutcomeOK)
	})
	scenario(t, "depth goes by the shortest way", func(w *world) {
		w.serve(Routes{
			"/": Links("/short", "/top1"), "/top1": Links("/top2"), "/top2": Links("/top3"), "/short": Links("/top3"),
			"/top3": Links("/top4"), "/top4": Links("/top5"), "/top5": Links(),
		})
		w.options, w.wiring.Follow = sitewalk.Options{MaxPerHost: 1, MaxDepth: 3}, preferring("/top")
		crawl := w.crawl()
		equal(w.T, "depth", w.page(crawl, "/top4").Graph.Depth, new(3))
		equal(w.T, "reason", w.page(crawl, "/top5").Reason, storage.ReasonMaxDepth)
	})
	for _, stopAfter := range []int{1, 2, 7, 20} {
		scenario(t, fmt.Sprint("the order is the same with other timing and a resume after ", stopAfter), func(w *world) {
			w.serve(Tree(60, 4))
			wantAsked, want := w.noteCandidates(preferring("2")), w.noteVisits(func(int) {})
			w.crawl()

			routes := Tree(60, 4)
			for path, page := range routes {
				routes[path] = Slow(time.Duration(9-path[len(path)-1]%10)*ms, page)
			}
			w.serve(routes).store = memory.New()
			ctx, cancel := context.WithCancel(w.Context())
			defer cancel()
			asked, visits := w.noteCandidates(preferring("2")), w.noteVisits(func(n int) {
				if n == stopAfter {
					cancel()
				}
			})
			_, err := w.crawler().Crawl(ctx, origin)
			wantError(w.T, err, "context canceled")
			w.wantIncomplete(w.crawl())
			equal(w.T, "visits", *visits, *want)
			equal(w.T, "candidates", *asked, *wantAsked)
		})
	}
}

func TestAPanicInFollowLosesNothing(t *testing.T) {
	for _, at := range []string{"/b", "/new", "/listed"} {
		scenario(t, at, func(w *world) {
			w.serve(Routes{
				"/": Links("/a", "/old"), "/a": Links("/c", "/b"), "/old": Redirect("/new"), "/sitemap.xml": Sitemap(origin + "/listed"),
				"/b": Links(), "/c": Links(), "/new": Links(), "/listed": Links(),
			})
			w.wiring.Follow = func(c sitewalk.Candidate) sitewalk.Decision {
				if short(c.URL) == at {
					panic("no rule for it")
				}
				return sitewalk.Decision{}
			}
			interrupted, err := w.try()
			wantError(w.T, err, "no rule for it")
			w.wiring.Follow = skipping("nothing")
			crawl := w.crawl()
			equal(w.T, "the resumed crawl", crawl.ID, interrupted.ID)
			w.wantOutcomes(crawl, "/ ok", "/a ok", "/b ok", "/c ok", "/old redirect", "/new ok", "/listed ok")
		})
	}
}

func TestSteeredCrawlsAreNotShared(t *testing.T) {
	scenario(t, "two callers at once", func(w *world) {
		w.serve(Routes{"/": Slow(time.Second, Links("/a", "/b")), "/a": Links(), "/b": Links()})
		var calls []func()
		for _, skipped := range []string{"/a", "/b"} {
			w.wiring.Follow = skipping(skipped)
			crawler := w.crawler()
			calls = append(calls, func() {
				if crawl, err := crawler.Crawl(w.Context(), origin); err != nil {
					w.Error(err)
				} else {
					equal(w.T, skipped, w.page(crawl, skipped).Outcome, storage.OutcomeSkipped)
				}
			})
		}
		together(calls...)
	})
}

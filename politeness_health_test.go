package sitewalk_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

var sectionFaults = map[string]http.HandlerFunc{
	"timeouts":   Slow(time.Hour, HTML("")),
	"500":        Status(500),
	"502":        Status(502),
	"503":        Status(503),
	"resets":     HangUp,
	"challenges": Status(403, "Cf-Mitigated: challenge"),
}

// sectioned is a homepage that links to runs of pages, which load and fail by turns.
func sectioned(fault http.HandlerFunc, runs ...int) (routes Routes, good, bad int) {
	routes = Routes{}
	var paths []string
	for run, length := range runs {
		for range length {
			path := fmt.Sprint("/p", len(paths)+1)
			paths = append(paths, path)
			if run%2 == 0 {
				routes[path] = HTML(path)
				good++
			} else {
				routes[path] = fault
				bad++
			}
		}
	}
	routes["/"] = Links(paths...)
	return routes, good, bad
}

func TestAFailingSectionIsNotADeadHost(t *testing.T) {
	for fault, handler := range sectionFaults {
		for layout, runs := range map[string][]int{
			"forty before the good pages": {5, 40, 55},
			"right after the homepage":    {0, 40, 55},
			"at the end of the queue":     {5, 40},
			"before one good page":        {0, 110, 1},
			"longer than the rest":        {0, 250, 10},
			"in several places":           {0, 35, 3, 35, 3, 35, 3},
		} {
			scenario(t, fault+", "+layout, func(w *world) {
				routes, good, bad := sectioned(handler, runs...)
				crawl := w.serve(routes).crawl()
				got := []int{crawl.Counts.OK, crawl.Counts.Broken, crawl.Counts.Refused}
				if fault == "challenges" {
					equal(w.T, "ok, broken, refused", got, []int{good + 1, 0, bad})
					w.wantIncomplete(crawl, storage.ReasonChallenge)
				} else {
					equal(w.T, "ok, broken, refused", got, []int{good + 1, bad, 0})
					w.wantIncomplete(crawl)
				}
			})
		}
		scenario(t, fault+" on both sides of the way to the rest", func(w *world) {
			routes := Routes{"*": handler, "/robots.txt": Status(404), "/sitemap.xml": Status(404), "/hub": Links(Paths(55)...)}
			var links []string
			for i := range 43 {
				links = append(links, fmt.Sprint("/slow/", i))
			}
			routes["/"] = Links(slices.Insert(links, 40, "/hub")...)
			for _, path := range Paths(55) {
				routes[path] = HTML(path)
			}
			equal(w.T, "pages", w.serve(routes).crawl().Counts.OK, 57)
		})
		scenario(t, fault+" at the top of a list of URLs", func(w *world) {
			routes, good, bad := sectioned(handler, 0, 40, 55)
			w.options.URLs = Paths(good + bad)
			crawl := w.serve(routes).crawl()
			equal(w.T, "pages", crawl.Counts.OK, good)
			equal(w.T, "it was given up on", slices.Contains(crawl.Incomplete, storage.ReasonHostGivenUp), false)
		})
		scenario(t, fault+" give one result at any pace", func(w *world) {
			routes, _, _ := sectioned(handler, 5, 40, 55)
			want := w.outcomes(w.serve(routes).crawl())
			for i, pace := range []sitewalk.Options{{MaxInFlight: 1}, {MaxPerHost: 20}, {Backoff: ms}, {Gap: time.Second}} {
				w.options = pace
				crawl, err := w.crawler().CrawlAs(w.Context(), fmt.Sprint("pace-", i), origin)
				w.must(err)
				equal(w.T, fmt.Sprint("outcomes at pace ", i), w.outcomes(crawl), want)
			}
		})
	}
	scenario(t, "samples obey robots.txt", func(w *world) {
		routes, _, _ := sectioned(Status(502), 0, 40, 59)
		routes["/robots.txt"] = Text("User-agent: *\nDisallow: /p99")
		equal(w.T, "pages", w.serve(routes).crawl().Counts.OK, 59)
		equal(w.T, "requests for the disallowed URL", w.Requests("/p99"), nil)
	})
}

func TestAHostThatIsDownBehindACacheIsGivenUpOn(t *testing.T) {
	for fault, handler := range sectionFaults {
		for layout, test := range map[string]struct {
			runs []int
			// most is how many URLs may be tried, besides those that other workers start while the queue is sampled.
			most int
		}{
			"the homepage of a small site":  {[]int{0, 120}, 115},
			"the homepage":                  {[]int{0, 700}, 115},
			"the first pages":               {[]int{30, 700}, 145},
			"the last page":                 {[]int{0, 700, 1}, 220},
			"the last fifty pages":          {[]int{0, 700, 50}, 630},
			"a page in every few, for ever": {slices.Repeat([]int{10, 110}, 20), 750},
		} {
			scenario(t, fault+" for all but "+layout, func(w *world) {
				routes, _, _ := sectioned(handler, test.runs...)
				crawl := w.serve(routes).crawl()
				equal(w.T, "it was given up on", slices.Contains(crawl.Incomplete, storage.ReasonHostGivenUp), true)
				if tried := len(slices.Compact(slices.Sorted(slices.Values(w.requested())))); tried > test.most+sitewalk.AuditOptions().
					MaxInFlight {
					w.Errorf("%d URLs were tried", tried)
				}
			})
		}
		scenario(t, fault+" for a whole list of URLs", func(w *world) {
			routes, _, bad := sectioned(handler, 0, 200)
			w.options.URLs = Paths(bad)
			crawl := w.serve(routes).crawl()
			equal(w.T, "it was given up on", slices.Contains(crawl.Incomplete, storage.ReasonHostGivenUp), true)
			if len(w.Log()) > 15 {
				w.Errorf("the host got %d requests", len(w.Log()))
			}
		})
	}
}

package sitewalk_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// checkWhile crawls a site while its outside hosts are in the states that a function gives.
// It returns the outside check's summary, and how many requests but for robots.txt left the site.
func (w *world) checkWhile(start string, state func(*http.Request) string) (storage.CheckSummary, int64) {
	var requests atomic.Int64
	crawl, err := w.crawlerVia(func(r *http.Request) (*http.Response, error) {
		if strings.HasSuffix(start, "//"+r.Host) {
			return nil, nil
		}
		if r.URL.Path != "/robots.txt" {
			requests.Add(1)
		}
		return suffer(state(r), r)
	}).Crawl(w.Context(), start)
	w.must(err)
	return *crawl.Checked(storage.CheckOutside), requests.Load()
}

func always(state string) func(*http.Request) string {
	return func(*http.Request) string { return state }
}

func TestAHostThatIsDownWithManyLinks(t *testing.T) {
	for state, want := range map[string]struct {
		// Both are for checks that are four days apart.
		dead     []int
		requests []int64
	}{
		"502":        {[]int{0, 100, 100}, []int64{8, 100, 100}},
		"all 502":    {[]int{0, 100, 100}, []int64{0, 100, 100}},
		"refused":    {[]int{0, 100, 100}, []int64{0, 0, 0}},
		"hang":       {[]int{0, 4, 8, 12}, []int64{4, 4, 4, 4}},
		"all hang":   {[]int{0, 4, 8, 12}, []int64{0, 4, 4, 4}},
		"robots 502": {[]int{0, 0, 0, 0}, []int64{0, 1, 0, 1}},
		"999":        {[]int{0, 0, 0}, []int64{8, 8, 8}},
	} {
		scenario(t, state, func(w *world) {
			w.linkOut(Text("here"), pagesOn("other.test", 100), nil)
			for i, dead := range want.dead {
				began := time.Now()
				summary, requests := w.checkWhile(origin, always(state))
				equal(w.T, "dead", summary.Dead, dead)
				equal(w.T, "requests", requests, want.requests[i])
				if took := time.Since(began); took > 2*time.Minute {
					w.Errorf("the crawl took %s on the fake clock", took)
				}
				time.Sleep(4 * oneDay)
			}
			summary, _ := w.checkWhile(origin, always(""))
			equal(w.T, "alive after its recovery", summary.Alive, 100)
		})
	}
	scenario(t, "its live URLs are not taken for dead", func(w *world) {
		w.linkOut(Text("here"), append(pagesOn("other.test", 40), "https://other.test/zz"), nil)
		var summary storage.CheckSummary
		for range 2 {
			summary, _ = w.checkWhile(origin, func(r *http.Request) string {
				return map[bool]string{false: "502"}[r.URL.Path == "/zz"]
			})
			time.Sleep(4 * oneDay)
		}
		equal(w.T, "alive and dead", []int{summary.Alive, summary.Dead}, []int{1, 40})
	})
	scenario(t, "pauses are not waited out for ever", func(w *world) {
		w.linkOut(Status(429, "Retry-After: 60"), pagesOn("other.test", 100), nil)
		_, requests := w.checkWhile(origin, always(""))
		equal(w.T, "requests", requests, 2)
	})
}

func TestTheOutsideLinksOfAPrivateSite(t *testing.T) {
	const site, link, live = "http://staging.internal", "http://other.test/it", "http://live.test/"
	for name, test := range map[string]struct {
		links []string
		state string
		// dead is for checks that are two days apart.
		dead []int
	}{
		"a lone 404":                    {[]string{link}, "404", []int{1, 1}},
		"a 404 beside a cached link":    {[]string{link, live}, "404", []int{1, 1, 1}},
		"a lone outage":                 {[]string{link}, "502", []int{0, 0, 1, 1}},
		"refusals beside a cached link": {[]string{link, live}, "refused", []int{0, 0, 1, 1}},
		"nothing answers":               {[]string{link}, "refused", []int{0, 0, 0, 0}},
	} {
		scenario(t, name, func(w *world) {
			w.options.AllowPrivate = true
			w.serve(Routes{site + "/": Links(test.links...), live: Text("here")})
			for _, dead := range test.dead {
				summary, _ := w.checkWhile(site, func(r *http.Request) string {
					return map[string]string{"other.test": test.state}[r.Host]
				})
				equal(w.T, "dead", summary.Dead, dead)
				time.Sleep(2 * oneDay)
			}
		})
	}
}

package dashboard

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// listedCounts returns the figures in the list of sites.
func (f *fixture) listedCounts() string {
	var counts []string
	for _, cell := range f.page("./").all("td") {
		if attribute(cell, "class") == "count" {
			counts = append(counts, textOf(cell))
		}
	}
	return strings.Join(counts, ",")
}

func TestNoPartialCrawlChangesTheTotals(t *testing.T) {
	for name, add := range map[string]func(*fixture){
		"a list":    func(f *fixture) { f.crawlByHand(shop, sitewalk.Options{URLs: []string{"/about"}}) },
		"a trial":   func(f *fixture) { f.crawlByHand(shop, sitewalk.Options{MaxPages: 1}) },
		"a section": func(f *fixture) { f.crawlByHand(shop, sitewalk.Options{Include: []string{"/shop/"}}) },
		"a running one": func(f *fixture) {
			f.record(storage.Crawl{Site: shop, ID: 2, State: storage.CrawlRunning, Counts: storage.Counts{OK: 1}})
		},
		"a cancelled one": func(f *fixture) {
			f.record(storage.Crawl{
				Site: shop, ID: 2, State: storage.CrawlFinished, FinishedAt: time.Now().Add(time.Minute),
				Counts: storage.Counts{OK: 1}, Incomplete: []storage.Reason{storage.ReasonCancelled},
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, demoSite(), Config{}).crawled(shop)
			before := f.listedCounts()
			add(f)
			f.page(address("site", shop)).says("From crawl 1")
			if after := f.listedCounts(); after != before || !strings.HasPrefix(before, "20,") {
				t.Errorf("the list had %s, and has %s", before, after)
			}
		})
	}
}

func TestASuspectCrawlIsShownOnlyOnceAccepted(t *testing.T) {
	var closed atomic.Bool
	f := newFixture(t, testsite.Routes{"*": func(w http.ResponseWriter, r *http.Request) {
		if closed.Load() {
			testsite.HTML("<title>Closed</title><p>We have closed for good.")(w, r)
		} else {
			demo.Handler().ServeHTTP(w, r)
		}
	}}, Config{}).crawled(shop)
	closed.Store(true)
	f.post(address("start", shop), "").follow()
	overview := f.work().page(address("site", shop)).says("Suspect", "crawl 1 knew of 20", "From crawl 1")
	overview.click("Search").says("20 pages of crawl 1")
	overview.submit("Accept crawl 2 as the site", "").follow().says("From crawl 2").lacks("Suspect")
}

func TestAWaiverCoversFutureFindingsOnlyIfAsked(t *testing.T) {
	for form, want := range map[string][]string{
		"":           {"Covers this finding on this page, and no later ones", "That leaves out 1 waived finding"},
		"&future=on": {"future ones too", "That leaves out 3 waived findings"},
	} {
		untitled := testsite.HTML(`<h1>Untitled</h1><a href="/">Home</a>`)
		home := func(links string) http.HandlerFunc { return testsite.HTML("<title>A shop</title>" + links) }
		f := newFixture(t, testsite.Routes{
			"/":  testsite.InTurn(home(`<a href="/a">A</a>`), home(`<a href="/a">A</a> <a href="/b">B</a> <a href="/c">C</a>`)),
			"/a": untitled, "/b": untitled, "/c": untitled,
		}, Config{}).crawled(shop)
		fault := f.page(address("site", shop)).click("Pages without a title").says("Only this finding on this page")
		fault.submit("Waive", "reason=A+frame&until=9000-03-31"+form).follow().says(want[0])
		f.post(address("start", shop), "").follow()
		f.work().page(address("site", shop)).says(want[1], "waived finding")
	}
}

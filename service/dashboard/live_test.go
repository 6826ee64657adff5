package dashboard

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
)

func (a answer) stamp() string { return attribute(a.all("main")[0], "data-stamp") }

func TestTheStampChangesWithTheSiteAndNotOtherwise(t *testing.T) {
	f := newFixture(t, testsite.Routes{"/": testsite.HTML("<title>Home</title>")}, Config{}).crawled(shop)
	last := ""
	for _, change := range []func(){
		func() {},
		func() { f.post(address("start", shop), "") },
		func() { f.work() },
		func() { f.crawlByHand(shop, sitewalk.Options{}) },
	} {
		change()
		stamp := f.page(address("site", shop)).stamp()
		if stamp == last {
			t.Errorf("the stamp is still %q", stamp)
		}
		polled := attribute(f.page(address("progress", shop)).all("div")[0], "data-stamp")
		if other := f.page(address("crawls", shop)).stamp(); polled != stamp || other != stamp {
			t.Errorf("the overview has %q, the poll %q and another tab %q", stamp, polled, other)
		}
		last = stamp
	}
	if refused := f.post(address("remove", shop), ""); refused.stamp() != "" {
		t.Error("the answer to a form would be fetched again")
	}
}

func TestAPauseIsShownWhileItLasts(t *testing.T) {
	for want, routes := range map[string]testsite.Routes{
		"Paused The site asked for a pause. The crawl goes on at 00:02:00 UTC.": {
			"/a": testsite.InTurn(testsite.Status(429, "Retry-After: 120"), testsite.HTML("")),
		},
		"Crawling slowly The site's Crawl-delay calls for 5 s between requests.": {
			"/robots.txt": testsite.Text("User-agent: *\nCrawl-delay: 5"),
		},
		"Paused The site seems to be down.": {
			"/": testsite.InTurn(testsite.Links("/a"), testsite.Status(502)), "/a": testsite.Status(502),
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			if routes["/"] == nil {
				routes["/"] = testsite.Links("/a", "/b")
			}
			f := newFixture(t, routes, Config{}).add(shop, service.Settings{})
			var worker sync.WaitGroup
			worker.Go(func() { f.work() })
			time.Sleep(13 * time.Second)
			f.page(address("site", shop)).says(want, "Time to the next request", "Cancel the crawl")
			worker.Wait()
			f.page(address("site", shop)).lacks("Paused", "slowly", "next request")
		})
	}
}

// shopOf serves a homepage that links to some pages, unless instead has a handler.
func shopOf(pages *atomic.Int32, instead *atomic.Pointer[http.HandlerFunc]) testsite.Routes {
	routes := testsite.Routes{}
	for _, path := range append(testsite.Paths(30), "/") {
		routes[path] = func(w http.ResponseWriter, r *http.Request) {
			if handler := instead.Load(); handler != nil {
				(*handler)(w, r)
			} else {
				testsite.Links(testsite.Paths(int(pages.Load()))...)(w, r)
			}
		}
	}
	return routes
}

func TestTheTrendLeavesOutWhatIsNoChangeInTheSite(t *testing.T) {
	var pages atomic.Int32
	var instead atomic.Pointer[http.HandlerFunc]
	pages.Store(20)
	f := newFixture(t, shopOf(&pages, &instead), Config{}).crawled(shop)
	f.page(address("crawls", shop)).says("A trend appears here").lacks("Compare two")
	instead.Store(new(testsite.HTML("<title>Closed</title>Back soon.")))
	f.recrawl()
	instead.Store(nil)
	f.crawlByHand(shop, sitewalk.Options{MaxPages: 2})
	pages.Store(23)
	tab := f.recrawl().page(address("crawls", shop)).says(
		"Pages read 24 3 more than in crawl 1", "since crawl 1",
		"Left out, as it is not taken for the site", "Left out, as it was asked for a small part",
	).lacks("dashed line")
	if bars := len(tab.all("rect")); bars != 4*2+2 { // The first crawl has nothing new or resolved.
		t.Errorf("there are %d bars", bars)
	}

	f.crawlByHand(shop, sitewalk.Options{MaxPages: 18})
	f.page(address("crawls", shop)).says("Left out, as it has not been audited")
	f.page(address("report", shop) + "&crawl=5")
	f.page(address("crawls", shop)).says("Pages read 18 with other settings", "dashed line").lacks("fewer than")
}

func TestACrawlThatCannotBeBelievedIsExplained(t *testing.T) {
	var pages atomic.Int32
	var instead atomic.Pointer[http.HandlerFunc]
	pages.Store(20)
	f := newFixture(t, shopOf(&pages, &instead), Config{}).crawled(shop)
	f.page(address("site", shop)).lacks("cannot be believed")
	instead.Store(new(testsite.HTML("<title>Closed</title>Back soon.")))
	overview := f.recrawl().page(address("site", shop))
	review := overview.click("Review crawl 2")
	for _, page := range []answer{overview, review} {
		page.says("Crawl 2 cannot be believed", "shows crawl 1 instead", "“Closed”, 2 words", "Nothing led to it", "cannot be undone")
	}
	review.submit("Crawl again", "").follow().says("when the running crawl has ended").lacks("Accept crawl 2")
	instead.Store(nil)
	f.work().page(address("site", shop)).says("From crawl 3").lacks("cannot be believed")
	for range 2 {
		review.submit("Accept crawl 2", "").follow()
	}
	f.page(address("accept", shop) + "&crawl=2").says("Crawl 2 is taken for the site")
}

func TestASiteThatWentDownIsNotSaidToRefuse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down atomic.Bool
		f := newFixture(t, testsite.Routes{"/robots.txt": http.NotFound, "*": func(w http.ResponseWriter, r *http.Request) {
			if down.Swap(true) {
				testsite.HangUp(w, r)
			} else {
				testsite.Links(testsite.Paths(20)...)(w, r)
			}
		}}, Config{}).crawled(shop)
		for _, route := range []string{"site", "crawls", "report"} {
			f.page(address(route, shop)).says("went down").lacks("refusing")
		}
		crawl, err := storeio.Get(t.Context(), f.service.Store(), shop, 1)
		must(t, err)
		gaps, err := assess.LoadGaps(t.Context(), f.service.Store(), &crawl)
		must(t, err)
		if gap := gaps.Missing["http://"+shop+"/p20"]; !gap.Down {
			t.Errorf("a page that it missed is %+v", gap)
		}
	})
}

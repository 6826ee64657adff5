package dashboard

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

// listed returns what the row headings of a list start with, from page to page.
func listed(page answer, next string) (names []string, pages int) {
	for ; ; page = page.click(next) {
		for _, heading := range page.all("th") {
			if attribute(heading, "scope") == "row" {
				name, _ := strings.CutSuffix(textOf(heading), " "+textOf(heading.LastChild))
				names = append(names, name)
			}
		}
		pages++
		if !strings.Contains(page.text(), next) {
			return names, pages
		}
	}
}

func TestSitesAreListedOnceEachInPages(t *testing.T) {
	f := newFixture(t, testsite.Tree(1, 1), Config{})
	var want []string
	for i := range 2*sitesPerPage + 20 {
		key := fmt.Sprintf("site-%03d", i)
		want = append(want, key)
		if i%3 != 0 {
			f.add(key, service.Settings{})
		}
		if i%3 != 1 {
			f.crawlByHand(key, sitewalk.Options{})
		}
	}
	got, pages := listed(f.page(""), "Next →")
	if diff := cmp.Diff(want, got); diff != "" || pages != 3 {
		t.Errorf("in %d pages:\n%s", pages, diff)
	}
	got, pages = listed(f.page("?q=SITE-0"), "Next →")
	if len(got) != 100 || pages != 2 {
		t.Errorf("the filter found %d sites in %d pages", len(got), pages)
	}
	f.page("?q=https://www.site-007/about").says("site-007").lacks("site-008")
	f.page("?q=zzz").says("No site matches").click("Show them all").click("Next →").click("First page").says("site-000")
}

func TestASiteIsFoundByItsHostWhateverItsKey(t *testing.T) {
	f := newFixture(t, nil, Config{}).add("customer-17", service.Settings{})
	_, err := f.service.Add(t.Context(), "customer-18", "other.example", service.Settings{})
	must(t, err)
	for _, typed := range []string{"shop", "www.SHOP.example", "https://www.shop.example:443?from=mail", "-17"} {
		f.page("?q=" + typed).says("customer-17").lacks("customer-18")
	}
}

func TestStartCancelAndCrawlAgain(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).add(shop, service.Settings{CadenceDays: 7})
	queued := f.page(address("site", shop)).says("Queued", "Audit of up to 10,000 pages, every 7 days.")
	if len(queued.all("noscript")) != 1 {
		t.Error("without JavaScript, the page would never change")
	}
	cancelled := queued.submit("Cancel the crawl", "").follow().says("cancelled before it began", "The next is in 7 days")
	cancelled.submit("Crawl now", "").follow().says("Queued")
	done := f.work().page(address("site", shop)).says("Complete", "errors to fix first", "Broken links")
	if len(done.all("noscript")) != 0 {
		t.Error("the page goes on refreshing")
	}
	done.click("Open the report").says("What to fix first").click("Back to the site").says("Recent crawls")
}

func TestAFailedCrawlSaysWhyAndHasAReport(t *testing.T) {
	f := newFixture(t, nil, Config{}).crawled(shop)
	site := f.page(address("site", shop)).says("Failed", "404")
	site.click("Report").says("The crawl failed")
	f.get(address("report", shop)).is(http.StatusNotFound).says("no finished crawl that read a page")
	site.click("Search").says("nothing to search")
	site.click("Fixes").says("Nothing is being tracked")
}

func TestAnUnverifiedSiteReadSaysWhy(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).add(shop, service.Settings{Options: sitewalk.Options{Profile: sitewalk.ProfileSiteRead}})
	f.work().page(address("site", shop)).says("Failed", "verified")
}

func TestHistoryHasEveryCrawlWithItsReport(t *testing.T) {
	f := newFixture(t, testsite.Tree(3, 2), Config{})
	for range crawlsPerPage + 2 {
		f.crawlByHand(shop, sitewalk.Options{MaxPages: 2})
	}
	history := f.page(address("site", shop)).click("All crawls").says("Incomplete", "It reached the page limit.")
	if got, pages := listed(history, "Older →"); len(got) != crawlsPerPage+2 || got[0] != "Crawl 27" || got[26] != "Crawl 1" || pages != 2 {
		t.Errorf("%d pages list %v", pages, got)
	}
	file := history.click("Older →").click("Download").says("Crawl 2").lacks("Back to the site")
	if got := file.Header().Get("Content-Disposition"); got != "attachment; filename=shop.example-crawl-2.html" {
		t.Errorf("it is sent as %q", got)
	}
}

func TestRemovingIsConfirmedAndLeavesNothing(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled("on-schedule").crawlByHand("by-hand", sitewalk.Options{})
	for _, key := range []string{"on-schedule", "by-hand"} {
		question := f.page(address("remove", key))
		question.submit("Remove the site", "").is(http.StatusUnprocessableEntity).says("Tick the box")
		f.page("").says(key)
		question.submit("Remove the site", "confirm=on").follow().says("were removed").lacks(key)
		f.get(address("report", key) + "&crawl=1").is(http.StatusNotFound)
	}
}

func TestASiteThatTheCommandIsCrawlingIsNotRemoved(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawlByHand(shop, sitewalk.Options{})
	must(t, journal.Try(t.Context(), f.service.Store(), shop, func(*journal.Journal) error {
		f.post(address("remove", shop), "confirm=on").is(http.StatusConflict).says("being crawled outside this service")
		return nil
	}))
}

func TestTheListReadsOnPastOtherCustomersCrawls(t *testing.T) {
	f := newFixture(t, nil, within(Scope{Allows: func(key string) bool { return strings.HasSuffix(key, "00") }}))
	for i := range 1100 {
		f.record(storage.Crawl{Site: fmt.Sprintf("site-%04d", i), ID: 1, State: storage.CrawlInterrupted})
	}
	if got, _ := listed(f.page(""), "Next →"); len(got) != 11 {
		t.Errorf("it lists %v", got)
	}
}

// record stores a crawl that has no pages.
func (f *fixture) record(crawl storage.Crawl) {
	f.t.Helper()
	lease := storage.Lease{Site: crawl.Site, Token: fmt.Sprint(crawl.ID), Expires: time.Now()}
	must(f.t, f.service.Store().Acquire(f.t.Context(), lease, time.Now().Add(time.Hour)))
	must(f.t, f.service.Store().Commit(f.t.Context(), storage.Batch{Lease: lease, Crawl: &crawl}))
}

func TestACancelledCrawlDoesNotDisplaceOneThatRanItsCourse(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	for i, pages := range []int{2, 0} {
		f.record(storage.Crawl{
			Site: shop, ID: int64(2 + i), State: storage.CrawlFinished, FinishedAt: time.Now().Add(time.Minute << i),
			Counts: storage.Counts{OK: pages}, Incomplete: []storage.Reason{storage.ReasonCancelled},
		})
		overview := f.page(address("site", shop)).says("Cancelled", "From crawl 1")
		overview.click("Fixes").says("What crawl 1 found")
		overview.click("Search").says("20 pages of crawl 1")
	}
}

func TestSiteReadsAndUnfinishedCrawlsDoNotDisplaceAFullOne(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	f.record(storage.Crawl{
		Site: shop, ID: 2, State: storage.CrawlFinished, Counts: storage.Counts{OK: 1}, Options: []byte(`{"profile":"site-read"}`),
	})
	f.record(storage.Crawl{Site: shop, ID: 3, State: storage.CrawlInterrupted, Counts: storage.Counts{OK: 1}})
	f.page(address("site", shop)).says("From crawl 1", "Site read", "Unfinished").click("Search").says("20 pages of crawl 1")
	f.get(address("report", shop) + "&crawl=3").is(http.StatusConflict).says("no report until then")
}

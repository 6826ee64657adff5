package dashboard

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/when"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const forLong = "reason=Moving+house&until=9000-03-31"

// untitledSite has pages /p0, /p1 and so on, of which none has a title.
func untitledSite(pages int) testsite.Routes {
	routes, home := testsite.Routes{}, "<title>A shop</title>"
	for i := range pages {
		path := fmt.Sprint("/p", i)
		routes[path] = testsite.HTML(fmt.Sprintf(`<h1>Page %d</h1><a href="/">Home</a>`, i))
		home += fmt.Sprintf(`<a href="%s">Page %d</a>`, path, i)
	}
	routes["/"] = testsite.HTML(home)
	return routes
}

func (f *fixture) caseOf(id string) answer {
	f.t.Helper()
	return f.page(address("fix", shop) + "&id=" + id)
}

// twice sends a form as a double click does, and follows the second answer.
func (a answer) twice(words, fields string) answer {
	a.f.t.Helper()
	a.submit(words, fields).follow()
	return a.submit(words, fields).follow()
}

func TestAFixIsOpenedCheckedClosedAndReopened(t *testing.T) {
	f := newFixture(t, testsite.Routes{
		"/":     testsite.HTML(`<title>A shop</title><a href="/gone">Gone</a>`),
		"/gone": testsite.InTurn(testsite.Status(http.StatusNotFound), testsite.HTML("<p>Back")),
	}, Config{}).crawled(shop)
	fault := f.page(address("fixes", shop)).says("Nothing is being tracked", "Broken links").
		click("Track or waive…").says("1 finding in crawl 1", "/gone")
	fault.twice("Open a fix", "note=Asked+Sam").says("Not yet checked", "Note: Asked Sam").lacks("Open a fix", "Widened")
	f.page(address("fixes", shop)).says("Covers this finding on this page, and no later ones", "At /")
	fixed := f.recrawl().page(address("fixes", shop)).says("Links to /gone").click("Broken links").
		says("Fixed", "Asked Sam", "Crawl 2: fixed", "Opened for 1 finding of crawl 1", "Crawl 2 no longer has any", "Links to /gone")
	fixed = fixed.twice("Save the note", "note=Sam+did+it").says("Note: Sam did it")
	closed := fixed.twice("Close the fix", "").says("Nothing is being tracked", "Closed fixes", "as “fixed”").
		click("Broken links").says("Crawl 2: fixed", "Sam did it").lacks("Close the fix")
	fixed.submit("Save the note", "note=Late").is(http.StatusConflict).says("closed or taken back meanwhile")
	closed.twice("Reopen the fix", "").says("Not yet checked", "Reopened", "Crawl 2: fixed").click("Fixes").lacks("Closed fixes")
}

func TestOneOfTwoFindingsIsTrackedOrWaivedFromItsRow(t *testing.T) {
	f := newFixture(t, untitledSite(2), Config{}).crawled(shop)
	one := f.caseOf("title.missing").says("Only these 2 findings on 2 pages").
		click("Track or waive…").says("It covers only this finding on this page").lacks("/p1", "Future")
	one.twice("Waive", forLong).says("Covers this finding on this page", "At /p0").click("Overview").says("leaves out 1 waived finding")
	one.submit("Open a fix", "").follow().click("Its rule").says("Waived by another waiver", "Tracked by another fix")
	f.page(address("fixes", shop)).says("Not tracked yet", "Pages without a title")
}

func TestWhatIsNotTrackedYetLeavesOutWhatIs(t *testing.T) {
	f := newFixture(t, untitledSite(2), Config{}).crawled(shop)
	f.caseOf("title.missing").click("Track or waive…").submit("Open a fix", "").follow().
		click("Fixes").says("/p0: Has no title", "Has no title At /p1 Track")
}

func TestAWaiverNeedsAReasonAndADayToCome(t *testing.T) {
	f := newFixture(t, untitledSite(2), Config{}).crawled(shop)
	fault := f.page(address("site", shop)).click("Pages without a title")
	fault.submit("Waive", fault.fields().Encode()).is(http.StatusUnprocessableEntity).says("Say why").lacks("today's date")
	refused := fault.submit("Waive", "reason=Moving+house&until=2020-01-01&future=on").
		is(http.StatusUnprocessableEntity).says("today's date or a later one")
	if got := refused.fields(); got.Get("reason") != "Moving house" || got.Get("future") != "on" {
		t.Errorf("the form became %v", got)
	}
	waiver := fault.submit("Waive", forLong).follow().says("Waived", "Until 31 March 9000").lacks("Or waive it")
	waiver.click("Overview").lacks("Pages without a title")
	waiver.submit("Save the waiver", "reason=&until=9001-01-01").is(http.StatusUnprocessableEntity).says("Say why")
	list := waiver.twice("Take back the waiver", "").says("The waiver is taken back", "Waivers taken back").lacks("Take back the waiver")
	list.click("Overview").says("Pages without a title")
	f.caseOf("title.missing").says("Taken back on", "Waived 2 findings of crawl 1", "Or waive it").lacks("Save the waiver")
	list.twice("Restore the waiver", list.fields().Encode()).says("Until 31 March 9000", "Taken back").
		click("Fixes").lacks("Waivers taken back").click("Overview").lacks("Pages without a title")
}

func TestAWaiverThatHasEndedIsRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, untitledSite(2), Config{}).crawled(shop)
		f.caseOf("title.missing").submit("Waive", "reason=Soon&until="+time.Now().UTC().Format(time.DateOnly)).follow()
		f.recrawl()
		time.Sleep(when.Day)
		f.caseOf("title.missing").says("Waiver ended", "Crawl 2 saw 2 of its findings").
			twice("Save the waiver", forLong).says("Until 31 March 9000").click("Overview").says("leaves out 2 waived findings")
	})
}

func TestTheFormCountsWhatItWaives(t *testing.T) {
	f := newFixture(t, testsite.Routes{
		"/":     testsite.HTML(`<title>A shop</title><a href="/loop">Round</a>`),
		"/loop": testsite.Status(http.StatusMovedPermanently, "Location: /loop"),
	}, Config{}).crawled(shop)
	f.caseOf("redirect.loop").click("Track or waive…").says("only this finding at this URL").submit("Waive", forLong).follow()
	f.caseOf("redirect.loop").says("besides these 2 findings at 2 URLs").submit("Waive", forLong+"&future=on").follow().
		click("Overview").says("leaves out 2 waived findings")
}

func TestASegmentNarrowsOnlyWhatIsShown(t *testing.T) {
	f := newFixture(t, untitledSite(3), Config{}).crawled(shop)
	for _, name := range []string{"p0", "p1"} {
		_, err := segment.Add(t.Context(), f.service.Store(), shop, segment.Segment{Name: name, Patterns: []string{name}})
		must(t, err)
	}
	f.caseOf("title.missing&segment=p0").
		says(`Only this finding on this page of the segment "p0"`, "The whole site: future ones too, besides these 3 findings").lacks("/p1").
		submit("Waive", forLong).follow().click("Overview").says("leaves out 1 waived finding")
	f.caseOf("title.missing&segment=p1").says("it lacks 1 finding").twice("Add to the waiver", "").
		says("Covers these 2 findings on 2 pages", "Until 31 March 9000").click("Overview").says("leaves out 2 waived findings")
	f.get(address("fix", shop) + "&id=title.missing&template=none").is(http.StatusNotFound).says("Findings tab")
}

func TestAFixOutlastsItsCrawl(t *testing.T) {
	f := newFixture(t, untitledSite(2), Config{}).crawled(shop)
	stale := f.caseOf("title.missing&crawl=1")
	stale.submit("Open a fix", "note=Sam").follow()
	crawls := archive.New(f.recrawl().service.Store())
	must(t, crawls.DeleteCrawl(t.Context(), shop, 1))
	f.caseOf("title.missing&crawl=1").says("no longer kept", "Still there", "2 findings in crawl 2")
	refused := stale.submit("Waive", forLong).is(http.StatusConflict).says("no longer kept")
	refused.submit("Waive", refused.fields().Encode()).follow().says("Reason: Moving house")
	must(t, crawls.DeleteCrawl(t.Context(), shop, 2))
	f.page(address("fixes", shop)).click("Pages without a title").says("Pages without a title", "Note: Sam", "2 findings", "/p1").
		lacks("Widen")
}

func TestAClosedFixDoesNotHideAFaultThatIsBack(t *testing.T) {
	routes := untitledSite(2)
	titled := testsite.HTML(`<title>A page</title><h1>Page</h1><a href="/">Home</a>`)
	routes["/p0"] = testsite.InTurn(routes["/p0"], titled, routes["/p0"])
	routes["/p1"] = testsite.InTurn(titled, titled, routes["/p1"])
	f := newFixture(t, routes, Config{}).crawled(shop)
	f.caseOf("title.missing").submit("Open a fix", "").follow().says("Waive it").lacks("Or waive")
	f.recrawl().caseOf("title.missing").says("/p0 Fixed").submit("Close the fix", "").follow()
	f.recrawl().caseOf("title.missing").says("Reopen the fix").lacks("/p0 Fixed").
		submit("Open a fix", "").follow().says("Covers these 2 findings", "Crawl 2: fixed")
	f.recrawl().page(address("fixes", shop)).says("Still there", "At /p0 and /p1").lacks("the first at")
}

func TestFindingsAndCausesComeInPages(t *testing.T) {
	f := newFixture(t, untitledSite(findingsPerCase+1), Config{}).crawled(shop)
	f.caseOf("title.missing").says("21 findings in crawl 1").lacks("/p9").click("Next →").says("/p9").lacks("/p0", "Next")

	f = newFixture(t, demoSite(), Config{}).crawled(shop)
	first := f.page(address("fixes", shop)).lacks("Previous")
	if got := len(first.all("strong")); got != causesPerPage {
		t.Errorf("it lists %d causes", got)
	}
	first.click("Next →").click("Previous").lacks("Previous")
	f.page(address("fixes", shop) + "&untracked=9999").says("Previous")
}

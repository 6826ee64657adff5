package dashboard

import (
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestAFixIsOpenedCheckedAndClosed(t *testing.T) {
	f := newFixture(t, testsite.Routes{
		"/":     testsite.HTML(`<title>A shop</title><a href="/gone">Gone</a>`),
		"/gone": testsite.InTurn(testsite.Status(http.StatusNotFound), testsite.HTML("<p>Back")),
	}, Config{}).crawled(shop)
	fault := f.page(address("fixes", shop)).says("Nothing is being tracked", "Broken links").
		click("Track…").says("1 finding in crawl 1", "/gone")
	fault.submit("Open a fix", "note=Asked+Sam").follow().says("Not yet checked", "Note: Asked Sam").lacks("Broken links")
	f.post(address("start", shop), "").follow()
	fixed := f.work().page(address("fixes", shop)).says("Fixed", "Asked Sam")
	for range 2 {
		fixed.submit("Close", "").follow().says("Nothing is being tracked")
	}
}

func TestAWaiverNeedsAReasonAndADayToCome(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	fault := f.page(address("site", shop)).click("Broken links").says("The first 10 of 20 findings")
	fault.submit("Waive", fault.fields().Encode()).is(http.StatusUnprocessableEntity).says("Say why").lacks("today's date")
	refused := fault.submit("Waive", "reason=Moving+house&until=2020-01-01").
		is(http.StatusUnprocessableEntity).says("today's date or a later one")
	if got := refused.fields().Get("reason"); got != "Moving house" {
		t.Errorf("the reason became %q", got)
	}
	fixes := fault.submit("Waive", "reason=Moving+house&until=9000-03-31").follow().says("Waived", "Until 31 March 9000")
	fixes.click("Overview").lacks("Broken links")
	fixes.submit("Close", "").follow().lacks("Moving house").click("Overview").says("Broken links")
}

func TestUntrackedCausesComeInPages(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	first := f.page(address("fixes", shop)).lacks("Previous")
	if got := len(first.all("strong")); got != causesPerPage {
		t.Errorf("it lists %d causes", got)
	}
	first.says("Broken links").click("Next →").lacks("Broken links").click("Previous").says("Broken links")
	f.page(address("fixes", shop) + "&offset=9999").says("Previous")
}

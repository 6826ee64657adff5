package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestFairShareCutsOnlyTheLongLists(t *testing.T) {
	if got := fairShare([]int{1, 4, 100, 1000}, 25); got != 10 {
		t.Errorf("got %d, want 10", got)
	}
	if got := fairShare([]int{1, 4}, 5); got < 4 {
		t.Errorf("got %d, which cuts lists that fit", got)
	}
}

func TestFindingsPastTheLimitAreCountedButNotEmbedded(t *testing.T) {
	limits := defaultLimits()
	limits.findings = 100
	d := crawled(t, Tree(50, 7), sitewalk.Options{}).
		auditedBy(onEveryPage("test.many", audit.Error, 10)).unjoined().reportWithin(limits)
	d.says("header", "10 causes of 500 findings")
	d.says("coverage", "It lists 100 of 500 findings", "sitewalk export findings --site site.example --crawl 1 has them all")
	for _, errors := range d.data().Pages.Errors {
		if errors != 10 {
			t.Fatalf("a page has %d errors, want 10", errors)
		}
	}
}

func TestOneRulesManyCausesDoNotCrowdOutAnothers(t *testing.T) {
	limits := defaultLimits()
	limits.causes = 20
	d := crawled(t, Tree(50, 7), sitewalk.Options{}).
		auditedBy(perPage("test.many", audit.Error), onEveryPage("test.few", audit.Notice, 8)).unjoined().reportWithin(limits)
	lists := d.data().Lists
	if diff := cmp.Diff([]int{12, 8}, []int{len(lists[0].Causes), len(lists[1].Causes)}); diff != "" {
		t.Error(diff)
	}
	d.says("coverage", "It lists 20 of 58 causes")
}

func TestLongEvidenceIsHeldToTheBudgetForText(t *testing.T) {
	wordy := rule("test.wordy", audit.Error, func(page *audit.Page) []audit.Fault {
		return []audit.Fault{{Message: "Wordy", Evidence: page.URL + strings.Repeat("<", 400)}}
	})
	limits := defaultLimits()
	limits.findingBytes = 20_000
	d := crawled(t, Tree(100, 10), sitewalk.Options{}).auditedBy(wordy).reportWithin(limits)
	if size := len(d.named("data")[0].FirstChild.Data); size > 30_000 {
		t.Errorf("the data has %d bytes", size)
	}
	d.says("coverage", "of 100 findings")
}

func TestSkippedURLsDoNotFloodTheTable(t *testing.T) {
	limits := defaultLimits()
	limits.others = 10
	d := crawled(t, Tree(200, 199), sitewalk.Options{MaxPages: 5}).auditedBy().reportWithin(limits)
	d.says("pages", "15 of the 200 URLs", "sitewalk export pages")
	d.says("charts", "Not requested 195")
}

func TestASiteTooLargeForTheTableKeepsItsBestLinkedAndItsBrokenURLs(t *testing.T) {
	routes := Tree(30, 6)
	delete(routes, "/p29")
	limits := defaultLimits()
	limits.pages = 1
	d := crawled(t, routes, sitewalk.Options{}).auditedBy().reportWithin(limits)
	if diff := cmp.Diff([]string{"/", "/p29"}, d.data().URLs); diff != "" {
		t.Error(diff)
	}
	d.says("structure", "Only the 1 best-linked of 29 pages")
}

func TestTheMarkupHasOnlyTheTopOfEachList(t *testing.T) {
	d := crawled(t, Tree(50, 7), sitewalk.Options{}).auditedBy(onEveryPage("test.many", audit.Error, 30)).unjoined().report()
	d.says("fix", "30 causes · 50 pages", "Showing 5 of 30 causes", "Showing 5 of 50 findings", "Evidence of Fault 0")
}

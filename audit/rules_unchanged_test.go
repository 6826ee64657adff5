package audit_test

import (
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestAFaultThatIsLeftAloneIsNeitherFixedNorNew(t *testing.T) {
	all := allFixtures()
	for _, rule := range audit.Rules() {
		for _, f := range all[rule.ID] {
			if f.urls != nil {
				bubble(t, rule.ID+"/"+f.name, func(t *testing.T) { leaveAlone(t, rule, f) })
			}
		}
	}
}

func leaveAlone(t *testing.T, rule audit.Rule, f fixture) {
	// Only its way of failing a test is borrowed from the shop.
	s := &shop{T: t, store: memory.New()}
	s.use(audit.Options{})
	site, first := visitSite(t, s.store, f.edits...)
	crawlOf := func(result *audit.Result) *archive.Crawl {
		return shopMust(archive.New(s.store).Crawl(t.Context(), result.Site, result.Crawl))(s)
	}
	shopMust(audit.OpenFix(t.Context(), s.store, first, rule.ID, ""))(s)

	time.Sleep(time.Hour)
	if fix := shopMust(s.auditor.Recheck(t.Context(), crawlOf(first), audit.RecheckOptions{Wiring: site.wiring(t)}))(
		s)[0]; fix.State == audit.FixFixed {
		t.Error("a recheck calls it fixed")
	}
	time.Sleep(time.Hour)
	second := site.audit(t, s.store)
	// A fault that is a change between two crawls is not there in a third.
	fix := shopMust(s.auditor.CheckFixes(t.Context(), crawlOf(second)))(s)[0]
	if fix.State != audit.FixStillThere && (!site.recrawl || fix.State != audit.FixUnknown) {
		t.Errorf("a crawl calls it %s: %s", fix.State, fix.Detail)
	}
	for finding := range second.Findings() {
		if finding.New && !site.recrawl {
			t.Errorf("%s at %s is new", finding.Rule, finding.URL)
		}
	}
	if second.Resolved != nil && !site.recrawl {
		t.Errorf("%s is resolved", second.Resolved[0].ID)
	}
}

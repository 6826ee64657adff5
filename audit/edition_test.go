package audit_test

import (
	"encoding/json"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
)

func TestWhatOnlyAnEarlierEditionOfTheRulesFoundIsNotFixed(t *testing.T) {
	reportAt := func(path string) audit.Rule {
		rule := shopRule(func(pass *audit.Pass) { pass.Report(audit.Fault{URL: shopURL + path, Message: "Wrong"}) })
		rule.Local = true
		return rule
	}
	shopScenario(t, "the rule changes and the site does not", func(s *shop) {
		s.use(audit.Options{}, reportAt("/a"))
		s.visit()
		s.openAs("shop.own", audit.ReachShown)
		type document = map[string]json.RawMessage
		err := storeio.Update(s.Context(), s.store, s.crawl.Site, storeio.CrawlKey("audit", s.crawl.ID), func(d *document) (*document, error) {
			delete(*d, "edition")
			return d, nil
		})
		if err != nil {
			s.Fatal(err)
		}
		s.use(audit.Options{}, reportAt("/b"))
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixNotJudged, "an earlier release")
		s.wantFix(s.visit(), audit.FixNotJudged, "an earlier release")
		if _, fresh := s.result.Count(audit.Notice); fresh > 0 || s.result.Resolved != nil {
			s.Errorf("%d findings are new, and these resolved: %+v", fresh, s.result.Resolved)
		}
	})
}

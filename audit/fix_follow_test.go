package audit_test

import (
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestNothingIsFixedByBeingSkipped(t *testing.T) {
	for name, c := range map[string]struct{ rule, skipped string }{
		"the page":            {"title.missing", "/b"},
		"the way to the page": {"title.missing", "/a"},
		"a link's target":     {"link.broken", "/gone"},
	} {
		shopScenario(t, name, func(s *shop) {
			s.change(testsite.Routes{"/": shopPage("The shop's front", "/a"), "/a": shopPage("All about apples", "/b")})
			visitSkipping := func(path string) []audit.Fix {
				time.Sleep(time.Minute)
				wiring := s.wiring()
				wiring.Follow = func(c sitewalk.Candidate) sitewalk.Decision { return sitewalk.Decision{Skip: c.URL == shopURL+path} }
				s.crawl = shopMust(shopMust(sitewalk.New(s.store, s.options))(s).With(wiring).Crawl(s.Context(), shopURL))(s)
				s.result = shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
				return shopMust(s.auditor.CheckFixes(s.Context(), s.crawl))(s)
			}
			visitSkipping("/nothing")
			s.open(c.rule)
			s.wantFix(visitSkipping(c.skipped), audit.FixUnknown, "")
			if len(s.result.Resolved) > 0 {
				s.Errorf("the resolved findings are %v", s.result.Resolved)
			}
		})
	}
}

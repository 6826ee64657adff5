package audit_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
)

func TestAFaultThatJoinsAWaivedCauseMeetsTheGate(t *testing.T) {
	for reach, want := range map[audit.Reach]int{audit.ReachShown: 1, audit.ReachFuture: 0} {
		shopScenario(t, string(reach), func(s *shop) {
			s.stock(linksAt(map[string][]string{"/item/1": {"/x", "/y"}}))
			s.visit()
			s.waiveAs(s.onlyCause("link.broken").ID, reach)
			s.stock(linksAt(map[string][]string{"/item/1": {"/x", "/y", "/z"}}))
			s.crawlOnly()
			_, verdict, err := s.auditor.AuditAtGate(s.Context(), s.crawl, nil, audit.Gate{FailOn: audit.Error, OnlyNew: true})
			if err != nil || verdict.Matched != want || verdict.Passed != (want == 0) {
				s.Errorf("got %+v, %v; want %d matched", verdict, err, want)
			}
		})
	}
}

package audit_test

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestAnotherSampleOfUtilityURLsLeavesANewPagesFaultNew(t *testing.T) {
	shopScenario(t, "", func(s *shop) {
		s.addForms()
		s.visit()
		// The pages whose forms were read lose them, so that others are read in their place.
		sampled := map[string]bool{}
		for page, err := range s.crawl.Pages(s.Context()) {
			if _, path, isForm := strings.Cut(shopMust(page, err)(s).URL, "/form?about="); isForm && page.Outcome == storage.OutcomeOK {
				sampled[path] = true
			}
		}
		s.stock(func(path string) string {
			if sampled[path] {
				return anchors("/news")
			}
			return `<a rel="nofollow" href="/form?about=` + path + `">Write to us</a>`
		})
		s.change(testsite.Routes{"/news": shopPage("The shop's news", "/typo")})
		s.visit()
		if finding := s.finding("link.broken", "/news"); !finding.New {
			s.Errorf("got %+v, want it to be new", finding)
		}
	})
}

package audit_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/segment"
)

func TestAFilteredCauseSaysHowFarItGoesOnTheWholeSite(t *testing.T) {
	for name, pattern := range map[string]string{"some pages": "/item/", "one page": "/item/2"} {
		shopScenario(t, name, func(s *shop) {
			s.stock(inFooter("/x", "/y"))
			s.visit()
			shopMust(segment.Add(s.Context(), s.store, s.crawl.Site, segment.Segment{Name: "part", Patterns: []string{pattern}}))(s)
			s.result = shopMust(s.result.Filter(s.Context(), s.store, s.crawl, segment.Filter{Segment: "part"}))(s)
			cause := s.onlyCause("link.broken")
			s.wantList("the cause", []string{cause.Summary}, "Broken links in the footer of every page: to /x and /y")
			const place = ", which answers HTTP 404 Not Found, in the footer of every page"
			s.wantList("its parts", summaries(cause.Split()), "Links to /x"+place, "Links to /y"+place)
		})
	}
}

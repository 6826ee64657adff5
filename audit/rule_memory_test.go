package audit_test

import (
	"fmt"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestLinksThatARuleKeepsAreNeverWrittenOver(t *testing.T) {
	shopScenario(t, "by later pages", func(s *shop) {
		const pages = 800 // More than are decoded ahead.
		s.options.MaxPages = pages
		s.routes = testsite.Tree(pages, 4)
		kept := map[*audit.Link]string{}
		s.use(audit.Options{}, shopRule(func(pass *audit.Pass) {
			pass.EachPage(func(page *audit.Page) {
				for i := range page.Links {
					link := &page.Links[i]
					if _, isKept := kept[link]; !isKept {
						kept[link] = fmt.Sprint(*link)
					}
				}
			})
		}))
		s.visit()
		for link, then := range kept {
			if now := fmt.Sprint(*link); now != then {
				s.Fatalf("it was %s\nand is %s", then, now)
			}
		}
		if len(kept) < pages-1 {
			s.Errorf("it kept %d links", len(kept))
		}
	})
}

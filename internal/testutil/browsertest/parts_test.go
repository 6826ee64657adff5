package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/blogtest"
	"github.com/sitewalk-go/sitewalk/segment"
)

func TestTheReportFiltersByTemplateOrSegment(t *testing.T) {
	browser := Launch(t)
	const name = `<img src=x> firsts`
	f := crawled(t, blogtest.Site(), sitewalk.Options{}).auditedWith(audit.Options{Disable: []string{"security.*"}}, nil)
	_, err := segment.Add(t.Context(), f.store, shop, segment.Segment{Name: name, Patterns: []string{"/1$"}})
	must(t, err)
	b := openReport(browser, f, narrowPhone)
	choose := func(selector, text string) {
		b.Run(`{ const menu = document.querySelector("` + selector + `");
			menu.value = [...menu.options].find((option) => option.text.startsWith("` + text + `")).value;
			menu.dispatchEvent(new Event("change")) }`)
	}
	const groups, errors = "#fix .groups > li:not([hidden])", "#fix .group.error"
	whole := b.Value(`document.querySelectorAll("` + groups + `").length`)
	b.Shows("#page-count", "18 URLs")
	b.Shows(errors+" .reach", "3 pages")

	choose("#fix select", "product")
	b.Shows("#part-status", "in the template product.")
	b.Shows(errors+" .reach", "2 URLs")
	b.Counts(errors+" .findings > li", 2)
	b.Shows("#page-count", "4 of 18 URLs")

	choose("#pages [data-parts]", "home")
	b.Counts(groups+" .group.error", 0)
	b.Shows("#page-count", "1 of 18 URLs")

	unfoldAll(b)
	b.Press(`[aria-label=Segments] .more button:last-child`, kb.Enter)
	b.Shows("#part-status", "in the segment "+name)
	b.Shows("#page-count", "2 of 18 URLs")
	b.Counts("img", 0)
	b.Expect("document.documentElement.scrollWidth <= innerWidth", "true")

	choose("#fix select", "Whole site")
	b.Expect(`document.querySelectorAll("`+groups+`").length`, whole)
	b.Shows(errors+" .reach", "3 pages")
	choose("#page-filter", "Utility URLs")
	b.Shows(".pages tbody", "/login")
}

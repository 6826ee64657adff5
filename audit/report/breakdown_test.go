package report

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/blogtest"
	"github.com/sitewalk-go/sitewalk/segment"
)

func TestUtilityURLsAreShownOnceAndCountedApart(t *testing.T) {
	f := crawled(t, blogtest.Site(), sitewalk.Options{}).audited()
	_, err := segment.Add(t.Context(), f.store, f.crawl.Site, segment.Segment{Name: "<img src=x>", Patterns: []string{"/shop/", "<b>"}})
	must(t, err)
	d := f.report()
	d.says("templates", "product", "% healthy", "<img src=x>", "/shop/ or <b>", "12 URLs that are machinery", "--exclude '")
	d.says("coverage", "Pages read 17", "Utility URLs read")
	d.says("charts", "2xx OK 17")
	d.neverSays("charts", "Not requested")
}

func TestAReportOnOneTemplateHasOnlyItsPages(t *testing.T) {
	f := crawled(t, blogtest.Site(), sitewalk.Options{}).audited()
	var out strings.Builder
	must(t, Write(t.Context(), &out, f.store, f.crawl, Options{Filter: segment.Filter{Template: "Product"}}))
	for text, want := range map[string]bool{
		"the template &#34;product&#34;": true, "of 4 URLs found": true, "/shop/4": true, "/blog/": false,
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("that it has %q is not %t", text, want)
		}
	}
}

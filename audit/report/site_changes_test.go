package report

import (
	"fmt"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func TestWhatChangedIsSinceTheBaseline(t *testing.T) {
	site := func(title string, links ...string) Routes {
		return Routes{
			"/": Links(links...), "/a": HTML("<title>" + title + "</title>"), "/b": HTML("B"), "/sitemap.xml": Sitemap(home + "b"),
		}
	}
	f := crawled(t, site("Old", "/a", "/b"), sitewalk.Options{}).auditedBy()
	if len(f.report().named("what-changed")) > 0 {
		t.Error("a first crawl has the section")
	}
	d := f.recrawled(site("<img src=x>", "/a"), sitewalk.Options{}).auditedBy().report()
	d.says("what-changed", "Since crawl 1", "/b was orphaned", "/ → /b the link was removed", "Before: Old Now: <img src=x>")
	must(t, archive.New(f.store).DeleteCrawl(t.Context(), f.crawl.Site, 1))
	if len(f.report().named("what-changed")) > 0 {
		t.Error("the section outlived its baseline")
	}
}

func TestWhatChangedIsBounded(t *testing.T) {
	site := func(edition string) Routes {
		routes := Routes{"/": Links(Paths(100)...)}
		for i, path := range Paths(100) {
			routes[path] = HTML(fmt.Sprintf("<title>%s%d</title><p>In the %[1]s template", edition, i))
		}
		return routes
	}
	d := crawled(t, site("old"), sitewalk.Options{}).recrawled(site("new"), sitewalk.Options{}).auditedBy().report()
	d.says("what-changed", "100 pages changed text", "And 92 more pages.", "50 more changes", "And 41 more, not listed here")
}

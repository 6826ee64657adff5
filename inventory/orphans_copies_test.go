package inventory_test

import (
	"testing"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestAPageIsNoOrphanIfItsCopyIsLinked(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(Routes{
		"/sitemap.xml": Sitemap(origin + "/lost"), "/": Links("/sale/vase", "/sale/jug"), "/lost": Links("/"),
		"/sale/vase": HTML(`<link rel=canonical href=/vase>A vase`), "/vase": HTML("A vase"),
		"/sale/jug": HTML(`<meta name=robots content=noindex><link rel=canonical href=/jug>A jug`), "/jug": HTML("A jug"),
	})
	report, err := f.Orphans(t.Context(), crawl, inventory.OrphanOptions{})
	f.must(err)
	var orphans []string
	for _, page := range report.Orphans {
		orphans = append(orphans, page.URL)
	}
	wantLines(t, orphans, "/jug", "/lost")
	if crawl.Summary.Unlinked != 2 {
		t.Errorf("the summary has %d unlinked pages", crawl.Summary.Unlinked)
	}
}

package inventory_test

import (
	"slices"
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
	suggestions, err := f.SuggestLinks(t.Context(), crawl, inventory.SuggestOptions{})
	f.must(err)
	var unmatched []string
	for _, page := range suggestions.Unmatched {
		unmatched = append(unmatched, page.URL)
	}
	if !slices.Contains(unmatched, origin+"/jug") || slices.Contains(unmatched, origin+"/vase") {
		t.Errorf("these are said to need a first link: %v", unmatched)
	}
}

func TestAPageIsNotOrphanedWhenItsLinksMoveToItsCopy(t *testing.T) {
	f := newFixture(t, memory.New())
	linking := func(url string) Routes {
		return Routes{"/": Links(url), "/sale/vase": HTML(`<link rel=canonical href=/vase>A vase`), "/vase": HTML("A vase")}
	}
	before := f.crawl(linking("/vase"))
	changes, err := f.Changes(t.Context(), before, f.crawl(linking("/sale/vase")))
	f.must(err)
	for _, change := range changes.Entries {
		if change.Kind == inventory.ChangeOrphaned {
			t.Errorf("got %+v", change)
		}
	}
}

package sitewalk_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

func TestTheSummaryCountsTheOrphansThatAreListed(t *testing.T) {
	scenario(t, "robots.txt hides a folder", func(w *world) {
		crawl := w.serve(testsite.Routes{
			"/": testsite.Links("/private/"), "/robots.txt": testsite.Text("User-agent: *\nDisallow: /private/"),
			"/sitemap.xml": testsite.Sitemap(origin+"/orphan", origin+"/thanks"),
			"/orphan":      wordyPage("orphan", ""), "/thanks": testsite.HTML("Thank you", "X-Robots-Tag: noindex"),
		}).crawl()
		listed, err := inventory.New(w.store, inventory.Config{}).Orphans(w.Context(), crawl, inventory.OrphanOptions{})
		if err != nil {
			w.Fatal(err)
		}
		equal(w.T, "unlinked", crawl.Summary.Unlinked, 2)
		equal(w.T, "listed", listed.OrphansTotal, 1)
		equal(w.T, "orphans", crawl.Summary.Orphans, new(1))
	})
}

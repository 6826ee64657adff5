package inventory_test

import (
	"slices"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestChangesOfAssetsAndOutsideLinks(t *testing.T) {
	checked := sitewalk.Options{Check: []storage.Check{storage.CheckAssets, storage.CheckOutside}, Refetch: true}
	whole := hatShop().with(edition{
		"/caps":  pageOn("Caps", "https://other.test/wool") + `<img src="/a.png"><img src="/b.png">`,
		"/a.png": "pixels", "/b.png": "pixels", "/wool": "wool",
	})
	broken := whole.with(edition{"/a.png": "", "/b.png": "", "/wool": "410"})
	runChangeCases(t, []changeCase{
		{name: "they die", before: whole, after: broken, earlier: checked, later: checked, want: []string{
			"asset: 2 assets died: HTTP 404 Not Found", "outside: https://other.test/wool died: HTTP 410 Gone",
		}},
		{name: "one comes back", before: whole.with(edition{"/a.png": ""}), after: whole, earlier: checked, later: checked, want: []string{
			"asset: /a.png came back (before: HTTP 404 Not Found)",
		}},
		{name: "one crawl cannot tell", before: whole, after: whole.with(edition{"/wool": "403"}), earlier: checked, later: checked},
		{name: "one crawl did not look", before: whole, after: broken, later: checked},
	})
}

func TestChangesSayWhichCheckOnlyOneCrawlRan(t *testing.T) {
	checked := sitewalk.Options{Check: []storage.Check{storage.CheckAssets}}
	changes := newFixture(t, memory.New()).changesOf(changeCase{after: hatShop(), later: checked})
	if want := "Crawl 1 did not check its assets, so they are not compared."; !slices.Contains(changes.Caveats, want) {
		t.Errorf("got the caveats %q, want %q", changes.Caveats, want)
	}
}

package release

import (
	"maps"
	"slices"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// wantDeltas takes those that are certain. Without HTML, pages with ruby or streamed parts cannot be told from edited ones.
func (u upgrade) wantDeltas(want ...string) {
	u.Helper()
	if u.staysFlat() {
		want = append(want, "changed /pears", "changed /plums", "changed /ruby")
	}
	var got []string
	for page, err := range inventory.New(u.store, inventory.Config{}).ContentSince(u.Context(), u.before, u.after) {
		must(0, err)(u.T)
		got = append(got, string(page.Change)+" "+urls.RequestURI(page.Content.URL))
	}
	u.want("deltas", got, want...)
}

func TestAnUpgradeChangesNoContent(t *testing.T) {
	afterEachUpgrade(t, []string{"Since 1902", "Since 1903"}, func(u upgrade) { u.wantDeltas() })
}

func TestAnUpgradeHidesNoEditToContent(t *testing.T) {
	afterEachUpgrade(t, []string{"Cut in winter.", "Cut", "Kept by hand.", "Kept by Ann."}, func(u upgrade) {
		u.wantDeltas("changed /code", "changed /long")
	})
}

func TestAnIndexIsWholeAfterAnUpgradeOnceItIsRefilled(t *testing.T) {
	afterEachUpgrade(t, nil, func(u upgrade) {
		inv := inventory.New(u.store, inventory.Config{})
		markdown := func(since, crawl *archive.Crawl) map[string]string {
			pages := map[string]string{}
			for _, page := range all(u.T, inv.ContentSince(u.Context(), since, crawl)) {
				pages[page.Content.URL] = page.Content.Markdown
			}
			return pages
		}
		index, fresh := markdown(nil, u.before), markdown(nil, u.after)
		maps.Copy(index, markdown(u.before, u.after))
		refill := must(inv.PagesToRefill(u.Context(), u.before, u.after))(u.T)
		if u.staysFlat() != (len(refill) > 0) {
			u.Errorf("the pages to refill are %q", refill)
		}
		for url := range fresh {
			if index[url] != fresh[url] && !slices.Contains(refill, url) {
				u.Errorf("the index has %d of the %d bytes of %s, which is not to be refilled", len(index[url]), len(fresh[url]), url)
			}
		}
	})
}

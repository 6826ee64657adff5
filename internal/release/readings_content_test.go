package release

import (
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
)

// wantDeltas takes those that are certain. Without HTML, pages with ruby or streamed parts cannot be told from edited ones.
func (u upgrade) wantDeltas(profile sitewalk.Profile, want ...string) {
	u.Helper()
	if profile == sitewalk.ProfileInventory {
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
	afterEachUpgrade(t, []string{"Since 1902", "Since 1903"}, func(u upgrade, profile sitewalk.Profile) { u.wantDeltas(profile) })
}

func TestAnUpgradeHidesNoEditToContent(t *testing.T) {
	afterEachUpgrade(t, []string{"Cut in winter.", "Cut", "Kept by hand.", "Kept by Ann."}, func(u upgrade, profile sitewalk.Profile) {
		u.wantDeltas(profile, "changed /code", "changed /long")
	})
}

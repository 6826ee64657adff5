package sitewalk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

func TestWhatFollowSkipsIsNotBlamedOnPatterns(t *testing.T) {
	for by, exclude := range map[string][]string{"the calling program": nil, "patterns or the calling program": {"/cart"}} {
		scenario(t, by, func(w *world) {
			w.serve(testsite.Routes{"/": testsite.Links("/a", "/b"), "/a": testsite.Links("/c"), "/b": testsite.Links(), "/c": testsite.Links()})
			w.options.Exclude = exclude
			w.wiring.Follow = skipping("nothing")
			before := w.crawl()
			w.wiring.Follow = skipping("/a")
			after := w.crawl()
			equal(w.T, "hidden links", after.Assessment.HiddenLinks, by+" left URLs out of the crawl, and their links are not known")
			changes, err := inventory.New(w.store, inventory.Config{}).Changes(w.Context(), before, after)
			w.must(err)
			said := fmt.Sprintf("%+v", changes.Entries)
			equal(w.T, said, strings.Contains(said, "/a may or may not have been removed: "+by+" left URLs out of crawl 2"), true)
		})
	}
}

package inventory_test

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestWhatFollowSkipsIsNeitherRemovedNorAdded(t *testing.T) {
	f := newFixture(t, memory.New())
	crawler, err := sitewalk.New(f.store, sitewalk.Options{})
	f.must(err)
	skipping := func(path string) *archive.Crawl {
		follow := func(c sitewalk.Candidate) sitewalk.Decision { return sitewalk.Decision{Skip: c.URL == origin+path} }
		wiring := sitewalk.Wiring{Transport: testsite.New(t, hatShop().routes()).Transport(), Follow: follow}
		crawl, err := crawler.With(wiring).Crawl(t.Context(), origin)
		f.must(err)
		return crawl
	}
	whole, noHelp, noHats := f.crawl(hatShop().routes()), skipping("/help"), skipping("/hats")
	for _, pair := range [][2]*archive.Crawl{{whole, noHats}, {noHelp, noHats}, {noHats, whole}} {
		changes, err := f.Changes(t.Context(), pair[0], pair[1])
		f.must(err)
		summaries := summariesOf(changes.Entries, "link_score")
		if len(summaries) == 0 {
			t.Errorf("crawls %d and %d: nothing is said to be unknown", pair[0].ID, pair[1].ID)
		}
		for _, summary := range summaries {
			if !strings.HasPrefix(summary, "unknown: ") {
				t.Errorf("crawls %d and %d: %s", pair[0].ID, pair[1].ID, summary)
			}
		}
	}
}

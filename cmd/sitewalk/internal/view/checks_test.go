package view

import (
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestProgressCountsTheURLsOfAllChecks(t *testing.T) {
	now := sitewalk.Progress{
		Phase: sitewalk.PhaseChecking, Counts: storage.Counts{OK: 900},
		Assets:  storage.CheckSummary{Check: storage.CheckAssets, Alive: 1000, Dead: 2, Unasked: 98},
		Outside: storage.CheckSummary{Check: storage.CheckOutside, Alive: 190, Unknown: 8, Unasked: 1102},
	}
	if got, want := describeProgress(now, 7*time.Second), "1,200 URLs checked, 2 dead, 1,200 to go, 7s"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := bar(now); strings.Count(got, "█") != barWidth/2 {
		t.Errorf("at half way the bar is %s", got)
	}
}

func TestACrawlThatIsNotKeptIsToldToCrawlAgain(t *testing.T) {
	got := Checks(&storage.Crawl{Counts: storage.Counts{OK: 1}}, Source{Passing: true})
	if !strings.Contains(got, "a crawl with --check assets,outside") || strings.Contains(got, "sitewalk audit") {
		t.Errorf("got %q", got)
	}
}

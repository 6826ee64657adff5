package view

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestProgressOffATerminalIsAPlainLineEveryFiveSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		progress := StartProgress(&out, false)
		for _, now := range []sitewalk.Progress{
			{Phase: sitewalk.PhaseCrawling, Counts: storage.Counts{OK: 1}, Remaining: 9},
			{Phase: sitewalk.PhaseCrawling, Counts: storage.Counts{OK: 1200, Broken: 2}, Remaining: 30},
			{Phase: sitewalk.PhaseAnalyzing, Counts: storage.Counts{OK: 1230}},
		} {
			now.Site, now.Crawl = "example.test", 2
			progress.Update(now)
			time.Sleep(4 * time.Second)
		}
		progress.Stop()
		want := "Crawl 2 of example.test is under way.\n1,200 URLs read, 2 broken, 30 to go, 5s\n" +
			"1,230 URLs read, computing the link graph, 10s\n"
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestTheBarFillsWithTheShareOfURLsVisited(t *testing.T) {
	for remaining, want := range map[int]int{30: 6, 10: 12, 0: barWidth} {
		got := bar(sitewalk.Progress{Counts: storage.Counts{OK: 8, Broken: 2}, Remaining: remaining})
		if got != strings.Repeat("█", want)+strings.Repeat("░", barWidth-want) {
			t.Errorf("10 done and %d to go: got %s", remaining, got)
		}
	}
}

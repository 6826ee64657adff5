//go:build unix

package main

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// Debian's openjdk-17-doc has a broken link on each of its 10,137 pages, and 48 targets.
func TestTheJDKsBrokenLinksComeToFewCauses(t *testing.T) {
	crawl, result, err := auditWithSitewalk(t.Context(), memory.New(), testsite.RealSite(t, "SITEWALK_JDK_MANUAL"))
	if err != nil {
		t.Fatal(err)
	}
	causes, targets, most := 0, 0, 0
	for _, cause := range result.Causes {
		if cause.Rule == "link.broken" {
			causes++
			targets += max(cause.Parts, 1)
			most = max(most, cause.URLs)
		}
	}
	if causes > 10 || targets != crawl.Summary.BrokenTargets || most != crawl.Counts.OK {
		t.Errorf("%d causes have %d of %d targets; the largest is on %d of %d pages",
			causes, targets, crawl.Summary.BrokenTargets, most, crawl.Counts.OK)
	}
}

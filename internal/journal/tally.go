package journal

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

// count adds a page to the crawl's counts, and to its reasons for being
// incomplete if the page may hide others. What the site itself forbids or has
// broken hides nothing that a search engine would see.
func (j *Journal) count(page *storage.Page) {
	counts, hides := &j.Crawl.Counts, false
	switch page.Outcome {
	case storage.OutcomeOK:
		counts.OK++
	case storage.OutcomeRedirect:
		counts.Redirect++
	case storage.OutcomeNotHTML:
		counts.NotHTML++
	case storage.OutcomeBroken:
		counts.Broken++
	case storage.OutcomeDisallowed:
		counts.Disallowed++
		hides = page.Reason != storage.ReasonRobots
	case storage.OutcomeRefused:
		counts.Refused++
		hides = true
	case storage.OutcomeTooLarge:
		counts.TooLarge++
		hides = true
	case storage.OutcomeSkipped:
		counts.Skipped++
		hides = page.Reason != storage.ReasonTrap && page.Reason != storage.ReasonURLTooLong
	}
	if hides {
		j.FallShort(page.Reason)
	}
	if page.LinksOmitted > 0 {
		j.FallShort(storage.ReasonMaxLinks)
	}
	if page.NotModified {
		counts.NotModified++
	}
	counts.Transferred += page.Transferred
}

// FallShort records a reason for the crawl to be incomplete.
func (j *Journal) FallShort(reason storage.Reason) {
	if i, found := slices.BinarySearch(j.Crawl.Incomplete, reason); !found {
		j.Crawl.Incomplete = slices.Insert(slices.Clone(j.Crawl.Incomplete), i, reason)
	}
}

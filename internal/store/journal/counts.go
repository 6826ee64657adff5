package journal

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

// count adds a page to the crawl's counts, and notes if it went unread.
func (j *Journal) count(page *storage.Page) {
	counts := &j.Crawl.Counts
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
		j.RecordUnread(page.Reason)
	case storage.OutcomeRefused:
		counts.Refused++
		j.RecordUnread(page.Reason)
	case storage.OutcomeTooLarge:
		counts.TooLarge++
		j.RecordUnread(page.Reason)
	case storage.OutcomeSkipped:
		counts.Skipped++
		j.RecordUnread(page.Reason)
	}
	if page.Reason == storage.ReasonExcluded {
		j.RecordUnread(page.Reason)
	}
	if page.LinksOmitted > 0 {
		j.RecordUnread(storage.ReasonMaxLinks)
	}
	if page.NotModified {
		counts.NotModified++
	}
	counts.Transferred += page.Transferred
}

// RecordUnread records a reason why part of the site went unread. What search engines
// cannot see either, or the caller left out, does not make the crawl incomplete.
func (j *Journal) RecordUnread(reason storage.Reason) {
	reasons := &j.Crawl.Incomplete
	switch reason {
	case storage.ReasonRobots, storage.ReasonExcluded, storage.ReasonTrap, storage.ReasonURLTooLong:
		reasons = &j.Crawl.Hidden
	case storage.ReasonAsset:
		return
	default:
	}
	if i, found := slices.BinarySearch(*reasons, reason); !found {
		*reasons = slices.Insert(slices.Clone(*reasons), i, reason)
	}
}

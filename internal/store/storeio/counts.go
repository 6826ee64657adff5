package storeio

import "github.com/sitewalk-go/sitewalk/storage"

// Count adds a record to the counts of its outcome.
func Count(counts *storage.Counts, page *storage.Page) {
	*counterOf(counts, page.Outcome)++
	if page.Outcome == storage.OutcomeBroken && page.NeedsLogin() {
		counts.NeedLogin++
	}
}

func counterOf(counts *storage.Counts, outcome storage.Outcome) *int {
	switch outcome {
	case storage.OutcomeOK:
		return &counts.OK
	case storage.OutcomeRedirect:
		return &counts.Redirect
	case storage.OutcomeNotHTML:
		return &counts.NotHTML
	case storage.OutcomeBroken:
		return &counts.Broken
	case storage.OutcomeDisallowed:
		return &counts.Disallowed
	case storage.OutcomeRefused:
		return &counts.Refused
	case storage.OutcomeTooLarge:
		return &counts.TooLarge
	default:
		return &counts.Skipped
	}
}

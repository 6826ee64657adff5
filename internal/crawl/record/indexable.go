package record

import (
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// setIndexable records whether a page could be indexed at the time that it was fetched.
func setIndexable(page *storage.Page) {
	expired := func(directive string) bool {
		date, ok := strings.CutPrefix(directive, "unavailable_after:")
		return ok && passed(strings.ToUpper(date), page.FetchedAt)
	}
	switch {
	case slices.Contains(page.Robots, "noindex"):
		page.NotIndexable = storage.ReasonNoindex
	case slices.ContainsFunc(page.Robots, expired):
		page.NotIndexable = storage.ReasonExpired
	case page.Canonical != "" && page.Canonical != page.URL:
		page.NotIndexable = storage.ReasonCanonicalized
	default:
		page.NotIndexable = ""
	}
	page.Indexable = page.NotIndexable == ""
}

// passed reports whether a date in RFC 822, RFC 850 or ISO 8601 is before now. Google
// ignores one that it cannot read.
func passed(date string, now time.Time) bool {
	if _, rest, hasWeekday := strings.Cut(date, ", "); hasWeekday {
		date = rest
	}
	for _, layout := range [...]string{
		time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", time.DateOnly, time.RFC822, time.RFC822Z,
		"2 Jan 2006 15:04:05 MST", "2 Jan 2006 15:04:05 -0700", "2-Jan-06 15:04:05 MST", "2-Jan-2006 15:04:05 MST",
	} {
		// In UTC, or a zone's name would mean what it does on this machine.
		if until, err := time.ParseInLocation(layout, date, time.UTC); err == nil {
			return until.Before(now)
		}
	}
	return false
}

func directivesFor(agent string, tags []storage.RobotsTag) []string {
	var directives []string
	for _, tag := range tags {
		if tag.Agent != "" && tag.Agent != "googlebot" && tag.Agent != agent {
			continue
		}
		for _, directive := range tag.Directives {
			if directive == "none" {
				directives = append(directives, "noindex", "nofollow")
			} else {
				directives = append(directives, directive)
			}
		}
	}
	slices.Sort(directives)
	return slices.Compact(directives)
}

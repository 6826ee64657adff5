package schema

import (
	"strings"
	"time"
)

// ParseDate reads an ISO 8601 date, with or without a time and a zone; UTC is assumed.
// It returns zero for anything else, and for a bare year or month, which are too
// coarse to compare with another date.
func ParseDate(text string) time.Time {
	text = strings.TrimSpace(text)
	if len(text) > 64 {
		return time.Time{}
	}
	// Templates put spaces before the time and the zone.
	text = strings.ReplaceAll(strings.Replace(strings.ToUpper(text), " ", "T", 1), " ", "")
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02", "2006-01-02T15:04", "20060102T150405", "20060102"} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07", "UTC"} {
			if date, err := time.Parse(layout+zone, text); err == nil {
				return date
			}
		}
	}
	return time.Time{}
}

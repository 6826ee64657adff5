package byline

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
)

const month = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?`

var (
	writtenDate = regexp.MustCompile(`(?i)` + month + ` \d\d?(?:st|nd|rd|th)?,? \d{4}|` +
		`\d\d?(?:st|nd|rd|th|\.)?[ -]` + month + `,?[ -]\d{4}|` +
		`\d{4}[-/.年]\d\d?[-/.月]\d\d?|\b\d\d?[-/.]\d\d?[-/.]\d{4}`)
	// datePart leaves out ordinal endings, and all but three letters of a month.
	datePart = regexp.MustCompile(`(?i)\d+|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)
)

// firstDate returns the first of some values that is a date, in ISO 8601 or as people write one.
func firstDate(values []string) time.Time {
	for _, value := range values {
		date := schema.ParseDate(value)
		if date.IsZero() {
			date = parseWritten(writtenDate.FindString(value), nil)
		}
		if isPlausible(date) {
			return date
		}
	}
	return time.Time{}
}

// isPlausible rules out the zero of a clock, which templates write for a missing date.
func isPlausible(date time.Time) bool {
	return date.Year() > 1000 && date.Year() != 1970 && date.Year() != 1969
}

// parseWritten reads a match of writtenDate. One of the page's time elements that is of the same day gives the time, and
// settles whether the day or the month comes first.
func parseWritten(written string, elements []string) time.Time {
	layouts := []string{"Jan 2 2006", "2 Jan 2006", "2006 1 2", "2 1 2006", "1 2 2006"}
	if strings.Contains(written, ".") { // Those who write dots put the day before the month.
		layouts = layouts[:len(layouts)-1]
	}
	parts := strings.Join(datePart.FindAllString(written, -1), " ")
	var readings []time.Time
	for _, layout := range layouts {
		if date, err := time.Parse(layout, parts); err == nil && isPlausible(date) {
			readings = append(readings, date)
		}
	}
	readings = slices.Compact(readings)
	for _, element := range elements {
		exact := schema.ParseDate(element)
		if slices.Contains(readings, time.Date(exact.Year(), exact.Month(), exact.Day(), 0, 0, 0, 0, time.UTC)) {
			return exact
		}
	}
	if len(readings) != 1 {
		return time.Time{}
	}
	return readings[0]
}

// Package when puts times and durations in words.
package when

import (
	"fmt"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Day is always 24 hours, as times are in UTC.
const Day = 24 * time.Hour

// Moment writes a date and a time of day, in UTC.
func Moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }

// Due reports whether a time has come.
func Due(t time.Time) bool { return !t.After(time.Now()) }

// Relative writes a time as "3 hours ago" or "in 7 days".
func Relative(t time.Time) string {
	until := time.Until(t)
	span := until.Abs()
	unit, noun := Day, "day"
	switch {
	case span < time.Minute && until > 0:
		return "in a moment"
	case span < time.Minute:
		return "just now"
	case span.Round(time.Minute) < time.Hour:
		unit, noun = time.Minute, "minute"
	case span.Round(time.Hour) < Day:
		unit, noun = time.Hour, "hour"
	}
	amount := textutil.Plural(int(span.Round(unit)/unit), noun)
	if until > 0 {
		return "in " + amount
	}
	return amount + " ago"
}

// Duration writes how long something took, in two units at most.
func Duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case seconds < 1:
		return "under 1 s"
	case seconds < 60:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	}
}

// Clock writes a time of day to the second, in UTC.
func Clock(t time.Time) string { return t.UTC().Format("15:04:05 UTC") }

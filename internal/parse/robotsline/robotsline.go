// Package robotsline reads the single lines of a robots.txt, as leniently as Google does.
package robotsline

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Space is the white space within a line.
const Space = " \t\v\f"

// Field is what a line is about. It is empty for one that makes no sense.
type Field string

// The fields.
const (
	UserAgent     Field = "user-agent"
	Allow         Field = "allow"
	Disallow      Field = "disallow"
	Sitemap       Field = "sitemap"
	CrawlDelay    Field = "crawl-delay"
	ContentSignal Field = "content-signal"
	Other         Field = "other" // one that only other crawlers read
)

// spellings are how each field's name may start, misspellings included.
var spellings = []struct {
	field  Field
	starts []string
}{
	{UserAgent, []string{"user-agent", "useragent", "user agent"}},
	{Allow, []string{"allow"}},
	{Disallow, []string{"disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"}},
	{Sitemap, []string{"sitemap", "site-map"}},
	{CrawlDelay, []string{"crawl-delay", "crawldelay", "crawl delay"}},
	{ContentSignal, []string{"content-signal"}},
	{Other, []string{"host", "clean-param", "content-usage", "request-rate", "visit-time"}},
}

// Lines splits a file at any of the three line ends.
func Lines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

// Split reads a line that has no comment.
func Split(text string) (field Field, value string) {
	name, value, found := strings.Cut(text, ":")
	if !found {
		parts := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' })
		if len(parts) != 2 {
			return "", ""
		}
		name, value = parts[0], parts[1]
	}
	name = strings.ToLower(name)
	for _, known := range spellings {
		if slices.ContainsFunc(known.starts, func(start string) bool { return strings.HasPrefix(name, start) }) {
			return known.field, strings.Trim(value, Space)
		}
	}
	return "", ""
}

// Delay reads the value of a Crawl-delay line.
func Delay(value string) (time.Duration, bool) {
	const aYear = 365 * 24 * 60 * 60
	seconds, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	return time.Duration(min(seconds, aYear) * float64(time.Second)), err == nil && seconds >= 0
}

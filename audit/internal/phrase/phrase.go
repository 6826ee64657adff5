// Package phrase formats the parts of the audit's messages.
package phrase

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Clip makes a site's text fit to store, and cuts it at a limit in bytes.
func Clip(text string, limit int) string {
	if len(text) > limit {
		text = textutil.Truncate(text, limit) + "…"
	}
	return textutil.Storable(text)
}

// URL names a URL, without its origin if that is the homepage's.
func URL(home, url string) string { return Clip(urls.Short(home, url), 200) }

// Decimal writes a number with as many digits as it has.
func Decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// Quote puts a site's text in quotation marks.
func Quote(text string) string { return "“" + Clip(text, 240) + "”" }

// Join puts "; " between the parts that are not empty.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// Times writes a count as "once", "twice" or "3 times".
func Times(n int) string {
	return cmp.Or(map[int]string{1: "once", 2: "twice"}[n], textutil.Number(n)+" times")
}

// Size writes a number of bytes in the unit that suits it.
func Size(bytes int64) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20))
	case bytes >= 1<<10:
		return fmt.Sprintf("%.1f KB", float64(bytes)/(1<<10))
	}
	return textutil.Plural(int(bytes), "byte")
}

// Excerpt returns the text around a place in it, and marks where it was cut.
func Excerpt(text string, at int) string {
	const before, after = 30, 50
	start, end := max(at-before, 0), min(at+after, len(text))
	part := strings.Join(strings.Fields(strings.ToValidUTF8(text[start:end], "")), " ")
	if start > 0 {
		part = "…" + part
	}
	if end < len(text) {
		part += "…"
	}
	return part
}

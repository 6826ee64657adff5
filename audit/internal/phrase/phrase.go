// Package phrase formats the parts of messages that both the audit and its rules write.
package phrase

import (
	"strconv"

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

package look

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// maxQuoteBytes is how much of one title, message or piece of evidence is shown.
const maxQuoteBytes = 500

// Quote makes text from the site fit to show. It drops the controls that embed, override or
// isolate a direction, since an unmatched one reaches out of the bdi element around it.
func Quote(text string) string {
	if len(text) > maxQuoteBytes {
		text = textutil.Truncate(text, maxQuoteBytes) + "…"
	}
	return strings.Map(func(r rune) rune {
		switch {
		case '\u202a' <= r && r <= '\u202e', '\u2066' <= r && r <= '\u2069':
			return -1
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, text)
}

// Link is a URL as it is shown. Href is empty unless it is a web URL.
type Link struct{ Href, Text string }

var escapedLetters = regexp.MustCompile(`(?:%[89A-Fa-f][[:xdigit:]])+`)

// NewLink shortens a URL on home's origin to its path, and spells out its letters beyond ASCII.
func NewLink(home, target string) Link {
	text := escapedLetters.ReplaceAllStringFunc(urls.Short(home, target), func(escaped string) string {
		letters, err := url.PathUnescape(escaped)
		if err != nil || !utf8.ValidString(letters) || strings.ContainsFunc(letters, func(r rune) bool { return !unicode.IsPrint(r) }) {
			return escaped
		}
		return letters
	})
	if !urls.IsWeb(target) {
		return Link{Text: Quote(text)}
	}
	return Link{Href: target, Text: Quote(text)}
}

// Date writes the day in UTC.
func Date(t time.Time) string { return t.UTC().Format("2 January 2006") }

// Percent writes a share for an SVG attribute. Anything above nothing is wide enough to see.
func Percent(part, whole int) string {
	if part <= 0 || whole <= 0 {
		return "0"
	}
	return fmt.Sprintf("%.1f%%", min(100, max(3, 100*float64(part)/float64(whole))))
}

// Sentence gives a phrase a capital and a full stop.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(phrase)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(phrase[size:], ".") + "."
}

package report

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
)

// maxQuoteBytes is how much of one title, message or piece of evidence is shown.
const maxQuoteBytes = 500

// quote makes text from the site fit to show. It drops the controls that embed, override or
// isolate a direction, since an unmatched one reaches out of the bdi element around it.
func quote(text string) string {
	if len(text) > maxQuoteBytes {
		text = words.Truncate(text, maxQuoteBytes) + "…"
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

// link is a URL as it is shown. Href is empty unless it is a web URL.
type link struct{ Href, Text string }

var escapedLetters = regexp.MustCompile(`(?:%[89A-Fa-f][[:xdigit:]])+`)

// newLink shortens a URL on home's origin to its path, and spells out its letters beyond ASCII.
func newLink(home, target string) link {
	text := escapedLetters.ReplaceAllStringFunc(urls.Short(home, target), func(escaped string) string {
		letters, err := url.PathUnescape(escaped)
		if err != nil || !utf8.ValidString(letters) || strings.ContainsFunc(letters, func(r rune) bool { return !unicode.IsPrint(r) }) {
			return escaped
		}
		return letters
	})
	if !urls.IsWeb(target) {
		return link{Text: quote(text)}
	}
	return link{Href: target, Text: quote(text)}
}

func date(t time.Time) string { return t.UTC().Format("2 January 2006") }

// percent writes a share for an SVG attribute. Anything above nothing is wide enough to see.
func percent(part, whole int) string {
	if part <= 0 || whole <= 0 {
		return "0"
	}
	return fmt.Sprintf("%.1f%%", min(100, max(3, 100*float64(part)/float64(whole))))
}

// sentence gives a phrase a capital and a full stop.
func sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(phrase)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(phrase[size:], ".") + "."
}

// first returns at most n items.
func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

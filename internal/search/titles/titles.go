// Package titles divides a page's title into its parts, such as the page's name, a subtitle and the site's name.
package titles

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Parts yields the parts of a title. None is empty or has space at an end.
func Parts(title string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := range spans(title) {
			if !yield(title[start:end]) {
				return
			}
		}
	}
}

// spans yields where each part starts and ends.
func spans(title string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start, at := 0, 0; start < len(title); {
			size := breakAt(title, at)
			if size == 0 && at < len(title) {
				at++
				continue
			}
			part := strings.TrimLeftFunc(title[start:at], unicode.IsSpace)
			start = at - len(part)
			if part != "" && !yield(start, start+len(strings.TrimRightFunc(part, unicode.IsSpace))) {
				return
			}
			start = at + size
			at += size
		}
	}
}

// breakAt returns the length of the sign that divides a title at a byte, or 0. Most divide it only next to a space,
// so that "e-bike", "10:30", "std::map" and "open()" stay whole.
func breakAt(title string, at int) int {
	const dashes = "-–—·•»›/"
	before, rest := title[:at], title[at:]
	switch r, size := utf8.DecodeRuneInString(rest); {
	case r == utf8.RuneError || unicode.IsLetter(r):
	case strings.ContainsRune("|｜：（）【】", r), r == '(' && endsInSpace(before):
		return size
	case r == ')' && !strings.HasSuffix(before, "(") && (len(rest) == size || startsWithSpace(rest[size:])):
		return size
	case r == ':' && !strings.HasSuffix(before, ":"):
		return signsBeforeSpace(rest, ":")
	case strings.ContainsRune(dashes, r) && endsInSpace(before):
		return signsBeforeSpace(rest, dashes)
	}
	return 0
}

func signsBeforeSpace(text, signs string) int {
	if rest := strings.TrimLeft(text, signs); startsWithSpace(rest) {
		return len(text) - len(rest)
	}
	return 0
}

func startsWithSpace(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsSpace(r)
}

func endsInSpace(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsSpace(r)
}

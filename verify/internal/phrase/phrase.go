// Package phrase finds words in a page's text as someone who typed them would expect, whatever an editor
// has done to their spaces, quotes, dashes and accents.
package phrase

import (
	"cmp"
	"regexp"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Text is a text made ready for searching.
type Text struct {
	folded string
	// offsets has, for each byte of folded and for its end, the place in the original.
	offsets []int32
}

// NewText takes a text of less than 2 GiB.
func NewText(text string) Text {
	folded := fold(text, func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) })
	return folded.without(zeroFraction).without(spaceBeforeUnit).without(spaceAfterUnit)
}

// Dropping the group that one of these matches leaves the same amount: $15 is $15.00, and 15€ is 15 €.
var (
	zeroFraction    = regexp.MustCompile(`\d([.,]00)\b(?:[^.,]|[.,]\D|[.,]?$)`)
	spaceBeforeUnit = regexp.MustCompile(`\d( )[\p{Sc}%]`)
	spaceAfterUnit  = regexp.MustCompile(`\p{Sc}( )\d`)
)

// without drops what a pattern's group matches. It takes over t's memory.
func (t Text) without(pattern *regexp.Regexp) Text {
	kept := make([]byte, 0, len(t.folded))
	offsets := t.offsets[:0]
	from := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(t.folded, -1) {
		kept = append(kept, t.folded[from:match[2]]...)
		offsets = append(offsets, t.offsets[from:match[2]]...)
		from = match[3]
	}
	return Text{string(append(kept, t.folded[from:]...)), append(offsets, t.offsets[from:]...)}
}

// Plain returns a text with one form of each space, quote, dash and accent, in its own case.
func Plain(text string) string { return fold(text, func(r rune) rune { return r }).folded }

func fold(text string, recase func(rune) rune) Text {
	folded := make([]byte, 0, len(text))
	offsets := make([]int32, 0, len(text)+1)
	end := 0
	var segments norm.Iter
	for segments.InitString(norm.NFC, text); !segments.Done(); {
		at := int32(segments.Pos())
		for _, r := range strings.ReplaceAll(string(segments.Next()), "…", "...") {
			r = typewritten(r)
			if r < 0 || r == ' ' && (len(folded) != end || end == 0) {
				continue
			}
			folded = utf8.AppendRune(folded, recase(r))
			if r != ' ' {
				end = len(folded)
			}
			for len(offsets) < len(folded) {
				offsets = append(offsets, at)
			}
		}
	}
	return Text{string(folded[:end]), append(offsets, int32(len(text)))}
}

// typewritten returns the character that a keyboard has for r, or -1 if r is invisible.
func typewritten(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r < utf8.RuneSelf:
		return r
	case strings.ContainsRune("‘’‚ʼ′", r):
		return '\''
	case strings.ContainsRune("“”„", r):
		return '"'
	case r == '−' || unicode.Is(unicode.Pd, r):
		return '-'
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return cmp.Or(width.LookupRune(r).Folded(), r)
}

// Find returns where the text first has a phrase, in any case and as whole words.
func (t Text) Find(phrase string) (storage.Span, bool) { return t.find(NewText(phrase).folded) }

// FindStart is Find for as many of a phrase's first words as the text has, if that is at least two, or half of them.
func (t Text) FindStart(phrase string) (storage.Span, bool) {
	all := strings.Fields(NewText(phrase).folded)
	found := sort.Search(len(all), func(n int) bool {
		_, ok := t.find(strings.Join(all[:n+1], " "))
		return !ok
	})
	if found < 2 && 2*found < len(all) {
		return storage.Span{}, false
	}
	return t.find(strings.Join(all[:found], " "))
}

func (t Text) find(phrase string) (storage.Span, bool) {
	for from := 0; phrase != ""; {
		at := strings.Index(t.folded[from:], phrase)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(phrase)
		if !splitsWord(t.folded, start) && !splitsWord(t.folded, end) {
			return storage.Span{Start: int(t.offsets[start]), End: int(t.offsets[end])}, true
		}
		from = start + 1
	}
	return storage.Span{}, false
}

func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	isLetter := func(r rune) bool { return (unicode.IsLetter(r) || unicode.IsMark(r)) && !textutil.Unspaced(r) }
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	isPoint := func(r rune) bool { return r == '.' || r == ',' }
	return isLetter(before) && isLetter(after) || unicode.IsDigit(before) && unicode.IsDigit(after) ||
		isDigit(at-1) && isPoint(after) && isDigit(at+1) || isDigit(at-2) && isPoint(before) && isDigit(at)
}

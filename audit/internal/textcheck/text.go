// Package textcheck finds the faults that a string shows by itself: in a page's text, a language tag, an href or a robots.txt.
package textcheck

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// FindPlaceholder returns where “lorem ipsum” starts, or -1. It passes over Cicero's own “dolorem ipsum”.
func FindPlaceholder(text string) int {
	for _, spelling := range [...]string{"orem ipsum", "orem Ipsum", "OREM IPSUM"} {
		for from := 0; ; {
			i := strings.Index(text[from:], spelling)
			if i < 0 {
				break
			}
			at := from + i - 1
			if at >= 0 && text[at]|0x20 == 'l' && !strings.EqualFold(text[max(at-2, 0):at], "do") {
				return at
			}
			from += i + len(spelling)
		}
	}
	return -1
}

// FindMojibake returns where UTF-8 was read as Windows-1252 or bytes could not be read at all, or -1.
//
// Correct text can look like one such character, as “ß“” and “É»” do. So it takes two in a row, or one that
// starts as Western letters and punctuation then do.
func FindMojibake(text string) int {
	for at := range len(text) {
		if text[at] < 0xc3 || text[at] > 0xc3 && text[at] != 0xef {
			continue
		}
		rest := text[at:]
		previous, _ := utf8.DecodeLastRuneInString(text[:at])
		if after, found := strings.CutPrefix(rest, "\uFFFD"); found {
			// Standing alone, it may be the subject of the text.
			next, _ := utf8.DecodeRuneInString(after)
			if unicode.IsLetter(previous) || unicode.IsLetter(next) || strings.HasPrefix(after, "\uFFFD") {
				return at
			}
			continue
		}
		length := misread(rest)
		western := strings.HasPrefix(rest, "â€") ||
			(strings.HasPrefix(rest, "Ã") || strings.HasPrefix(rest, "Â")) && !endsCapitals(previous, rest)
		if length > 0 && (western || misread(rest[length:]) > 0) {
			return at
		}
	}
	return -1
}

// endsCapitals reports whether a word in capitals, such as “IRMÃ”, ends at the start of rest.
func endsCapitals(previous rune, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest[len("Ã"):])
	return unicode.IsUpper(previous) && strings.ContainsRune("”’»…®™", next)
}

// misread returns the length of the start of text that in Windows-1252 is one character of UTF-8, or 0.
func misread(text string) int {
	var raw []byte
	for at, r := range text {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if r >= 0x80 && r < 0xa0 { // As Latin-1 has them.
			b = byte(r)
			ok = true
		}
		raw = append(raw, b)
		if !ok || b < utf8.RuneSelf {
			return 0
		}
		if utf8.FullRune(raw) {
			if !utf8.Valid(raw) {
				return 0
			}
			return at + utf8.RuneLen(r)
		}
	}
	return 0
}

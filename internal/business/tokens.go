package business

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// token is a run of digits, a run of letters, or one character of Japanese or Chinese.
// Its text is empty at either end of the prose.
type token struct {
	text string
	// gap is the spaces and punctuation that were crossed to reach it, and start its offset.
	gap   string
	start int
}

func (t token) end() int       { return t.start + len(t.text) }
func (t token) isNumber() bool { return t.text != "" && isDigit(t.text[0]) }

func (t token) isCapitalised() bool {
	r, _ := utf8.DecodeRuneInString(t.text)
	return unicode.IsUpper(r)
}

// crossesLine reports whether the token is on another line than the place that it was reached from.
func (t token) crossesLine() bool { return t.text == "" || strings.IndexByte(t.gap, '\n') >= 0 }

// mark returns the gap without its spaces.
func (t token) mark() string { return strings.TrimSpace(t.gap) }

// gapOnLine returns the gap of a token that was reached forwards, up to any line's end.
func (t token) gapOnLine() string {
	gap, _, _ := strings.Cut(t.gap, "\n")
	return gap
}

// isSpaced reports whether the gap is only space, within a line.
func (t token) isSpaced() bool { return t.gap != "" && t.mark() == "" && !t.crossesLine() }

func isDigit(c byte) bool    { return c-'0' <= 9 }
func isUpper(c byte) bool    { return c-'A' < 26 }
func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// dashes has the long-vowel mark too, which is often typed for a hyphen in Japanese.
const dashes = "-‐‑‒–—―−ー"

func consistsOf(s, characters string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(characters, r) })
}

type class uint8

const (
	punctuation class = iota
	digit
	letter
	ideograph
)

func classOf(r rune) class {
	switch {
	case r >= '0' && r <= '9':
		return digit
	case r|0x20 >= 'a' && r|0x20 <= 'z':
		return letter
	case r < 0xc0 || r == 'ー' || !unicode.IsLetter(r):
		return punctuation
	case r >= 0x2e80:
		return ideograph
	}
	return letter
}

// prose is text that is split into tokens only where it is looked at.
type prose string

// byteAt is zero outside the text.
func (p prose) byteAt(at int) byte {
	if at < 0 || at >= len(p) {
		return 0
	}
	return p[at]
}

// startsWord finds the seam in "MondayClosed", which is what two inline elements give.
func (p prose) startsWord(at int) bool { return isUpper(p.byteAt(at)) && p.byteAt(at-1)-'a' < 26 }

// after returns the first token from an offset on.
func (p prose) after(from int) token {
	start, end, kind := len(p), len(p), punctuation
	for i, r := range string(p[from:]) {
		if c := classOf(r); kind == punctuation && c != punctuation {
			start, kind = from+i, c
		} else if c != kind || c == ideograph || p.startsWord(from+i) {
			end = from + i
			break
		}
	}
	return token{string(p[start:end]), string(p[from:start]), start}
}

// before returns the last token up to an offset.
func (p prose) before(to int) token {
	start, end, kind := to, 0, punctuation
	for start > 0 {
		r, size := utf8.DecodeLastRuneInString(string(p[:start]))
		if c := classOf(r); kind == punctuation && c != punctuation {
			end, kind = start, c
		} else if c != kind || c == ideograph || p.startsWord(start) && kind == letter {
			break
		}
		start -= size
	}
	return token{string(p[start:end]), string(p[end:to]), start}
}

// standsApart reports whether a stretch is a line, or an item of one, and so not part of a sentence.
func (p prose) standsApart(start, end int) bool {
	parts := func(t token) bool {
		return t.crossesLine() || strings.ContainsAny(t.gap, "|·•–—:") || t.gap == " - "
	}
	return parts(p.before(start)) && parts(p.after(end))
}

func tokenise(text string) (tokens []token) {
	for t := prose(text).after(0); t.text != ""; t = prose(text).after(t.end()) {
		tokens = append(tokens, t)
	}
	return tokens
}

var spellings = strings.NewReplacer("ß", "ss", "ae", "a", "oe", "o", "ue", "u", "'", "", "’", "", "&", " and ")

// fold removes differences of case, width and accent, and of "ü" from "ue".
func fold(text string) string {
	return spellings.Replace(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text)))
}

// nameKey is the same for two ways of writing one name.
func nameKey(name string) string {
	var key strings.Builder
	for _, t := range tokenise(fold(name)) {
		key.WriteString(t.text)
	}
	return key.String()
}

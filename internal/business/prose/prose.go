// Package prose splits visible text into tokens on demand, forwards or backwards from any offset, and looks them up in word lists.
package prose

import (
	"encoding/binary"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token is a run of digits, a run of letters, or one character of Japanese or Chinese.
// Its text is empty at either end of the prose.
type Token struct {
	Text string
	// Gap is the spaces and punctuation that were crossed to reach it, and Start its offset.
	Gap   string
	Start int
}

// End returns the offset after the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// IsNumber reports whether it is a run of digits.
func (t Token) IsNumber() bool { return t.Text != "" && IsDigit(t.Text[0]) }

// IsCapitalised reports whether it starts with a capital.
func (t Token) IsCapitalised() bool {
	r, _ := utf8.DecodeRuneInString(t.Text)
	return unicode.IsUpper(r)
}

// CrossesLine reports whether the token is on another line than the place that it was reached from.
func (t Token) CrossesLine() bool { return t.Text == "" || strings.IndexByte(t.Gap, '\n') >= 0 }

// Mark returns the gap without its spaces.
func (t Token) Mark() string { return strings.TrimSpace(t.Gap) }

// GapOnLine returns the gap of a token that was reached forwards, up to any line's end.
func (t Token) GapOnLine() string {
	gap, _, _ := strings.Cut(t.Gap, "\n")
	return gap
}

// IsSpaced reports whether the gap is only space, within a line.
func (t Token) IsSpaced() bool {
	if t.Gap == " " {
		return t.Text != ""
	}
	return t.Gap != "" && t.Mark() == "" && !t.CrossesLine()
}

type class uint8

const (
	punctuation class = iota
	digit
	letter
	ideograph
)

func classOf(r rune) class {
	if uint32(r) < utf8.RuneSelf {
		return asciiClasses[r]
	}
	return classBeyondASCII(r)
}

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for c := range byte(len(classes)) {
		if IsDigit(c) {
			classes[c] = digit
		} else if IsAlphanumeric(c) {
			classes[c] = letter
		}
	}
	return classes
}()

func classBeyondASCII(r rune) class {
	switch {
	case r < 0xc0 || r == 'ー' || !unicode.IsLetter(r):
		return punctuation
	case r >= 0x2e80:
		return ideograph
	}
	return letter
}

// Text is text that is split into tokens only where it is looked at.
type Text string

// ByteAt is zero outside the text.
func (p Text) ByteAt(at int) byte {
	if at < 0 || at >= len(p) {
		return 0
	}
	return p[at]
}

// startsWord finds the boundary in "MondayClosed", which is what two adjacent inline elements give.
func (p Text) startsWord(at int) bool { return IsUpper(p.ByteAt(at)) && p.ByteAt(at-1)-'a' < 26 }

// After returns the first token from an offset on.
func (p Text) After(from int) Token {
	start, end, kind := len(p), len(p), punctuation
	for i, r := range string(p[from:]) {
		if c := classOf(r); kind == punctuation && c != punctuation {
			start = from + i
			kind = c
		} else if c != kind || c == ideograph || p.startsWord(from+i) {
			end = from + i
			break
		}
	}
	return Token{string(p[start:end]), string(p[from:start]), start}
}

// Before returns the last token up to an offset.
func (p Text) Before(to int) Token {
	start, end, kind := to, 0, punctuation
	for start > 0 {
		r, size := rune(p[start-1]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeLastRuneInString(string(p[:start]))
		}
		if c := classOf(r); kind == punctuation && c != punctuation {
			end, kind = start, c
		} else if c != kind || c == ideograph || p.startsWord(start) && kind == letter {
			break
		}
		start -= size
	}
	return Token{string(p[start:end]), string(p[end:to]), start}
}

// Tokens yields all of them.
func (p Text) Tokens() iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for t := p.After(0); t.Text != "" && yield(t); {
			t = p.After(t.End())
		}
	}
}

// StandsAlone reports whether a span is a line, or an item of one, and so not part of a sentence.
func (p Text) StandsAlone(start, end int) bool {
	separates := func(t Token) bool {
		return t.CrossesLine() || strings.ContainsAny(t.Gap, "|·•–—:") || t.Gap == " - "
	}
	return separates(p.Before(start)) && separates(p.After(end))
}

// NextDigit returns the offset of the next digit, or the text's length. Most of the time for a page goes
// here, so it tests eight bytes at once.
func (p Text) NextDigit(at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(p); at += 8 {
		x := binary.LittleEndian.Uint64([]byte(p[at:at+8])) ^ ones*'0'
		// Digits become 0 to 9, and a byte below 10 borrows from its top bit.
		if (x-ones*10)&^x&tops != 0 {
			break
		}
	}
	for at < len(p) && !IsDigit(p[at]) {
		at++
	}
	return at
}

// IsIdeograph reports whether a character is a token by itself.
func IsIdeograph(r rune) bool { return classOf(r) == ideograph }

// IsAlphanumeric reports whether a byte is an ASCII letter or digit.
func IsAlphanumeric(c byte) bool { return IsDigit(c) || IsUpper(c&^0x20) }

// The limits on a value.
const (
	// MaxValue is the most characters that a value from visible text has.
	MaxValue = 200
	// MaxField is the most bytes that a value from structured data or a link has.
	MaxField = 1000
)

// The characters that several readers look for.
const (
	// Dashes has the long-vowel mark too, which is often typed for a hyphen in Japanese.
	Dashes     = "-‐‑‒–—―−ー"
	Currencies = "$€£¥₹円"
)

// IsDigit reports whether a byte is an ASCII digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsUpper reports whether a byte is an ASCII capital.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsYear reports whether a number looks like a year.
func IsYear(s string) bool { return len(s) == 4 && (s[:2] == "19" || s[:2] == "20") }

// ConsistsOf reports whether s has only white space and the given characters.
func ConsistsOf(s, characters string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(characters, r) })
}

// IsRangeMark reports whether punctuation joins the ends of a range.
func IsRangeMark(mark string) bool { return mark != "" && ConsistsOf(mark, Dashes+"~〜→") }

// OneLine collapses white space and closes an open bracket. It copies, so that a value does not keep the page's text in memory.
func OneLine(text string) string {
	line := strings.Join(strings.Fields(text), " ")
	return strings.Clone(line + ClosingBracket(line))
}

// ClosingBracket returns the bracket that a text has left open, if any.
func ClosingBracket(text string) string {
	if strings.Count(text, "(") == strings.Count(text, ")")+1 {
		return ")"
	}
	return ""
}

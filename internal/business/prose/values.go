package prose

import (
	"strings"
	"unicode"
)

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

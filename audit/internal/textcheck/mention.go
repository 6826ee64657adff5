package textcheck

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	// filler matches "lorem ipsum" where the usual Latin or English follows it, or no word does.
	filler = regexp.MustCompile(`(?i)^lorem ipsum(?:,? (?:dolor|sit|amet|lorem|consectetur|is simply)|[ .!…]*(?:\n|$)|[.!…])`)
	// quotedCharacter matches one garbled character between quotation marks.
	quotedCharacter = regexp.MustCompile(`^["'“‘][^\x00-\x7f]{2,3}["'”’]`)
)

// FindFiller is [FindPlaceholder], but passes over a mention such as “Lorem ipsum generator”.
func FindFiller(text string) int {
	if !strings.Contains(text, "psum") && !strings.Contains(text, "PSUM") { // A rare first letter makes this quick.
		return -1
	}
	return findUse(text, FindPlaceholder, func(at int) bool { return !filler.MatchString(text[at:]) })
}

// FindGarbled is [FindMojibake], but passes over a character that is quoted as an example.
func FindGarbled(text string) int {
	if !strings.Contains(text, "\xc3") && !strings.Contains(text, "\xef") { // Each mark starts with one of these bytes.
		return -1
	}
	return findUse(text, FindMojibake, func(at int) bool {
		_, size := utf8.DecodeLastRuneInString(text[:at])
		return quotedCharacter.MatchString(text[at-size:])
	})
}

// findUse returns the first place that find finds and that is no mere mention, or -1.
func findUse(text string, find func(string) int, isMention func(at int) bool) int {
	for from := 0; ; {
		at := find(text[from:])
		if at < 0 {
			return -1
		}
		if at += from; !isMention(at) {
			return at
		}
		rest := strings.IndexAny(text[at:], " \n")
		if rest < 0 {
			return -1
		}
		from = at + rest + 1
	}
}

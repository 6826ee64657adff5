package textutil

import (
	"strings"
	"unicode"
)

// Plain returns text in lower case, with one space for all that is not a letter or a digit.
func Plain(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), " ")
}

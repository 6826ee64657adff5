package business

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// token is a run of digits, a run of letters, or one character of Japanese or Chinese.
type token struct {
	text string
	// gap is the spaces and punctuation before it, and start its offset.
	gap   string
	start int
}

func (t token) isNumber() bool { return t.text != "" && t.text[0] >= '0' && t.text[0] <= '9' }

func (t token) isCapitalised() bool {
	r, _ := utf8.DecodeRuneInString(t.text)
	return unicode.IsUpper(r)
}

func tokenise(text string) []token {
	const (
		other = iota
		digit
		letter
		ideograph
	)
	tokens := make([]token, 0, len(text)/5)
	previous, start, end := other, 0, 0
	finish := func(at int) {
		if previous != other {
			tokens, end = append(tokens, token{text[start:at], text[end:start], start}), at
		}
	}
	for at, r := range text {
		class := other
		switch {
		case r >= '0' && r <= '9':
			class = digit
		case !unicode.IsLetter(r) || r == 'ー': // The long-vowel mark is often typed for a hyphen.
		case r >= 0x2e80:
			class = ideograph
		default:
			class = letter
		}
		if class != previous || class == ideograph {
			finish(at)
			previous, start = class, at
		}
	}
	finish(len(text))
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

package business

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

func tokenize(text string) (tokens []prose.Token) {
	for t := prose.Text(text).After(0); t.Text != ""; t = prose.Text(text).After(t.End()) {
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
	for _, t := range tokenize(fold(name)) {
		key.WriteString(t.Text)
	}
	return key.String()
}

package suggest

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/search/titles"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/keyphrase"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
)

// withoutOpening cuts off what a title starts with and a sentence would not repeat.
func withoutOpening(phrase string) string {
	for _, opening := range [...]string{"how to ", "the ", "a ", "an ", "our ", "your "} {
		if len(phrase) >= len(opening) && strings.EqualFold(phrase[:len(opening)], opening) {
			return phrase[len(opening):]
		}
	}
	return phrase
}

func (x *nameIndex) titleParts(title string) []string {
	parts := slices.Collect(titles.Parts(x.site.Unnumbered(strings.ReplaceAll(title, "()", ""))))
	return slices.DeleteFunc(lists.Map(parts, x.nameIn), func(name string) bool { return name == "" })
}

// nameIn returns the name in a heading, an anchor or a part of a title.
func (x *nameIndex) nameIn(phrase string) string { return bareName(x.site.Unnumbered(phrase)) }

// slugPhrase returns the words of a title that the end of its page's URL repeats, which are those that its
// author thought essential. It is empty unless there are several.
func slugPhrase(title, url string) string {
	file := path.Base(urls.Path(url))
	slug := slices.Collect(stemming.Tokens(strings.TrimSuffix(file, path.Ext(file))))
	tokens := slices.Collect(stemming.Tokens(title))
	for i := 0; strings.Contains(file, "-") && len(slug) > 1 && i+len(slug) <= len(tokens); i++ {
		if run := tokens[i : i+len(slug)]; slices.EqualFunc(run, slug, func(a, b stemming.Token) bool { return a.Term == b.Term }) {
			return bareName(title[run[0].Start:run[len(run)-1].End])
		}
	}
	return ""
}

// bareName strips a phrase of its article and the signs around it.
func bareName(phrase string) string {
	phrase = withoutOpening(strings.TrimSpace(phrase))
	start, end := -1, 0
	for token := range stemming.Tokens(phrase) {
		end = token.End
		if start < 0 {
			start = token.Start
		}
	}
	if start < 0 {
		return ""
	}
	// The underscores of __future__ are part of the name.
	return phrase[len(strings.TrimRight(phrase[:start], "_")) : len(phrase)-len(strings.TrimLeft(phrase[end:], "_"))]
}

// nameKey is the same for the ways of writing one name: in any case, with hyphens or spaces, one or many. It is
// stricter than stemming, which would take "local" for "Localization".
func nameKey(phrase string) string {
	fields := strings.FieldsFunc(strings.ToLower(phrase), func(r rune) bool { return r == '-' || unicode.IsSpace(r) })
	for i, word := range fields {
		switch {
		case i == 0 && len(fields) > 2 && stemming.IsCommon(fields[1]): // "fix a puncture", "fixing a puncture"
			if !strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ed") {
				fields[i] = stemming.Join(word)
			}
		case len(word) <= 3 || strings.ContainsAny(word, "_."):
		case strings.HasSuffix(word, "ies"):
			fields[i] = word[:len(word)-3] + "y"
		case strings.HasSuffix(word, "xes") || strings.HasSuffix(word, "sses") || strings.HasSuffix(word, "shes"):
			fields[i] = word[:len(word)-2]
		case !strings.HasSuffix(word, "ss"):
			fields[i] = strings.TrimSuffix(word, "s")
		}
	}
	return strings.ReplaceAll(strings.Join(fields, " "), "’", "'")
}

// nameShape is how far the form of a name shows that it is one.
type nameShape uint8

const (
	shapeNone       nameShape = iota // too short, too long or only common words
	shapeWord                        // one ordinary word
	shapeLabel                       // one word all in capitals, or all without: psql, VACUUM, mailbox. It counts only as it is written.
	shapePhrase                      // several
	shapeIdentifier                  // pg_dump, HashMap, CREATE TABLE. So does this.
)

func shapeOf(language, phrase string) nameShape {
	const mostWords, mostCharacters = 8, 24
	significant, characters, all := 0, 0, 0
	for token := range stemming.Tokens(phrase) {
		all++
		switch {
		case stemming.IsCharacter(token.Term):
			characters++
		case !keyphrase.IsStopWord(language, phrase[token.Start:token.End]) && strings.ContainsFunc(token.Term, unicode.IsLetter):
			significant++
		}
	}
	fields := strings.Fields(phrase)
	switch {
	case all-characters > mostWords || characters > mostCharacters || significant == 0 && characters < 2 || len(phrase) < 3:
		return shapeNone
	case all == 1 && (phrase == strings.ToLower(phrase)) != (phrase == strings.ToUpper(phrase)):
		return shapeLabel
	case characters == 0 && len(fields) == 1 && strings.Contains(phrase, "-") && !strings.ContainsAny(phrase, "_.0123456789"):
		return shapeWord
	case characters == 0 && !slices.ContainsFunc(fields, func(word string) bool { return !isIdentifier(word) }):
		return shapeIdentifier
	case significant+characters/2 >= 2:
		return shapePhrase
	}
	return shapeWord
}

// isIdentifier reports whether a word is spelled as no ordinary one is.
func isIdentifier(word string) bool {
	for i, r := range word {
		if r == '_' || i > 0 && (r == '.' || unicode.IsDigit(r) || unicode.IsUpper(r) && word[i-1] != '-') {
			return true
		}
	}
	return false
}

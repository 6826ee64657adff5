package stemming

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
)

// Language is the primary tag of a language that has a stemmer.
type Language string

// English also serves the languages that have no stemmer, whose pages often have English words among their own.
const English Language = "en"

var stemmers = map[Language]func(*snowballstem.Env) bool{
	"ar": arabic.Stem, "da": danish.Stem, "de": german.Stem, "en": english.Stem, "es": spanish.Stem,
	"fi": finnish.Stem, "fr": french.Stem, "ga": irish.Stem, "hu": hungarian.Stem, "it": italian.Stem,
	"nb": norwegian.Stem, "nl": dutch.Stem, "nn": norwegian.Stem, "no": norwegian.Stem, "pt": portuguese.Stem,
	"ro": romanian.Stem, "ru": russian.Stem, "sv": swedish.Stem, "ta": tamil.Stem, "tr": turkish.Stem,
}

// LanguageOf returns the language by which the words of a primary tag are stemmed.
func LanguageOf(primary string) Language {
	if stemmers[Language(primary)] == nil {
		return English
	}
	return Language(primary)
}

// Stem returns the [Plain] stem of a word that is in [Lower] form. The accents go last, as the stemmers' rules need them.
func (l Language) Stem(word string) string {
	if isNumber(word) {
		return word
	}
	env := snowballstem.NewEnv(strings.ReplaceAll(word, "ё", "е")) // The Russian stemmer expects this of its caller.
	stemmers[LanguageOf(string(l))](env)
	return Plain(env.Current())
}

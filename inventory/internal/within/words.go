package within

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/storage"
)

// match is a passage, with how many of a query's words and phrases it has, and how many of those are in its headings too.
type match struct {
	storage.Passage
	count, inHeadings int
}

// Find returns the passages that have all of a query's words, or else those that have the most and every quoted phrase.
// Those with more of the words in their headings come first, and otherwise they keep their order.
func Find(passages []storage.Passage, query string, language stemming.Language) (found []storage.Passage, haveAll bool) {
	words, phrases := newStemmer(language, query), fulltext.Parse(query).Phrases()
	for i := range phrases {
		phrases[i].Text = words.terms(phrases[i].Text)
	}
	var best []match
	most := 1
	for _, passage := range passages {
		next := words.match(passage, phrases)
		if next.count > most {
			best, most = nil, next.count
		}
		if next.count == most {
			best = append(best, next)
		}
	}
	slices.SortStableFunc(best, func(a, b match) int { return cmp.Compare(b.inHeadings, a.inHeadings) })
	return lists.Map(best, func(m match) storage.Passage { return m.Passage }), most >= len(phrases)
}

func (s stemmer) match(passage storage.Passage, phrases []storage.TextPhrase) match {
	found := match{Passage: passage}
	headings, text := s.terms(strings.Join(passage.Headings, "\n")), s.terms(passage.Text)
	for _, phrase := range phrases {
		switch {
		case strings.Contains(text, phrase.Text):
			found.count++
			if strings.Contains(headings, phrase.Text) {
				found.inHeadings++
			}
		case phrase.Required:
			return match{}
		}
	}
	return found
}

// stemmer gives a word of a text the stem of a query's word if some spellings of the two have the same stem.
type stemmer struct {
	language stemming.Language
	// sought has the stem of each of the query's words, under those of all its spellings.
	sought map[string]string
	// known has the result for each word that has been met.
	known map[string]string
}

func newStemmer(language stemming.Language, query string) stemmer {
	s := stemmer{language, map[string]string{}, map[string]string{}}
	for start, end := range stemming.Words(query) {
		word := query[start:end]
		s.known[word] = s.stem(word)
		for _, stem := range s.stemsOf(word) {
			s.sought[stem] = s.known[word]
		}
	}
	return s
}

// stemsOf returns the stem of a word as it is written, and then those of its other spellings.
func (s stemmer) stemsOf(word string) []string {
	word = stemming.Lower(word)
	return lists.Map(slices.Compact(append([]string{word}, stemming.Spellings(word)...)), s.language.Stem)
}

func (s stemmer) stem(word string) string {
	stems := s.stemsOf(word)
	for _, stem := range stems {
		if sought, ok := s.sought[stem]; ok {
			return sought
		}
	}
	return stems[0]
}

// terms returns a text's stems, with a space on both sides of each.
func (s stemmer) terms(text string) string {
	terms := []byte{' '}
	for start, end := range stemming.Words(text) {
		word := text[start:end]
		if s.known[word] == "" {
			s.known[word] = s.stem(word)
		}
		terms = append(append(terms, s.known[word]...), ' ')
	}
	return string(terms)
}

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
	words := stemmer{language, map[string]string{}}
	phrases := fulltext.Parse(query).Phrases()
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

// stemmer keeps the stems that it has made.
type stemmer struct {
	language stemming.Language
	stems    map[string]string
}

// terms returns a text's stems, with a space on both sides of each.
func (s stemmer) terms(text string) string {
	terms := []byte{' '}
	for start, end := range stemming.Words(text) {
		word := text[start:end]
		if s.stems[word] == "" {
			s.stems[word] = s.language.Stem(stemming.Lower(word)) + " "
		}
		terms = append(terms, s.stems[word]...)
	}
	return string(terms)
}

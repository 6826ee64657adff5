package textindex

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxClues is how many a search may have before no more pieces are added.
const maxClues = 64

// Search is a query, and where the index has its words.
type Search struct {
	// Respellings are for the words that no page has.
	Respellings []Respelling

	index *Index
	clues []*clue
}

// clue is a word or a phrase that is looked for.
type clue struct {
	text    string
	role    role
	weight  float64
	pattern fulltext.Pattern
	// found and synonyms are in order of position.
	found, synonyms []occurrence
	// next is the index of the clue that was typed after it.
	next int
}

type role uint8

const (
	wanted role = iota
	required
	// supporting adds to the score of what another clue finds, as "os" does to that of "os.path".
	supporting
)

// occurrence is where a clue starts, and how near the form there is to the one that was typed, up to 1.
type occurrence struct {
	position int
	weight   float64
}

// Search looks up some phrases.
func (x *Index) Search(ctx context.Context, phrases []storage.TextPhrase) (*Search, error) {
	s := &Search{index: x}
	for _, phrase := range phrases {
		role := wanted
		if phrase.Required {
			role = required
		}
		if err := s.add(ctx, phrase.Text, role); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Search) add(ctx context.Context, text string, role role) error {
	c, err := s.index.find(ctx, text)
	if err != nil {
		return err
	}
	c.role = role
	s.clues = append(s.clues, c)
	switch {
	case role == supporting:
		c.weight = pieceWeight
	case role == wanted && len(c.pattern) == 1:
		err = s.widen(ctx, c)
	case role == wanted:
		err = s.addPieces(ctx, c)
	}
	c.next = len(s.clues)
	return err
}

// addPieces adds those of a phrase, which take its place if no page has it.
func (s *Search) addPieces(ctx context.Context, phrase *clue) error {
	role := supporting
	if len(phrase.found) == 0 {
		role = wanted
	}
	for _, piece := range fulltext.Pieces(phrase.text) {
		if len(s.clues) >= maxClues || slices.ContainsFunc(s.clues, func(c *clue) bool { return c.text == piece }) {
			continue
		}
		if err := s.add(ctx, piece, role); err != nil {
			return err
		}
	}
	return nil
}

// widen gives a word its weight and its synonyms, and respells it if no page has it.
func (s *Search) widen(ctx context.Context, c *clue) error {
	var terms []string
	for _, stem := range stemming.Synonyms(stemming.Join(c.text)) {
		terms = append(terms, stem+" "+string(stemming.English))
	}
	synonyms, err := s.index.under(ctx, terms)
	if err != nil {
		return err
	}
	c.weight, c.synonyms = weightOf(c.text), occurrencesOf(synonyms, "")
	if len(c.found) > 0 {
		return nil
	}
	return s.respell(ctx, c, terms != nil || stemming.IsVague(c.text), synonyms)
}

func weightOf(word string) float64 {
	switch {
	case stemming.IsVague(word):
		return vagueWeight
	case strings.ContainsFunc(strings.TrimLeftFunc(word, unicode.IsUpper), unicode.IsUpper): // such as "getLogger"
		return identifierWeight
	}
	return 1
}

// find looks up a word or a phrase.
func (x *Index) find(ctx context.Context, text string) (*clue, error) {
	c := &clue{text: text, weight: 1}
	for start, end := range stemming.Words(text) {
		word := stemming.Lower(text[start:end])
		forms, err := x.formsOf(ctx, word)
		if err != nil {
			return nil, err
		}
		if len(c.pattern) == 0 {
			c.found = occurrencesOf(forms, word)
		} else if len(c.found) > 0 {
			c.found = followedBy(c.found, len(c.pattern), occurrencesOf(forms, word))
		}
		c.pattern = append(c.pattern, wordsOf(forms))
	}
	return c, nil
}

func wordsOf(forms []entry) (words []string) {
	for _, form := range forms {
		words = append(words, form.word)
	}
	return words
}

// occurrencesOf lists those of some forms, where the one that was typed counts most.
func occurrencesOf(forms []entry, typed string) []occurrence {
	if len(forms) > 1 {
		half := len(forms) / 2
		return merged(occurrencesOf(forms[:half], typed), occurrencesOf(forms[half:], typed))
	}
	var found []occurrence
	for _, form := range forms {
		weight := otherFormWeight
		if form.word == typed {
			weight = 1
		}
		found = make([]occurrence, 0, len(form.positions))
		for position := range numbersOf(form.positions) {
			found = append(found, occurrence{position, weight})
		}
	}
	return found
}

func merged(a, b []occurrence) []occurrence {
	both := make([]occurrence, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if b[0].position < a[0].position {
			a, b = b, a
		}
		both, a = append(both, a[0]), a[1:]
	}
	return append(append(both, a...), b...)
}

// followedBy keeps those of some occurrences that have one of the next at a distance after them.
func followedBy(found []occurrence, distance int, next []occurrence) []occurrence {
	kept := found[:0]
	for _, o := range found {
		for len(next) > 0 && next[0].position < o.position+distance {
			next = next[1:]
		}
		if len(next) > 0 && next[0].position == o.position+distance {
			kept = append(kept, occurrence{o.position, min(o.weight, next[0].weight)})
		}
	}
	return kept
}

// between returns those of some occurrences that are at or after start and before end.
func between(found []occurrence, start, end int) []occurrence {
	at := func(position int) int {
		i, _ := slices.BinarySearchFunc(found, position, func(o occurrence, position int) int { return cmp.Compare(o.position, position) })
		return i
	}
	return found[at(start):at(end)]
}

// Patterns returns what shows in a text why it was found.
func (s *Search) Patterns() (patterns []fulltext.Pattern) {
	for _, c := range s.clues {
		if c.role != supporting && len(c.found) > 0 {
			patterns = append(patterns, c.pattern)
		}
	}
	return patterns
}

// Phrases returns what is searched for, in the terms of another index.
func (s *Search) Phrases() (phrases []storage.TextPhrase) {
	for _, c := range s.clues {
		if c.role != supporting {
			phrases = append(phrases, storage.TextPhrase{Text: c.text, Required: c.role == required})
		}
	}
	for _, respelling := range s.Respellings {
		for _, text := range respelling.Searched {
			phrases = append(phrases, storage.TextPhrase{Text: text})
		}
	}
	return phrases
}

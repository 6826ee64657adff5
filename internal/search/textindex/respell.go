package textindex

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
)

// These are in letters. A shorter word has too many neighbours to guess among.
const (
	shortestPrefix = 3
	// A word may have one slip from the first length on, and two from the second.
	oneSlipFrom, twoSlipsFrom = 4, 8
	longestCompound           = 20
)

// maxRespellings is the most words that stand in for one.
const maxRespellings = 5

// Respelling is a word that no page has, and what is searched for in its place, the likeliest first.
type Respelling struct {
	Typed    string
	Searched []string
}

// respell tries a word as two, as the start of longer ones, and as a slip of the keys, which an everyday word is not.
// The only near spellings of such a word are among its synonyms, as "color" is among those of "colour".
func (s *Search) respell(ctx context.Context, c *clue, isEveryday bool, synonyms []entry) error {
	word := stemming.Plain(stemming.Lower(c.text))
	letters := []rune(word)
	if len(letters) < shortestPrefix || !slices.ContainsFunc(letters, unicode.IsLetter) {
		return nil
	}
	candidates, err := s.index.wordsNear(ctx, letters)
	if err != nil {
		return err
	}
	chosen := commonest(candidates, func(other string) bool { return strings.HasPrefix(other, word) })
	switch {
	case chosen != nil:
	case isEveryday:
		chosen = nearest(synonyms, letters)
	default:
		if split, err := s.split(ctx, c, letters); split || err != nil {
			return err
		}
		chosen = nearest(candidates, letters)
	}
	return s.substitute(ctx, c, chosen)
}

// wordsNear returns the words that start with the first or the second of some letters.
func (x *Index) wordsNear(ctx context.Context, letters []rune) (words []entry, err error) {
	for _, first := range slices.Compact([]rune{letters[0], letters[1]}) {
		entries, err := x.startingWith(ctx, string(first))
		if err != nil {
			return nil, err
		}
		words = append(words, entries...)
	}
	return slices.DeleteFunc(words, func(e entry) bool { return len(e.positions) == 0 }), nil
}

// split reports whether some page writes a word as two, such as "e-bike" for "ebike", and if so looks for those.
func (s *Search) split(ctx context.Context, c *clue, letters []rune) (bool, error) {
	if len(letters) < oneSlipFrom || len(letters) > longestCompound {
		return false, nil
	}
	for at := 1; at < len(letters); at++ {
		apart, err := s.index.find(ctx, string(letters[:at])+" "+string(letters[at:]))
		if err != nil {
			return false, err
		}
		isFirst := func(form string) bool { return stemming.Plain(form) == string(letters[:at]) } // and not just its stem
		if len(apart.found) > 0 && slices.ContainsFunc(apart.pattern[0], isFirst) {
			c.pattern, c.found = apart.pattern, apart.found
			s.Respellings = append(s.Respellings, Respelling{c.text, []string{apart.text}})
			return true, nil
		}
	}
	return false, nil
}

// substitute has a clue look for all forms of some other words.
func (s *Search) substitute(ctx context.Context, c *clue, chosen []entry) error {
	if chosen == nil {
		return nil
	}
	var terms []string
	respelling := Respelling{Typed: c.text}
	for _, e := range chosen {
		terms = append(terms, e.term)
		if !slices.Contains(respelling.Searched, e.word) {
			respelling.Searched = append(respelling.Searched, e.word)
		}
	}
	forms, err := s.index.under(ctx, terms)
	c.pattern, c.found = fulltext.Pattern{wordsOf(forms)}, occurrencesOf(forms, chosen[0].word)
	c.weight = respelledWeight
	s.Respellings = append(s.Respellings, respelling)
	return err
}

// commonest returns the commonest of the words that have a spelling that fits, one for each term.
func commonest(words []entry, fits func(spelling string) bool) (chosen []entry) {
	words = slices.DeleteFunc(slices.Clone(words), func(e entry) bool { return !slices.ContainsFunc(stemming.Spellings(e.word), fits) })
	slices.SortStableFunc(words, func(a, b entry) int { return cmp.Compare(len(b.positions), len(a.positions)) })
	for _, word := range words {
		if len(chosen) < maxRespellings && !slices.ContainsFunc(chosen, func(e entry) bool { return e.term == word.term }) {
			chosen = append(chosen, word)
		}
	}
	return chosen
}

// nearest returns the words that are the fewest slips from some letters. With a digit those are a code, which one slip makes another.
func nearest(words []entry, letters []rune) []entry {
	if slices.ContainsFunc(letters, unicode.IsDigit) {
		return nil
	}
	for i, shortest := range []int{oneSlipFrom, twoSlipsFrom} {
		if len(letters) < shortest {
			break
		}
		if chosen := commonest(words, func(other string) bool { return isWithin(i+1, letters, []rune(other)) }); chosen != nil {
			return chosen
		}
	}
	return nil
}

// isWithin reports whether so many slips turn one word into another. A slip adds, drops or changes a letter, or swaps two.
func isWithin(slips int, a, b []rune) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a) == 0 || len(b) == 0:
		return len(a)+len(b) <= slips
	case slips == 0:
		return false
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && isWithin(slips-1, a[2:], b[2:]):
		return true
	}
	return isWithin(slips-1, a[1:], b) || isWithin(slips-1, a, b[1:]) || isWithin(slips-1, a[1:], b[1:])
}

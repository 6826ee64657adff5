package fulltext

import (
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/search/titles"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Subject is the distinct terms of some phrases, without the common ones.
type Subject []string

// SubjectOf returns the subject of a search.
func SubjectOf(phrases []storage.TextPhrase) (subject Subject) {
	for _, phrase := range phrases {
		subject = subject.with(phrase.Text)
	}
	return subject
}

func (s Subject) with(text string) Subject {
	for token := range stemming.Tokens(text) {
		if !token.Common && !slices.Contains(s, token.Term) {
			s = append(s, token.Term)
		}
	}
	return s
}

// NamedBy returns how nearly a title is the subject's name, from 0 to 1: the share of the subject that a part
// of the title has, times the share of that part that is the subject. Numbers, as of a chapter, count only
// if they were asked for.
func (s Subject) NamedBy(title string) (best float64) {
	for part := range titles.Parts(title) {
		var shared, others float64
		for _, term := range Subject(nil).with(part) {
			if slices.Contains(s, term) {
				shared++
			} else if term[0] < '0' || term[0] > '9' {
				others++
			}
		}
		if shared > 0 {
			best = max(best, shared/float64(len(s))*shared/(shared+others))
		}
	}
	return best
}

// These are in terms.
const (
	// opening is how much of a text says what it is about.
	opening = 120
	// nearby is the distance within which words count as being together.
	nearby = 15
)

// synonymWeight is what a synonym counts for, where the word itself counts 1.
const synonymWeight = 0.7

// Coverage measures how much of a subject pages have.
type Coverage struct {
	size int
	// slots has, for each term, the slots that it fills: twice the index of a subject's term, plus one for a synonym.
	slots map[string][]int
}

// Coverage returns the measure for the subject.
func (s Subject) Coverage() Coverage {
	c := Coverage{size: len(s), slots: map[string][]int{}}
	for i, term := range s {
		c.slots[term] = []int{2 * i}
		for _, synonym := range stemming.Synonyms(term) {
			if !slices.Contains(s, synonym) {
				c.slots[synonym] = append(c.slots[synonym], 2*i+1)
			}
		}
	}
	return c
}

// Of returns the share of the subject that a page has in its opening, and the greatest share that it has close
// together anywhere. A word of its title counts as being everywhere.
func (c Coverage) Of(title, text string) (inOpening, together float64) {
	if c.size == 0 {
		return 0, 0
	}
	until := make([]int, 2*c.size) // the position up to which each slot is filled
	for token := range stemming.Tokens(title) {
		for _, slot := range c.slots[token.Term] {
			until[slot] = math.MaxInt
		}
	}
	inOpening = shareAfter(0, until)
	together, position := inOpening, 0
	for token := range stemming.Tokens(text) {
		position++
		if together == 1 && (position > opening || inOpening == 1) {
			break
		}
		for _, slot := range c.slots[token.Term] {
			until[slot] = max(until[slot], position+nearby)
			together = max(together, shareAfter(position, until))
			if position <= opening {
				inOpening = shareAfter(0, until)
			}
		}
	}
	return inOpening, together
}

func shareAfter(position int, until []int) (share float64) {
	for slot := 0; slot < len(until); slot += 2 {
		if until[slot] > position {
			share++
		} else if until[slot+1] > position {
			share += synonymWeight
		}
	}
	return share / float64(len(until)/2)
}

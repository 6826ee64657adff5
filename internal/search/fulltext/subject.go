package fulltext

import (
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

package textindex

import (
	"cmp"
	"slices"
)

// nearDepth is how many of the best passages are weighed for nearness.
const nearDepth = 1000

// NoPassage stands for the passage of a page that matches only outside its main content, or that has none.
const NoPassage = -1

// PageMatch is a page that a search found. Scores are above 0, and seldom above 2.
type PageMatch struct {
	Page  int
	Score float64
	// Passages has at least one, and the best first.
	Passages []PassageMatch
}

// PassageMatch is one of a page's passages, which are numbered from 0, or [NoPassage].
type PassageMatch struct {
	Passage int
	Score   float64
}

// Rank returns the pages that have every required phrase, and any of the words, in order of number.
func (s *Search) Rank() (matches []PageMatch) {
	e := s.gather()
	e.addNames()
	for page, standing := range e.pages {
		if standing.isFound && int(standing.required) == e.required {
			matches = append(matches, PageMatch{Page: page, Score: standing.score, Passages: e.passagesOf(page)})
		}
	}
	e.addNearness(matches)
	for i := range matches {
		e.settle(&matches[i])
	}
	return matches
}

// passagesOf returns those of a page's passages that match, and have as many required phrases as any of them has.
func (e *evidence) passagesOf(page int) (matches []PassageMatch) {
	info := e.index.pages[page]
	standings := e.passages[info.first:info.end]
	var most uint8
	for _, s := range standings {
		most = max(most, s.required)
	}
	for i, s := range standings {
		if s.isFound && s.required == most && (most > 0 || e.pages[page].requiredAside == 0) {
			matches = append(matches, PassageMatch{i, s.score})
		}
	}
	switch {
	case matches != nil:
		return matches
	case len(standings) == 0 || e.pages[page].requiredAside > 0 || !e.pages[page].isAbout:
		return []PassageMatch{{Passage: NoPassage}}
	}
	return []PassageMatch{{0, standings[0].score}}
}

// addNearness is for the best passages only, as it takes longer than all else.
func (e *evidence) addNearness(matches []PageMatch) {
	type candidate struct {
		*PassageMatch
		number int
		rank   float64
	}
	var candidates []candidate
	for _, page := range matches {
		for i, match := range page.Passages {
			if match.Passage != NoPassage {
				number := int(e.index.pages[page.Page].first) + match.Passage
				candidates = append(candidates, candidate{&page.Passages[i], number, match.Score + pageInPassage*page.Score})
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.rank, a.rank), a.number-b.number) })
	for _, c := range candidates[:min(len(candidates), nearDepth)] {
		c.Score += e.nearness(c.number)
	}
}

// settle has a page gain from its best passage, and each passage from its page.
func (e *evidence) settle(page *PageMatch) {
	passages, best := e.index.passages[e.index.pages[page.Page].first:], 0.0
	for i, match := range page.Passages {
		weight := 1.0
		if match.Passage != NoPassage {
			weight = passages[match.Passage].weight
		}
		best = max(best, weight*match.Score)
		page.Passages[i].Score = weight * (match.Score + pageInPassage*page.Score)
	}
	page.Score += passageInPage * best
	slices.SortStableFunc(page.Passages, func(a, b PassageMatch) int { return cmp.Compare(b.Score, a.Score) })
}

package successor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Match is the successor of an old page. If there is none, it has only a reason.
type Match struct {
	URL        string
	Confidence float64
	Reason     string
}

const (
	// minConfidence is the least for which a page is proposed, and doubtful the most if something speaks against it.
	minConfidence = 0.5
	doubtful      = 0.6
	// tie is the difference in rank that decides nothing.
	tie = 0.02
)

// pairing is the evidence that a live page succeeds an old one. Each measure is from 0 to 1.
type pairing struct {
	old, live                        *Page
	text, kept, title, slug, folders float64
}

// Find returns the match of each old page, in order.
func Find(ctx context.Context, old, live []*Page) ([]Match, error) {
	x := newIndex(live)
	pairings := make([][]pairing, len(old))
	claims := map[*Page]pairing{}
	for i, page := range old {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		pairings[i] = x.pair(page)
		if len(pairings[i]) == 0 {
			continue
		}
		best := pairings[i][0]
		if rival, claimed := claims[best.live]; !claimed || best.rank() > rival.rank() {
			claims[best.live] = best
		}
	}
	matches := make([]Match, len(old))
	for i := range old {
		matches[i] = choose(pairings[i], claims)
	}
	return matches, nil
}

// pair returns the plausible successors of a page, best first.
func (x *index) pair(old *Page) (pairings []pairing) {
	for _, live := range x.candidates(old) {
		p := pairing{old: old, live: live}
		p.text, p.kept = old.text.compare(live.text)
		p.title = x.likeness(old.title, live.title)
		p.slug = x.likeness(old.slug, live.slug)
		p.folders = x.likeness(old.folders, live.folders)
		if p.confidence() >= minConfidence || p.isMerge() {
			pairings = append(pairings, p)
		}
	}
	slices.SortStableFunc(pairings, func(a, b pairing) int { return cmp.Compare(b.rank(), a.rank()) })
	return pairings
}

func choose(pairings []pairing, claims map[*Page]pairing) Match {
	free := slices.DeleteFunc(slices.Clone(pairings), func(p pairing) bool {
		return p.confidence() < minConfidence || p.isTaken(claims[p.live])
	})
	if len(free) == 0 {
		return lastResort(pairings, claims)
	}
	best := free[0]
	match := Match{best.live.URL, best.confidence(), best.evidence()}
	switch tied := slices.DeleteFunc(free[1:], func(p pairing) bool { return p.rank() < best.rank()-tie }); {
	case len(tied) > 1:
		return Match{Reason: "no target: several pages are as like it as " + best.name()}
	case len(tied) == 1:
		match.Confidence = min(match.Confidence, doubtful)
		match.Reason += ", but " + tied[0].name() + " is as like it"
	}
	return match
}

// lastResort is the match of a page that has no successor of its own.
func lastResort(pairings []pairing, claims map[*Page]pairing) Match {
	const unchanged = 0.9 // A page that only moved has taken nothing in.
	for _, p := range pairings {
		if claim := claims[p.live]; p.isMerge() && (!p.hasRival(claim) || claim.text < unchanged) {
			return Match{p.live.URL, doubtful, fmt.Sprintf("%.0f%% of its text is part of that longer page", 100*p.kept)}
		}
	}
	if len(pairings) > 0 {
		return Match{Reason: "no target: " + pairings[0].name() + " is like it, but is another page"}
	}
	return Match{Reason: "no target: no page is like it"}
}

// rank orders the candidates. Where texts are nearly the same, as those of a product's variants are, names decide.
func (p pairing) rank() float64 {
	rank := p.text + 0.5*p.title + 0.3*p.slug + 0.15*p.folders
	if p.samePlace() {
		rank += 0.5
	}
	if p.old.isList != p.live.isList {
		rank *= 0.7
	}
	return rank
}

// confidence takes each sign as an independent chance that the pages are one.
func (p pairing) confidence() float64 {
	text := 0.95 * min(1, max(0, (p.text-0.15)/0.6))
	title, slug, place := 0.65*p.title*p.title, 0.45*p.slug*p.slug, 0.0
	if p.old.text.pairs == 0 || p.live.text.pairs == 0 {
		slug = 0.6 * p.slug * p.slug // No text speaks against it.
	}
	if p.samePlace() {
		place = 0.7
	}
	if p.old.language != p.live.language && p.old.language != "" && p.live.language != "" {
		title, slug = title/2, slug/2
	}
	// An archive quotes the pages that it lists, so its text shows nothing unless it has the name too.
	if p.old.isList != p.live.isList {
		text *= max(p.title, p.slug) / 2
		title, slug = 0.7*title, 0.7*slug
	}
	return 1 - (1-text)*(1-title)*(1-slug)*(1-place)
}

func (p pairing) samePlace() bool { return p.old.place == p.live.place }

// isTaken reports whether the live page is another one: it stood beside the old page, or succeeds one that did. Copies of a
// page may share a successor.
func (p pairing) isTaken(claim pairing) bool {
	const copied = 0.97
	switch {
	case p.samePlace():
		return false
	case p.old.livedWith(p.live):
		return p.title < 1 || p.text < copied
	}
	return p.hasRival(claim) && (p.title < 1 || p.text < claim.text)
}

// hasRival reports whether the best claim to the live page is that of a page which stood beside the old one.
func (p pairing) hasRival(claim pairing) bool {
	return claim.old != nil && claim.rank() > p.rank() && p.old.livedWith(claim.old)
}

// isMerge reports whether the old page's text has become a part of a longer page, which is no archive.
func (p pairing) isMerge() bool {
	const fewestPairs = 40
	return p.kept >= 0.8 && p.old.text.pairs >= fewestPairs && 2*p.live.text.pairs >= 3*p.old.text.pairs && !p.live.isList && !p.old.isList
}

func (p pairing) name() string { return urls.Short(p.old.URL, p.live.URL) }

func (p pairing) evidence() string {
	var signs []string
	if p.text >= 0.2 {
		signs = append(signs, fmt.Sprintf("%.0f%% the same text", 100*p.text))
	}
	describe := func(name string, likeness float64) {
		if likeness == 1 {
			signs = append(signs, "the same "+name)
		} else if likeness >= 0.4 {
			signs = append(signs, "a similar "+name)
		}
	}
	describe("title", p.title)
	if p.samePlace() {
		describe("path", 1)
	} else {
		describe("slug", p.slug)
	}
	return textutil.List(signs)
}

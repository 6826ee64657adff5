package keyphrase

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/search/titles"
)

const (
	maxTerms = 8
	maxParts = 3
	// maxLabel is in characters. One phrase may be longer.
	maxLabel = 56
	// candidates is how many of a group's best phrases are considered.
	candidates = 200
	// minScore is about that of a word in two titles.
	minScore = 1.75
)

func (r *reader) isTaken(label string) bool { return r.taken[strings.ToLower(label)] }

// part is a phrase or a guide's title, as a possible part of a label.
type part struct {
	// key is empty for a guide's title.
	key, text string
	words     map[string]bool
	uses      []use
	// factor scales the weight of each document that it covers.
	factor float64
}

// score is what a part adds to a label, given how well the label covers each document already.
func (p *part) score(covered []float64) (total float64) {
	for _, u := range p.uses {
		total += max(u.weight-covered[u.document], 0)
	}
	return total * p.factor
}

// repeats returns how many of a part's words another has, whole or as the start of a longer name.
func (p *part) repeats(q *part) (count int) {
	for word := range p.words {
		for other := range q.words {
			if word == other || strings.HasPrefix(word, other+".") || strings.HasPrefix(other, word+".") {
				count++
				break
			}
		}
	}
	return count
}

// overlaps reports whether most of the words of one of two parts are in the other, or one was completed to hold it.
func (p *part) overlaps(q *part) bool {
	a, b := " "+strings.ToLower(p.text)+" ", " "+strings.ToLower(q.text)+" "
	return 2*p.repeats(q) > min(len(p.words), len(q.words)) || strings.Contains(a, b) || strings.Contains(b, a)
}

func (r *reader) name(group Group, phrases []*phrase) Name {
	none := make([]float64, len(group.Documents))
	var parts []*part
	for _, p := range phrases {
		if candidate := phrasePart(p, len(group.Documents)); !isSubset(candidate.words, r.siteWords) {
			parts = append(parts, candidate)
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(b.score(none), a.score(none)) })
	parts = parts[:min(len(parts), candidates)]
	name := Name{Terms: keyTerms(parts)}
	for _, p := range parts {
		r.complete(p, group.Documents)
	}
	for _, guide := range group.Guides {
		if guide.Title != "" && utf8.RuneCountInString(guide.Title) <= maxLabel {
			parts = append(parts, r.guidePart(guide))
		}
	}
	hasSharedPhrase := slices.ContainsFunc(parts, func(p *part) bool { return p.score(none) >= minScore })
	name.Label = group.Fallback
	if hasSharedPhrase || name.Label == "" || utf8.RuneCountInString(name.Label) > maxLabel || r.isTaken(name.Label) {
		name.Label = r.label(parts, none)
	}
	r.taken[strings.ToLower(name.Label)] = true
	return name
}

func phrasePart(p *phrase, documents int) *part {
	candidate := &part{key: p.key, text: p.spelled(), words: setOf(p.key), uses: p.uses, factor: p.focus}
	// Several words say more than one, and a phrase that no title has is more often a stock phrase than a subject.
	switch {
	case p.titled == 0:
		candidate.factor *= 0.5
	case len(candidate.words) > 1:
		candidate.factor *= 1.3 + 0.1*float64(len(candidate.words))
	}
	// What only a few documents have is a detail of theirs.
	candidate.factor *= min(1, (float64(len(p.uses))-0.8)/min(4, float64(documents)/2))
	return candidate
}

func (r *reader) guidePart(guide Guide) *part {
	candidate := &part{text: guide.Title, words: r.wordsOf(guide.Title), factor: 1.4 * guide.Focus}
	for word := range candidate.words {
		if r.template[word] {
			candidate.factor /= 2
		}
	}
	for _, document := range guide.Leads {
		candidate.uses = append(candidate.uses, use{document, 1})
	}
	return candidate
}

func isSubset(words, others map[string]bool) bool {
	for word := range words {
		if !others[word] {
			return false
		}
	}
	return true
}

func keyTerms(parts []*part) []string {
	var kept []*part
	terms := []string{}
	for _, p := range parts {
		if len(kept) < maxTerms && !slices.ContainsFunc(kept, p.overlaps) {
			kept = append(kept, p)
			terms = append(terms, p.text)
		}
	}
	return terms
}

// label joins the part that covers most of a group, and those that cover much of the rest.
func (r *reader) label(parts []*part, covered []float64) string {
	const worthAdding = 0.3
	var texts []string
	for first := 0.0; len(parts) > 0; {
		best := slices.MaxFunc(parts, func(a, b *part) int { return cmp.Compare(a.score(covered), b.score(covered)) })
		first = cmp.Or(first, best.score(covered))
		isEnough := len(texts) >= maxParts || best.score(covered) < worthAdding*first
		if len(texts) > 0 && isEnough && !r.isTaken(strings.Join(texts, ", ")) {
			break
		}
		texts = append(texts, best.text)
		for _, u := range best.uses {
			covered[u.document] = max(covered[u.document], u.weight)
		}
		room := maxLabel - utf8.RuneCountInString(strings.Join(texts, ", ")+", ")
		parts = slices.DeleteFunc(parts, func(p *part) bool {
			return p == best || p.overlaps(best) || p.key != "" && p.repeats(best) > 0 || utf8.RuneCountInString(p.text) > room
		})
	}
	if label := strings.Join(texts, ", "); !r.isTaken(label) {
		return label
	}
	return ""
}

// longestName is in characters. A longer part of a title is a headline, of which a few words may be the subject.
const longestName = 40

// complete widens a phrase by the words that stand around it in every title that has it, so that "Work Scheme"
// becomes "Cycle to Work Scheme".
func (r *reader) complete(p *part, documents []Document) {
	if strings.ContainsAny(p.text, "._") { // Such as java.net is a whole name.
		return
	}
	var before, after []string
	titled := 0
	for _, u := range p.uses {
		if u.weight < 1 {
			continue
		}
		left, right := r.around(p.key, documents[u.document].Title)
		titled++
		if titled == 1 {
			before, after = left, right
		}
		before, after = sharedStart(before, left), sharedStart(after, right)
		if len(before)+len(after) == 0 {
			return
		}
	}
	if titled > 1 { // "Tents for hire" and "Tents for sale" are not about "Tents for".
		before = r.withoutLastStops(before)
		after = r.withoutLastStops(after)
	}
	slices.Reverse(before)
	whole := strings.Trim(strings.Join(slices.Concat(before, []string{p.text}, after), " "), ",;")
	if utf8.RuneCountInString(whole) <= longestName {
		p.text = whole
	}
}

// around returns the words on each side of a phrase in its part of a title, the nearest first.
func (r *reader) around(key, title string) (before, after []string) {
	for part := range titles.Parts(title) {
		for found, spelled := range r.phrases(part) {
			if found != key {
				continue
			}
			if left, right, whole := strings.Cut(" "+part+" ", " "+spelled+" "); whole {
				before = strings.Fields(left)
				after = strings.Fields(right)
				slices.Reverse(before)
			}
			return before, after
		}
	}
	return nil, nil
}

func sharedStart(a, b []string) []string {
	for i := range a {
		if i == len(b) || !strings.EqualFold(a[i], b[i]) {
			return a[:i]
		}
	}
	return a
}

func (r *reader) withoutLastStops(words []string) []string {
	for len(words) > 0 && r.key(words[len(words)-1]) == "" {
		words = words[:len(words)-1]
	}
	return words
}

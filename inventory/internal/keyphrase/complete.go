package keyphrase

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/search/titles"
)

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

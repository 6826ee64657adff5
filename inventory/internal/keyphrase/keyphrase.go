// Package keyphrase finds the words that set groups of documents apart, and names each group in them.
package keyphrase

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/search/titles"
)

// inText is what a phrase in a document's text counts for, where one in its title counts 1.
const inText = 0.3

// Document is a page in a group.
type Document struct {
	// Title is without the site's name: see [titles.Site.Own].
	Title, Text string
}

// Group is some documents on one subject.
type Group struct {
	// Documents may be a sample of the Size that it has.
	Documents []Document
	Size      int
	// Guides are the documents that lead to others.
	Guides []Guide
	// Fallback is the label if its documents have too little in common.
	Fallback string
}

// Guide is a document, such as a chapter's table of contents, whose title may name those that it leads to.
type Guide struct {
	Title string
	// Leads has the indexes of those documents, and Focus is the share of its links that stay in the group.
	Leads []int
	Focus float64
}

// Name is what a group is called.
type Name struct {
	// Label is empty if the group has no words of its own.
	Label string
	Terms []string
}

// phrase is how one group uses a phrase.
type phrase struct {
	key       string
	spellings []spelling
	// uses has the documents that have it, and titled counts those that have it in their title.
	uses   []use
	titled int
	// focus is how much of its use in all groups falls in this one.
	focus float64
}

type spelling struct {
	text  string
	count float64
}

type use struct {
	document int
	weight   float64
}

// Names names some groups in one language. No two have the same label.
func Names(ctx context.Context, groups []Group, site titles.Site) ([]Name, error) {
	var texts []string
	for _, group := range groups {
		for _, document := range group.Documents[:min(len(group.Documents), 10)] {
			texts = append(texts, document.Title, document.Text)
		}
	}
	r := &reader{stops: stopsOf(texts), keys: map[string]string{}, template: map[string]bool{}, taken: map[string]bool{}}
	r.addTemplateStops(groups)
	found := make([][]*phrase, len(groups))
	overall := map[string]float64{}
	for i, group := range groups {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, p := range r.gather(group.Documents) {
			overall[p.key] += group.usage(p)
			if p.spellings != nil && (len(p.uses) > 1 || p.titled > 0) {
				found[i] = append(found[i], p)
			}
		}
	}
	names := make([]Name, len(groups))
	r.siteWords = r.wordsOf(site.Names()...)
	for i, group := range groups {
		for _, p := range found[i] {
			p.focus = group.usage(p) / overall[p.key]
		}
		names[i] = r.name(group, found[i])
	}
	return names, nil
}

// addTemplateStops makes stop words of those in the titles of nearly every group, such as "Review" or "Class".
func (r *reader) addTemplateStops(groups []Group) {
	const enough = 8
	counts := map[string]int{}
	for _, group := range groups {
		var all []string
		for _, document := range group.Documents {
			all = append(all, document.Title)
		}
		for word := range r.wordsOf(all...) {
			counts[word]++
		}
	}
	for key, count := range counts {
		if len(groups) >= enough && 10*count >= 7*len(groups) {
			r.template[key] = true
		}
	}
}

// usage is how much a group uses a phrase. A large group counts for more than a small one, but not in proportion,
// or it would own the words that all of them use.
func (g *Group) usage(p *phrase) float64 {
	return p.weight() / float64(len(g.Documents)) * math.Sqrt(float64(g.Size))
}

func (r *reader) gather(documents []Document) (found []*phrase) {
	known := map[string]*phrase{}
	note := func(document int, text string, weight float64) {
		for key, spelled := range r.phrases(text) {
			p := known[key]
			if p == nil {
				p = &phrase{key: key}
				known[key] = p
				found = append(found, p)
			}
			p.note(use{document, weight}, spelled)
		}
	}
	for i, document := range documents {
		note(i, document.Title, 1)
		note(i, document.Text, inText)
	}
	return found
}

func (p *phrase) note(u use, spelled string) {
	if len(p.uses) == 0 || p.uses[len(p.uses)-1].document != u.document {
		p.uses = append(p.uses, u)
		if u.weight == 1 {
			p.titled++
		}
	}
	if spelled == "" {
		return
	}
	at := slices.IndexFunc(p.spellings, func(s spelling) bool { return s.text == spelled })
	if at < 0 {
		at = len(p.spellings)
		p.spellings = append(p.spellings, spelling{text: spelled})
	}
	p.spellings[at].count += u.weight * u.weight
}

func (p *phrase) weight() (total float64) {
	for _, u := range p.uses {
		total += u.weight
	}
	return total
}

// spelled returns the phrase as it is most often written, above all in titles.
func (p *phrase) spelled() string {
	return slices.MaxFunc(p.spellings, func(a, b spelling) int { return cmp.Compare(a.count, b.count) }).text
}

func (r *reader) wordsOf(texts ...string) map[string]bool {
	set := map[string]bool{}
	for _, text := range texts {
		for w := range split(text) {
			if key := r.key(text[w.start:w.end]); key != "" {
				set[key] = true
			}
		}
	}
	return set
}

package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// anchorIndex has the anchors of each page, those on most pages first.
type anchorIndex struct {
	uses [][]*anchorUse
	// editions has each page's; see [snapshot.editionOf].
	editions []string
	// targets are the pages that have anchors, the best linked first.
	targets []int
	// causes has the uses behind each problem, and problems are those of the whole site.
	causes   map[anchorCause][]*anchorUse
	problems []AnchorProblem
}

// anchorUse is the links to one page that have one text, whatever its case.
type anchorUse struct {
	text, key string
	target    int
	// flaw is empty for a text that names its target.
	flaw AnchorProblemKind
	// pages and inContent count its sources. best are the first few, and last and lastInContent the latest plus one.
	pages, inContent, last, lastInContent int32
	best                                  []int32
	// suspects are the sources on which it is, or may be, a problem.
	suspects []int32
}

func (s *snapshot) indexAnchors(ctx context.Context, allLinksSeen bool) (*anchorIndex, error) {
	t, err := s.allLinks(ctx)
	if err != nil {
		return nil, err
	}
	index := &anchorIndex{uses: make([][]*anchorUse, len(s.pages))}
	for page := range s.pages {
		index.editions = append(index.editions, s.editionOf(page))
	}
	useOf := index.addUses(t)
	namedOn := make([]int32, len(s.pages)) // For each target, the latest source that names it, plus one.
	ranked := s.bestLinkedFirst(s.all())
	for _, page := range ranked {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		source := int32(page)
		for _, row := range t.rows[page] {
			if use := useOf[row.form]; use != nil {
				if use.count(source, row.content); use.flaw == "" {
					namedOn[use.target] = source + 1
				}
			}
		}
		for _, row := range t.rows[page] {
			if use := useOf[row.form]; use != nil && s.pages[page].Indexable {
				switches := index.editions[page] != index.editions[use.target] // "English" leads somewhere else on every page.
				use.suspect(source, &t.forms[row.form], row.content && !switches, namedOn[use.target] == source+1)
			}
		}
	}
	for page, uses := range index.uses {
		index.uses[page] = slices.DeleteFunc(uses, func(use *anchorUse) bool { return use.pages == 0 })
		slices.SortFunc(index.uses[page], func(a, b *anchorUse) int { return cmp.Or(int(b.pages-a.pages), strings.Compare(a.key, b.key)) })
	}
	index.targets = slices.DeleteFunc(ranked, func(page int) bool { return len(index.uses[page]) == 0 })
	index.causes = index.findCauses(s, allLinksSeen)
	index.problems = index.problemsOf(s, anyPage)
	return index, nil
}

// addUses returns the use that each form is of, or nil for one that is no link to a page.
func (x *anchorIndex) addUses(t *linkTable) []*anchorUse {
	type identity struct {
		target int
		key    string
	}
	known, useOf := map[identity]*anchorUse{}, make([]*anchorUse, len(t.forms))
	for i := range t.forms {
		form := &t.forms[i]
		if form.target < 0 || form.kind == storage.LinkRefresh {
			continue
		}
		id := identity{form.target, strings.ToLower(form.anchor)}
		if known[id] == nil {
			known[id] = &anchorUse{text: form.anchor, key: id.key, target: form.target, flaw: anchorFlaw(form.anchor)}
			x.uses[form.target] = append(x.uses[form.target], known[id])
		}
		useOf[i] = known[id]
	}
	return useOf
}

func (u *anchorUse) count(source int32, content bool) {
	if u.last != source+1 {
		u.last, u.pages = source+1, u.pages+1
		if len(u.best) < maxAnchorSources {
			u.best = append(u.best, source)
		}
	}
	if content && u.lastInContent != source+1 {
		u.lastInContent, u.inContent = source+1, u.inContent+1
	}
}

// suspect excuses a poor text beside a link that names the same page, as a card's picture or "Read more" is.
// A good text may still be ambiguous, unless it is a menu's or names only a part of its page.
func (u *anchorUse) suspect(source int32, form *linkForm, content, named bool) {
	poor := u.flaw != "" && !named && form.kind == storage.LinkAnchor
	if (poor || u.flaw == "" && content && !form.fragment) && (len(u.suspects) == 0 || u.suspects[len(u.suspects)-1] != source) {
		u.suspects = append(u.suspects, source)
	}
}

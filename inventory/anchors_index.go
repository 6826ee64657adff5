package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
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

func (s *cachedCrawl) indexAnchors(ctx context.Context, allLinksSeen bool) (*anchorIndex, error) {
	t, err := s.LinkTable(ctx)
	if err != nil {
		return nil, err
	}
	index := &anchorIndex{uses: make([][]*anchorUse, len(s.Pages))}
	for page := range s.Pages {
		index.editions = append(index.editions, s.editionOf(page))
	}
	useOf := index.addUses(t)
	namedOn := make([]int32, len(s.Pages)) // For each target, the latest source that names it, plus one.
	ranked := s.BestLinkedFirst(s.PageIDs())
	for _, page := range ranked {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		source := int32(page)
		for _, row := range t.ByPage[page] {
			if use := useOf[row.Form]; use != nil {
				if use.count(source, row.InContent); use.flaw == "" {
					namedOn[use.target] = source + 1
				}
			}
		}
		for _, row := range t.ByPage[page] {
			if use := useOf[row.Form]; use != nil && s.Pages[page].Indexable {
				switches := index.editions[page] != index.editions[use.target] // "English" leads somewhere else on every page.
				use.suspect(source, &t.Forms[row.Form], row.InContent && !switches, namedOn[use.target] == source+1)
			}
		}
	}
	for page, uses := range index.uses {
		index.uses[page] = slices.DeleteFunc(uses, func(use *anchorUse) bool { return use.pages == 0 })
		slices.SortFunc(index.uses[page], func(a, b *anchorUse) int { return cmp.Or(int(b.pages-a.pages), strings.Compare(a.key, b.key)) })
	}
	index.targets = slices.DeleteFunc(ranked, func(page int) bool { return len(index.uses[page]) == 0 })
	index.causes = index.findCauses(s, allLinksSeen)
	index.problems = index.problemsOf(s, snapshot.AnyPage)
	return index, nil
}

// addUses returns the use that each form is of, or nil for one that is no link to a page.
func (x *anchorIndex) addUses(t *model.LinkTable) []*anchorUse {
	type identity struct {
		target int
		key    string
	}
	known, useOf := map[identity]*anchorUse{}, make([]*anchorUse, len(t.Forms))
	for i := range t.Forms {
		form := &t.Forms[i]
		if form.Target < 0 || form.Kind == storage.LinkRefresh {
			continue
		}
		id := identity{form.Target, strings.ToLower(form.Anchor)}
		if known[id] == nil {
			known[id] = &anchorUse{text: form.Anchor, key: id.key, target: form.Target, flaw: anchorFlaw(form.Anchor)}
			x.uses[form.Target] = append(x.uses[form.Target], known[id])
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
func (u *anchorUse) suspect(source int32, form *model.LinkForm, content, named bool) {
	poor := u.flaw != "" && !named && form.Kind == storage.LinkAnchor
	if (poor || u.flaw == "" && content && !form.HasFragment) && (len(u.suspects) == 0 || u.suspects[len(u.suspects)-1] != source) {
		u.suspects = append(u.suspects, source)
	}
}

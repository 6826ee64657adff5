package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// AnchorOptions narrow an audit of anchor text.
type AnchorOptions struct {
	// Target is the URL or path of the one page whose inbound links are wanted. Default: every page.
	Target string `json:"target,omitempty"`
}

// AnchorAudit is the text of a site's internal links, and what is wrong with it.
type AnchorAudit struct {
	// Problems are in the order of their kinds' constants, and then those on most pages come first.
	Problems []AnchorProblem `json:"problems"`
	// Targets are the pages that have inbound links, the best linked first.
	Targets []AnchorTarget `json:"targets"`
	// Unknown says why links may be missing, or is empty. If it is set, no page is said to be [AnchorOnlyGeneric].
	Unknown string `json:"unknown,omitempty"`
}

// AnchorTarget is a page, and what links call it.
type AnchorTarget struct {
	Page
	// Distinct is how many different anchors it has, whatever their case. Anchors are those on most
	// pages: twenty at most, unless this target alone was asked for.
	Distinct int           `json:"distinct"`
	Anchors  []AnchorCount `json:"anchors"`
}

// AnchorCount is one text of the links to a page.
type AnchorCount struct {
	Text string `json:"text"`
	// Pages is how many pages have such a link, and InContent how many of them in their own content.
	Pages     int `json:"pages"`
	InContent int `json:"in_content"`
	// Sources are at most three of the pages, the best linked first.
	Sources []string `json:"sources"`
}

const (
	maxAnchorsOfTarget = 20
	maxAnchorSources   = 3
)

// Anchors audits the text of the links between a crawl's pages. A link counts for the page that it finally lands on.
func (inv *Inventory) Anchors(ctx context.Context, crawl *archive.Crawl, options AnchorOptions) (*AnchorAudit, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	only, err := s.anchorTarget(options.Target)
	if err != nil {
		return nil, err
	}
	audit := &AnchorAudit{Problems: []AnchorProblem{}, Targets: []AnchorTarget{}}
	if s.keptLittle() {
		audit.Unknown = "the crawl did not keep the text of links"
		return audit, nil
	}
	if audit.Unknown, err = s.hiddenLinks(ctx); err != nil {
		return nil, err
	}
	index, err := s.anchorIndex.get(ctx, func() (*anchorIndex, error) { return s.indexAnchors(ctx) })
	if err != nil {
		return nil, err
	}
	audit.Problems = index.problems(s, only, audit.Unknown == "")
	for _, page := range s.bestLinkedFirst(s.all()) {
		if uses := index.uses[page]; page == only {
			audit.Targets = append(audit.Targets, index.describe(s, page, len(uses)))
		} else if only < 0 && len(uses) > 0 {
			audit.Targets = append(audit.Targets, index.describe(s, page, maxAnchorsOfTarget))
		}
	}
	return audit, nil
}

// anchorTarget returns the page that a caller named, or -1 for none.
func (s *snapshot) anchorTarget(typed string) (int, error) {
	if typed == "" {
		return -1, nil
	}
	url, err := resolveTyped(s.crawl, typed)
	if err != nil {
		return 0, err
	}
	return s.find(url)
}

// anchorIndex has the anchors of each page, those on most pages first.
type anchorIndex struct{ uses [][]*anchorUse }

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

func (s *snapshot) indexAnchors(ctx context.Context) (*anchorIndex, error) {
	t, err := s.allLinks(ctx)
	if err != nil {
		return nil, err
	}
	index := &anchorIndex{uses: make([][]*anchorUse, len(s.pages))}
	useOf := index.addUses(t)
	namedOn := make([]int32, len(s.pages)) // For each target, the latest source that names it, plus one.
	for _, page := range s.bestLinkedFirst(s.all()) {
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
				use.suspect(source, &t.forms[row.form], row.content, namedOn[use.target] == source+1)
			}
		}
	}
	for page, uses := range index.uses {
		index.uses[page] = slices.DeleteFunc(uses, func(use *anchorUse) bool { return use.pages == 0 })
		slices.SortFunc(index.uses[page], func(a, b *anchorUse) int { return cmp.Or(int(b.pages-a.pages), strings.Compare(a.key, b.key)) })
	}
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

func (x *anchorIndex) describe(s *snapshot, page, limit int) AnchorTarget {
	uses := x.uses[page]
	target := AnchorTarget{Page: PageOf(&s.pages[page]), Distinct: len(uses), Anchors: make([]AnchorCount, min(len(uses), limit))}
	for i := range target.Anchors {
		count := AnchorCount{Text: uses[i].text, Pages: int(uses[i].pages), InContent: int(uses[i].inContent), Sources: make([]string, len(uses[i].best))}
		for j, source := range uses[i].best {
			count.Sources[j] = s.pages[source].URL
		}
		target.Anchors[i] = count
	}
	return target
}

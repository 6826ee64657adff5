package model

import (
	"context"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// LinkTable is every link of a crawl that leaves its page. Most links are written alike on many pages,
// so each form is kept once.
type LinkTable struct {
	Forms []LinkForm
	uses  [][]LinkUse
}

// LinkKey is a link as it is written, apart from its page.
type LinkKey struct {
	URL, Anchor, Rel string
	Region           storage.Region
	Kind             storage.LinkKind
	HasFragment      bool
}

// LinkForm is what the links with one key have in common.
type LinkForm struct {
	LinkKey
	Internal bool
	// Target is the page that it lands on, or nil.
	Target *Row

	mayBeContent bool
}

// LinkUse is the links of one form on one page.
type LinkUse struct {
	// Form is an index in [LinkTable.Forms].
	Form, Count int32
	// InContent is false for boilerplate, for a step such as "Next", and on a utility page.
	InContent bool
}

// LinkTable returns the site's, which is read once.
func (s *Site) LinkTable(ctx context.Context) (*LinkTable, error) {
	return s.linkTable.Get(ctx, func() (*LinkTable, error) { return s.readLinkTable(ctx) })
}

func (s *Site) readLinkTable(ctx context.Context) (*LinkTable, error) {
	t := &LinkTable{uses: make([][]LinkUse, len(s.Pages))}
	forms, useOf := map[LinkKey]int32{}, map[int32]int{}
	var uses []LinkUse
	for page, err := range s.Read(ctx, s.Pages, Links) {
		if err != nil {
			return nil, err
		}
		clear(useOf)
		uses = uses[:0]
		for i := range page.Links {
			link := &page.Links[i]
			if link.URL == "" || link.URL == page.URL {
				continue
			}
			form := t.formOf(s, forms, link)
			if use, seen := useOf[form]; seen {
				uses[use].Count++
			} else if t.Forms[form].Target != page.Row {
				useOf[form] = len(uses)
				uses = append(uses, LinkUse{Form: form, Count: 1, InContent: t.Forms[form].mayBeContent && !page.Utility()})
			}
		}
		t.uses[page.PageID] = slices.Clone(uses)
	}
	t.markContent(s)
	return t, nil
}

func (t *LinkTable) formOf(s *Site, forms map[LinkKey]int32, link *storage.Link) int32 {
	key := LinkKey{link.URL, link.Anchor, link.Rel, link.Region, link.Kind, link.Fragment != ""}
	if form, ok := forms[key]; ok {
		return form
	}
	// The link's strings would keep the whole of its page's blob in memory.
	key.Anchor = strings.Clone(key.Anchor)
	key.Rel = strings.Clone(key.Rel)
	key.Region = storage.Region(strings.Clone(string(key.Region)))
	key.Kind = storage.LinkKind(strings.Clone(string(key.Kind)))
	if row := s.Row(key.URL); row != nil {
		key.URL = row.URL
	} else {
		key.URL = strings.Clone(key.URL)
	}
	forms[key] = int32(len(t.Forms))
	t.Forms = append(t.Forms, LinkForm{key, link.Internal, s.Landing(key.URL), key.outsideNavigation()})
	return forms[key]
}

// On yields a page's links with their forms, in the order in which they first appear.
func (t *LinkTable) On(page *Row) iter.Seq2[LinkUse, *LinkForm] {
	return func(yield func(LinkUse, *LinkForm) bool) {
		for _, use := range t.uses[page.PageID] {
			if !yield(use, &t.Forms[use.Form]) {
				return
			}
		}
	}
}

// ContentTargets returns the other pages that a page's content links to, in order.
func (t *LinkTable) ContentTargets(page *Row) (targets []*Row) {
	for use, form := range t.On(page) {
		if use.InContent && form.Target.IsContent() {
			targets = append(targets, form.Target)
		}
	}
	return Unique(targets)
}

// markContent tells a page's own links from its template's. Many sites mark no landmarks, so a link is also boilerplate
// if it is [Dominant] on the site or, outside any landmark, among the pages of its language or of its folder.
func (t *LinkTable) markContent(s *Site) {
	type groupKey struct{ language, folder string }
	groups := map[groupKey][]*Row{}
	content := s.ContentPages()
	for _, page := range content {
		for _, key := range []groupKey{{page.Language, ""}, {page.Language, urls.Folder(page.URL)}} {
			groups[key] = append(groups[key], page)
		}
	}
	t.unmarkDominant(content, true)
	for _, pages := range groups {
		t.unmarkDominant(pages, false)
	}
}

func (t *LinkTable) unmarkDominant(pages []*Row, inLandmarks bool) {
	counts := map[int32]int{}
	for _, page := range pages {
		for use, form := range t.On(page) {
			if form.mayBeContent && (inLandmarks || form.Region == "") {
				counts[use.Form]++
			}
		}
	}
	for _, page := range pages {
		for i, use := range t.uses[page.PageID] {
			if use.InContent && PrevalenceOf(counts[use.Form], len(pages)) == Dominant {
				t.uses[page.PageID][i].InContent = false
			}
		}
	}
}

func (f *LinkKey) outsideNavigation() bool {
	return (f.Region == "" || f.Region == storage.RegionMain) && f.Kind != storage.LinkRefresh && !f.IsStep()
}

// IsStep reports whether a link goes through a series, as "Next" or "2" does, or to another version of its page.
func (f *LinkKey) IsStep() bool {
	for rel := range strings.FieldsSeq(f.Rel) {
		if rel == "next" || rel == "prev" || rel == "alternate" {
			return true
		}
	}
	const longest = 24
	if f.Anchor == "" || len(f.Anchor) > longest || textutil.IsStockPhrase(f.Anchor) {
		return false
	}
	switch strings.ToLower(strings.TrimFunc(f.Anchor, func(r rune) bool { return !unicode.IsLetter(r) })) {
	case "": // Arrows, or the number of a page; a longer number is a year or a name.
		return len(strings.TrimFunc(f.Anchor, func(r rune) bool { return !unicode.IsDigit(r) })) <= 2
	case "next", "prev", "previous", "up", "back", "first", "last", "older", "newer", "page", "next page", "previous page",
		"next post", "previous post", "older posts", "newer posts", "weiter", "zurück", "suivant", "précédent",
		"siguiente", "anterior", "次へ", "前へ", "下一页", "上一页":
		return !f.HasFragment
	}
	return false
}

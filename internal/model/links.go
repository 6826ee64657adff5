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
	linkForms
	uses [][]packedUse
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
	// Form is the number of the form.
	Form, Count int32
	// InContent is false for boilerplate, for a step such as "Next", and on a utility page.
	InContent bool
}

// packedUse is a [LinkUse] in eight bytes. Its count is negative unless it is in content.
type packedUse struct{ form, count int32 }

func (u packedUse) unpack() LinkUse { return LinkUse{u.form, max(u.count, -u.count), u.count > 0} }

func (u *packedUse) unmark() { u.count = min(u.count, -u.count) }

// LinkTable returns the site's, which is read once.
func (s *Site) LinkTable(ctx context.Context) (*LinkTable, error) {
	return s.linkTable.Get(ctx, func() (*LinkTable, error) { return s.readLinkTable(ctx) })
}

func (s *Site) readLinkTable(ctx context.Context) (*LinkTable, error) {
	t := &LinkTable{uses: make([][]packedUse, len(s.Pages))}
	forms, useOf := newFormBuilder(s, &t.linkForms), map[int32]int{}
	var uses []packedUse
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
			form := forms.numberOf(link)
			if use, seen := useOf[form]; seen {
				uses[use].count++
			} else if t.Form(form).Target != page.Row {
				useOf[form] = len(uses)
				uses = append(uses, packedUse{form, 1})
			}
		}
		for i := range uses {
			if page.Utility() || !t.Form(uses[i].form).mayBeContent {
				uses[i].unmark()
			}
		}
		t.uses[page.PageID] = slices.Clone(uses)
	}
	t.markContent(s)
	return t, nil
}

// On yields a page's links with their forms, in the order in which they first appear. Each form overwrites the one before.
func (t *LinkTable) On(page *Row) iter.Seq2[LinkUse, *LinkForm] {
	return func(yield func(LinkUse, *LinkForm) bool) {
		var form LinkForm
		for _, use := range t.uses[page.PageID] {
			if form = t.Form(use.form); !yield(use.unpack(), &form) {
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
	counts := make([]int32, t.Len())
	t.unmarkDominant(content, true, counts)
	for _, pages := range groups {
		t.unmarkDominant(pages, false, counts)
	}
}

// unmarkDominant needs a count for each form, which is zero before and after.
func (t *LinkTable) unmarkDominant(pages []*Row, inLandmarks bool, counts []int32) {
	for _, page := range pages {
		for use, form := range t.On(page) {
			if form.mayBeContent && (inLandmarks || form.Region == "") {
				counts[use.Form]++
			}
		}
	}
	for _, page := range pages {
		for i, use := range t.uses[page.PageID] {
			if PrevalenceOf(int(counts[use.form]), len(pages)) == Dominant {
				t.uses[page.PageID][i].unmark()
			}
		}
	}
	for _, page := range pages {
		for _, use := range t.uses[page.PageID] {
			counts[use.form] = 0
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

package model

import (
	"context"
	"iter"
	"slices"
	"strings"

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
	// InContent is false for boilerplate, and for a step such as "Next".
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
				uses = append(uses, LinkUse{Form: form, Count: 1, InContent: t.Forms[form].mayBeContent})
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
		if use.InContent && form.Target != nil {
			targets = append(targets, form.Target)
		}
	}
	return Unique(targets)
}

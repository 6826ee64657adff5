package inventory

import (
	"cmp"
	"context"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// linkTable is every link of a crawl that leaves its page. Most links are written alike on many pages,
// so each way of writing one is kept once.
type linkTable struct {
	forms []linkForm
	// rows has each page's links, in the order in which they first appear.
	rows [][]linkRow
	// fates has the URLs that are linked to and have a record, but are no ok page.
	fates map[string]linkFate
}

// linkWording is a link apart from where it stands.
type linkWording struct {
	url, anchor, rel string
	region           storage.Region
	kind             storage.LinkKind
	fragment         bool
}

type linkForm struct {
	linkWording
	internal bool
	// target is the page that it lands on, or -1.
	target int
}

// linkRow is the links of one form on one page.
type linkRow struct {
	form, count int32
	content     bool
}

type linkFate struct {
	outcome  storage.Outcome
	reason   storage.Reason
	status   int
	finalURL string
}

func (s *snapshot) allLinks(ctx context.Context) (*linkTable, error) {
	return s.linkTable.get(ctx, func() (*linkTable, error) {
		t := &linkTable{rows: make([][]linkRow, len(s.pages)), fates: map[string]linkFate{}}
		if err := t.readLinks(ctx, s); err != nil {
			return nil, err
		}
		t.markContent(s)
		return t, t.readFates(ctx, s)
	})
}

func (t *linkTable) readLinks(ctx context.Context, s *snapshot) error {
	forms, rowOf := map[linkWording]int32{}, map[int32]int{}
	var rows []linkRow
	for page, err := range s.read(ctx, s.all(), parts{links: true}) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		clear(rowOf)
		rows = rows[:0]
		for i := range page.links {
			link := &page.links[i]
			if link.URL == "" || link.URL == page.URL {
				continue
			}
			form := t.formOf(s, forms, link)
			if row, seen := rowOf[form]; seen {
				rows[row].count++
			} else if t.forms[form].target != page.index {
				rowOf[form], rows = len(rows), append(rows, linkRow{form: form, count: 1})
			}
		}
		t.rows[page.index] = append([]linkRow(nil), rows...)
	}
	return nil
}

func (t *linkTable) formOf(s *snapshot, forms map[linkWording]int32, link *storage.Link) int32 {
	w := linkWording{link.URL, link.Anchor, link.Rel, link.Region, link.Kind, link.Fragment != ""}
	if form, ok := forms[w]; ok {
		return form
	}
	// The link's strings would keep the whole of its page's blob in memory.
	w.anchor, w.rel = strings.Clone(w.anchor), strings.Clone(w.rel)
	w.region, w.kind = storage.Region(strings.Clone(string(w.region))), storage.LinkKind(strings.Clone(string(w.kind)))
	target, lands := s.landing[w.url]
	if lands && s.pages[target].URL == w.url {
		w.url = s.pages[target].URL
	} else {
		w.url = strings.Clone(w.url)
	}
	if !lands {
		target = -1
	}
	forms[w], t.forms = int32(len(t.forms)), append(t.forms, linkForm{w, link.Internal, target})
	return forms[w]
}

func (t *linkTable) readFates(ctx context.Context, s *snapshot) error {
	wanted := map[string]bool{}
	for i := range t.forms {
		if form := &t.forms[i]; form.internal && (form.target < 0 || s.pages[form.target].URL != form.url) {
			wanted[form.url] = true
		}
	}
	if len(wanted) == 0 || s.crawl.Counts.Total() == s.crawl.Counts.OK {
		return nil
	}
	for page, err := range storeio.Each(s.contents.Pages(ctx)) {
		if err != nil {
			return err
		}
		if wanted[page.URL] {
			t.fates[page.URL] = linkFate{page.Outcome, page.Reason, page.Status, page.FinalURL}
		}
	}
	return nil
}

package model

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/search/titles"
	"github.com/sitewalk-go/sitewalk/storage"
)

// NonPage returns the row of a normalised URL, or nil if it has none or is an ok page.
func (s *Site) NonPage(url string) *Row {
	if row := s.Row(url); !row.OK() {
		return row
	}
	return nil
}

// ContentPages returns a new slice of the ok pages that are no utility pages.
func (s *Site) ContentPages() []*Row { return Filter(s.Pages, (*Row).IsContent) }

// IsContent reports whether there is a row, and it is an ok page but no utility page.
func (r *Row) IsContent() bool { return r.OK() && !r.Utility() }

// IsListPage reports whether a page is an archive, or a later page of any list.
func (r *Row) IsListPage() bool { return pagekind.IsListPage(r.Page) }

// LinksCount reports whether a page's links are in the link graph. A utility page's are if it is a step on the way to content.
func (r *Row) LinksCount() bool { return !r.Utility() || r.Graph.Depth != nil }

// LinkedByCopy returns the pages that have no link of their own, but are the canonical of a page that has. They are no
// orphans: a shop often links to its products only under their collections.
func (s *Site) LinkedByCopy() map[*Row]bool {
	linked := map[*Row]bool{}
	for _, page := range s.Pages {
		if original := s.Row(page.Canonical); original.OK() && original.Graph.Inbound == 0 && page.Graph.Inbound > 0 {
			// An engine follows no canonical from a noindex page, but a noindex original loses nothing by that.
			linked[original] = linked[original] || page.NotIndexable == storage.ReasonCanonicalized || !original.Indexable
		}
	}
	return linked
}

// Sample returns up to n of some pages, in order. They are chosen by URL, so a recrawl chooses the same.
func Sample(pages []*Row, n int) []*Row {
	if len(pages) <= n {
		return pages
	}
	hashes := make([]uint64, len(pages))
	for i, page := range pages {
		hashes[i] = xxhash.Sum64String(page.URL)
	}
	slices.Sort(hashes)
	return Filter(pages, func(page *Row) bool { return xxhash.Sum64String(page.URL) < hashes[n] })
}

// Filter returns a new slice of the rows that pass a test.
func Filter(rows []*Row, keep func(*Row) bool) (kept []*Row) {
	for _, row := range rows {
		if keep(row) {
			kept = append(kept, row)
		}
	}
	return kept
}

// Unique sorts some rows of a site by URL and drops the repeats, in place.
func Unique(rows []*Row) []*Row {
	slices.SortFunc(rows, func(a, b *Row) int { return a.ID - b.ID })
	return slices.Compact(rows)
}

// TitlePatterns finds what the titles of some pages have in common.
func TitlePatterns(pages []*Row) titles.Site {
	all := make([]string, len(pages))
	for i, page := range pages {
		all[i] = page.Title
	}
	return titles.Read(all)
}

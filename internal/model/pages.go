package model

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/search/titles"
)

// PageIDs returns a new slice with the [Row.PageID] of every page, in order.
func (s *Site) PageIDs() []int {
	ids := make([]int, len(s.Pages))
	for i := range ids {
		ids[i] = i
	}
	return ids
}

// Select returns the pages that have some page IDs.
func (s *Site) Select(ids []int) []*Row {
	pages := make([]*Row, len(ids))
	for i, id := range ids {
		pages[i] = s.Pages[id]
	}
	return pages
}

// LandingID returns the page ID of [Site.Landing], or -1 and false.
func (s *Site) LandingID(url string) (int, bool) {
	if page := s.Landing(url); page != nil {
		return page.PageID, true
	}
	return -1, false
}

// NonPage returns the row of a normalised URL, or nil if it has none or is an ok page.
func (s *Site) NonPage(url string) *Row {
	if row := s.Row(url); !row.OK() {
		return row
	}
	return nil
}

// Sample returns up to n of some page IDs, in order. They are chosen by URL, so a recrawl chooses the same.
func (s *Site) Sample(ids []int, n int) []int {
	if len(ids) <= n {
		return ids
	}
	hash := func(id int) uint64 { return xxhash.Sum64String(s.Pages[id].URL) }
	hashes := make([]uint64, len(ids))
	for i, id := range ids {
		hashes[i] = hash(id)
	}
	slices.Sort(hashes)
	return slices.DeleteFunc(slices.Clone(ids), func(id int) bool { return hash(id) >= hashes[n] })
}

// TitlePatterns finds what the titles of some pages have in common.
func TitlePatterns(pages []*Row) titles.Site {
	all := make([]string, len(pages))
	for i, page := range pages {
		all[i] = page.Title
	}
	return titles.Read(all)
}

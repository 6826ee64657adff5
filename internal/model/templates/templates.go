// Package templates finds the ways in which a site makes its pages, and its archives and paged lists.
package templates

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// page is an ok page that is not a utility page.
type page struct {
	*model.Row
	// Skeleton is empty if the crawl kept none. It may be shared.
	*storage.Skeleton
	address
	look
	isHome bool
	// first is the first page of its list, if it is a later one. isPaged is true for both.
	first   *page
	isPaged bool
}

// survey is the pages of a site, in order of URL.
type survey struct {
	site  *model.Site
	pages []*page
	byID  []*page // by PageID
}

// Mark sets each page's Template, Archive, Listed and FirstPage, and returns the templates, the largest first.
// It needs the rest of the graph.
func Mark(ctx context.Context, crawl *storage.Crawl, site *model.Site) ([]storage.Template, error) {
	s := newSurvey(crawl, site)
	s.readLooks()
	if err := s.findLaterPages(ctx); err != nil {
		return nil, err
	}
	if err := s.findArchives(ctx); err != nil {
		return nil, err
	}
	s.nameTemplates()
	return s.templates(), nil
}

func newSurvey(crawl *storage.Crawl, site *model.Site) *survey {
	s := &survey{site: site, byID: make([]*page, len(site.Pages))}
	var none storage.Skeleton
	home := site.Landing(crawl.Home)
	if slices.Contains(crawl.Incomplete, storage.ReasonURLList) { // A list may start from any page.
		home = nil
	}
	for _, row := range site.Pages {
		if row.Utility() || row.IsReadFile() {
			continue
		}
		p := &page{Row: row, Skeleton: cmp.Or(row.Skeleton, &none), address: readAddress(row.URL)}
		p.isHome = row == home || p.isRoot || home != nil && row.ContentHash == home.ContentHash
		s.pages = append(s.pages, p)
		s.byID[row.PageID] = p
	}
	return s
}

// landing returns the page that a URL has or redirects to, or nil.
func (s *survey) landing(url string) *page {
	if row := s.site.Landing(url); row != nil {
		return s.byID[row.PageID]
	}
	return nil
}

// rows returns those of the pages that pass a test.
func (s *survey) rows(keep func(*page) bool) []*model.Row {
	return model.Filter(s.site.Pages, func(row *model.Row) bool { return s.byID[row.PageID] != nil && keep(s.byID[row.PageID]) })
}

func (s *survey) templates() (found []storage.Template) {
	for name, pages := range groupBy(s.pages, func(p *page) string { return p.Graph.Template }) {
		typical := typicalOf(pages)
		example := typical[(len(typical)-1)/2]
		found = append(found, storage.Template{
			Name: name, Pattern: patternOf(typical), Archive: example.Graph.Archive, Pages: len(pages), Example: example.URL,
		})
	}
	slices.SortFunc(found, func(a, b storage.Template) int { return cmp.Or(b.Pages-a.Pages, cmp.Compare(a.Name, b.Name)) })
	return found
}

// typicalOf returns the pages that name no other canonical and are no later pages of a list, or all of them if none is.
func typicalOf(pages []*page) []*page {
	isTypical := func(p *page) bool { return !shape.IsCanonicalized(p.Page) && p.first == nil }
	if typical := filter(pages, isTypical); len(typical) > 0 {
		return typical
	}
	return pages
}

func filter(pages []*page, keep func(*page) bool) []*page {
	return slices.DeleteFunc(slices.Clone(pages), func(p *page) bool { return !keep(p) })
}

func groupBy[K comparable](pages []*page, key func(*page) K) map[K][]*page {
	groups := map[K][]*page{}
	for _, p := range pages {
		k := key(p)
		groups[k] = append(groups[k], p)
	}
	return groups
}

func count(pages []*page, match func(*page) bool) (n int) {
	for _, p := range pages {
		if match(p) {
			n++
		}
	}
	return n
}

// commonest returns the value that most of some pages have, and their number. A tie goes to the least value.
func commonest(pages []*page, value func(*page) string) (best string, most int) {
	counts := map[string]int{}
	for _, p := range pages {
		counts[value(p)]++
	}
	for _, candidate := range slices.Sorted(maps.Keys(counts)) {
		if counts[candidate] > most {
			best, most = candidate, counts[candidate]
		}
	}
	return best, most
}

// nearlyAll reports whether a part is four fifths of a whole.
func nearlyAll(part, whole int) bool { return 5*part >= 4*whole }

package families

import (
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
)

// findRepeats returns the sets of pages that pass for content, and that give one answer under many URLs.
func (s *survey) findRepeats() [][]*model.Row {
	alike := map[string][]*model.Row{}
	for _, page := range model.Filter(s.site.HTMLPages(), s.isContent) {
		likeness := shape.Likeness(page.Page)
		alike[likeness] = append(alike[likeness], page)
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(alike)), func(pages []*model.Row) bool { return len(pages) < shape.ManyAlike })
}

// markCopies notes the pages of a set that only doubtful links lead to. The shortest URL stays content, unless the answer
// is a form that is the same whichever page it is about, as a login is.
func (s *survey) markCopies(pages []*model.Row) {
	original := slices.MinFunc(pages, func(a, b *model.Row) int { return shape.ShortestFirst(a.URL, b.URL) })
	about := model.Filter(pages, func(page *model.Row) bool { return s.groups[page.ID].Tie.IsAbout() })
	isForm := len(about) >= shape.ManyAlike && original.WordCount <= shape.MaxFormWords
	for _, page := range pages {
		if s.groups[page.ID].Pattern != "" && page != s.home && !page.Graph.InSitemap && (page != original || isForm) {
			s.copies[page] = true
		}
	}
}

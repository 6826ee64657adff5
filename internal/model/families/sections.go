package families

import (
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
)

// findSections returns the pages that are noindex and yet content, as [shape.Sections] has it.
func (s *survey) findSections() map[*model.Row]bool {
	sections := shape.NewSections()
	for _, page := range s.site.Pages {
		sections.Add(page.Page, s.isContent(page), s.groups[page.ID], shape.Group{})
		for _, led := range s.leads[page] {
			if led.OK() && !s.linked[led.ID] {
				sections.Add(led.Page, s.isContent(led), s.groups[led.ID], s.groups[page.ID])
			}
		}
	}
	found := map[*model.Row]bool{}
	for _, page := range s.site.Pages {
		if shape.IsNoindex(page.Page) && !shape.IsCanonicalized(page.Page) && sections.Has(s.groups[page.ID]) {
			found[page] = true
		}
	}
	return found
}

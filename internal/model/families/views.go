package families

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
)

// findViews returns the indexable pages that may only be another view of a page, as a wiki's "?title=X&redirect=no" is of /wiki/X.
// Such a one has several parameters and no canonical, and one of them is its heading and the name of a page with a plain URL.
func findViews(site *model.Site, home *model.Row) map[*model.Row]bool {
	byName := map[string][]*model.Row{}
	for _, page := range site.Pages {
		if !page.Indexable || page.Canonical != "" || page.Graph.InSitemap || page == home || page.H1 == "" {
			continue
		}
		isHeading := func(param shape.Param) bool { return shape.PlainName(param.Value) == page.H1 }
		if params := shape.Parse(page.URL).Params; len(params) > 1 && slices.ContainsFunc(params, isHeading) {
			byName[page.H1] = append(byName[page.H1], page)
		}
	}
	views := map[*model.Row]bool{}
	if len(byName) == 0 {
		return views
	}
	for _, page := range site.Pages {
		if u := shape.Parse(page.URL); len(u.Params) == 0 {
			_, name := u.Last()
			for _, view := range byName[shape.PlainName(name)] {
				views[view] = true
			}
		}
	}
	return views
}

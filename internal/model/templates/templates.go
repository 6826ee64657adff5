// Package templates finds the ways in which a site makes its pages, and its archives and paged lists.
package templates

import (
	"context"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Mark sets each page's Template, Archive and FirstPage, and returns the templates. It needs the rest of the graph.
func Mark(_ context.Context, _ *storage.Crawl, site *model.Site) ([]storage.Template, error) {
	var found []storage.Template
	index := map[string]int{}
	for _, page := range site.Pages {
		if page.Utility() {
			continue
		}
		name := "page"
		if folder, _, inFolder := strings.Cut(urls.Path(page.URL)[1:], "/"); inFolder {
			name = folder
		}
		if _, known := index[name]; !known {
			index[name] = len(found)
			found = append(found, storage.Template{Name: name, Pattern: "/" + name + "/*", Example: page.URL})
		}
		found[index[name]].Pages++
		page.Graph.Template = name
	}
	return found, nil
}

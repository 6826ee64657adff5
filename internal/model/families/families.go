// Package families finds the utility URLs of a crawl that has ended.
package families

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Mark sets each utility URL's Family, and returns the families. Of the graph, it needs only InSitemap.
func Mark(_ context.Context, _ *storage.Crawl, site *model.Site) ([]storage.Family, error) {
	members := map[string][]*model.Row{}
	for _, row := range site.Rows {
		if _, query, found := strings.Cut(urls.RequestURI(row.URL), "?"); found && !row.Indexable {
			name, _, _ := strings.Cut(query, "=")
			members[name] = append(members[name], row)
		}
	}
	var found []storage.Family
	for _, name := range slices.Sorted(maps.Keys(members)) {
		rows := members[name]
		family := storage.Family{Pattern: "?" + name + "=*", Exclude: regexp.QuoteMeta("?" + name + "="), Reason: storage.ReasonNoindex}
		family.Read = len(rows)
		family.Example = rows[0].URL
		for _, row := range rows {
			site.SetGraph(row, storage.Graph{InSitemap: row.Graph.InSitemap, Family: family.Pattern})
		}
		found = append(found, family)
	}
	return found, nil
}

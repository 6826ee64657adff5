// Package families finds the utility URLs of a crawl that has ended, and names them by a few patterns. It goes by the records
// and their links alone, so it does not matter which of them the crawl chose to read.
package families

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Mark sets each utility URL's Family, and returns the families, the largest first. Of the graph, it needs only InSitemap.
func Mark(ctx context.Context, crawl *storage.Crawl, site *model.Site) ([]storage.Family, error) {
	survey, err := newSurvey(ctx, crawl, site)
	if err != nil {
		return nil, err
	}
	var found []storage.Family
	for _, named := range name(site, survey.utility(), crawl.Home) {
		for _, row := range named.rows {
			site.SetGraph(row, storage.Graph{InSitemap: row.Graph.InSitemap, Family: named.pattern})
		}
		found = append(found, describe(named))
	}
	slices.SortFunc(found, func(a, b storage.Family) int {
		return cmp.Or(b.Read+b.Skipped-a.Read-a.Skipped, cmp.Compare(a.Pattern, b.Pattern))
	})
	return found, nil
}

func describe(named family) storage.Family {
	described := storage.Family{Pattern: named.pattern, Exclude: named.exclude}
	read := model.Filter(named.rows, wasRequested)
	described.Read, described.Skipped = len(read), len(named.rows)-len(read)
	telling := named.rows
	if len(read) > 0 {
		telling = read
	} else if disallowed := model.Filter(named.rows, isDisallowed); len(disallowed) > 0 {
		telling = disallowed
	}
	counts := map[storage.Reason]int{}
	for _, row := range telling {
		reason := reasonOf(row)
		counts[reason]++
		if counts[reason] > counts[described.Reason] || described.Example == "" {
			described.Reason = reason
		}
		if described.Example == "" || len(row.URL) < len(described.Example) {
			described.Example = row.URL
		}
	}
	return described
}

func wasRequested(row *model.Row) bool {
	return row.Outcome != storage.OutcomeSkipped && !isDisallowed(row)
}

func isDisallowed(row *model.Row) bool { return row.Outcome == storage.OutcomeDisallowed }

// reasonOf returns why a utility URL is no content. For a redirect, that is why its target is none.
func reasonOf(row *model.Row) storage.Reason {
	if row.Final != nil {
		row = row.Final
	}
	if row.Indexable {
		return storage.ReasonDuplicate
	}
	return cmp.Or(row.NotIndexable, row.Reason, storage.ReasonFamily)
}

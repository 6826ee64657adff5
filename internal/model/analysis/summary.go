package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

const rankingSize = 5

// summarize sums up a crawl.
func summarize(crawl *storage.Crawl, site *model.Site) *storage.Summary {
	summary := &storage.Summary{PagesByDepth: []int{}}
	brokenFrom := map[string]int{}
	var own storage.Counts
	for _, row := range site.Rows {
		if row.Utility() {
			continue
		}
		storeio.Count(&own, row.Page)
		if row.Outcome == storage.OutcomeRedirect && len(row.Redirects) > 1 {
			summary.RedirectChains++
		}
	}
	summary.BrokenURLs = new(own.Failed())
	summary.Unlinked = len(unlinked(crawl, site))
	for _, page := range site.ContentPages() {
		graph := page.Graph
		if graph.Depth == nil {
			summary.Unreachable++
		} else {
			for len(summary.PagesByDepth) <= *graph.Depth {
				summary.PagesByDepth = append(summary.PagesByDepth, 0)
			}
			summary.PagesByDepth[*graph.Depth]++
		}
		if len(graph.BrokenLinks) > 0 {
			summary.PagesWithBrokenLinks++
		}
		for _, target := range graph.BrokenLinks {
			brokenFrom[target]++
		}
		summary.BestLinked = rank(summary.BestLinked, storage.LinkedURL{URL: page.URL, Inbound: graph.Inbound, LinkScore: graph.LinkScore})
	}
	summary.BrokenTargets = len(brokenFrom)
	for url, inbound := range brokenFrom {
		summary.MostLinkedBroken = rank(summary.MostLinkedBroken, storage.LinkedURL{URL: url, Inbound: inbound})
	}
	return summary
}

// rank puts an entry into a ranking if it belongs there.
func rank(ranking []storage.LinkedURL, entry storage.LinkedURL) []storage.LinkedURL {
	i, _ := slices.BinarySearchFunc(ranking, entry, func(a, b storage.LinkedURL) int {
		return cmp.Or(cmp.Compare(b.LinkScore, a.LinkScore), cmp.Compare(b.Inbound, a.Inbound), strings.Compare(a.URL, b.URL))
	})
	ranking = slices.Insert(ranking, i, entry)
	return ranking[:min(len(ranking), rankingSize)]
}

// CountOrphans sets the summary's count of orphans, if the crawl's assessment vouches for it.
func CountOrphans(crawl *storage.Crawl, site *model.Site) {
	crawl.Summary.Orphans = nil
	if crawl.Assessment.OrphanDoubt == "" {
		orphans := model.Filter(unlinked(crawl, site), func(page *model.Row) bool { return page.Indexable })
		crawl.Summary.Orphans = new(len(orphans))
	}
}

func unlinked(crawl *storage.Crawl, site *model.Site) []*model.Row {
	linkedByCopy := site.LinkedByCopy()
	return model.Filter(site.Pages, func(page *model.Row) bool {
		return page.IsContent() && page.Graph.Inbound == 0 && page.URL != crawl.Home && !linkedByCopy[page]
	})
}

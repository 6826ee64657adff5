package analysis

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/storage"
)

func countDuplicates(ctx context.Context, site *model.Site, summary *storage.Summary) error {
	groups, err := CompetingDuplicates(ctx, site)
	summary.DuplicateGroups = len(groups)
	for _, pages := range groups {
		summary.DuplicatePages += len(pages)
	}
	return err
}

// CompetingDuplicates returns the near-duplicates that compete in search, and are not just translations of each other, by
// their [storage.Graph.DuplicateGroup].
func CompetingDuplicates(ctx context.Context, site *model.Site) (map[int][]*model.Row, error) {
	grouped := model.Filter(site.Pages, func(page *model.Row) bool { return pagekind.Competes(page.Page) && page.Graph.DuplicateGroup > 0 })
	groups, translations := map[int][]*model.Row{}, map[*model.Row][]string{}
	for page, err := range site.Read(ctx, grouped, model.Details) {
		if err != nil {
			return nil, err
		}
		groups[page.Graph.DuplicateGroup] = append(groups[page.Graph.DuplicateGroup], page.Row)
		translations[page.Row] = hreflangURLs(&page.Details)
	}
	for group, pages := range groups {
		first := pages[0]
		competes := func(page *model.Row) bool {
			translates := slices.Contains(translations[first], page.URL) || slices.Contains(translations[page], first.URL)
			return !translates || page.ContentHash == first.ContentHash
		}
		if !slices.ContainsFunc(pages[1:], competes) {
			delete(groups, group)
		}
	}
	return groups, nil
}

func hreflangURLs(details *storage.Details) (named []string) {
	for _, relation := range details.Relations {
		if relation.Rel == "alternate" && relation.Hreflang != "" {
			named = append(named, relation.URL)
		}
	}
	return named
}

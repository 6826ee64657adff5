package archive

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/references"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Reference is an asset or an outside URL, with its uses on the site.
type Reference struct {
	URL string `json:"url"`
	// Roles are what it is used as, and Texts its first 20 distinct alts or anchors.
	Roles []storage.Role `json:"roles"`
	Texts []string       `json:"texts,omitempty"`
	// Pages are the URLs on the site that name it or redirect to it, in order.
	Pages []string `json:"pages"`
	// Result is nil if it has not been checked.
	Result *storage.CheckResult `json:"result,omitempty"`
}

// References yields the URLs that a check covers, in order of URL, whether or not it has run. A crawl with minimal
// retention kept none, and gives an error.
func (c *Crawl) References(ctx context.Context, check storage.Check) iter.Seq2[Reference, error] {
	return func(yield func(Reference, error) bool) {
		site, targets, err := c.targets(ctx, check)
		var results map[string]*storage.CheckResult
		if err == nil {
			results, err = site.CheckResults(ctx)
		}
		if err != nil {
			yield(Reference{}, err)
			return
		}
		slices.SortFunc(targets, func(a, b *references.Target) int { return strings.Compare(a.URL, b.URL) })
		for _, target := range targets {
			pages := make([]string, len(target.Users))
			for i, user := range target.Users {
				pages[i] = site.Rows[user].URL
			}
			if !yield(Reference{URL: target.URL, Roles: target.Roles, Texts: target.Texts, Pages: pages, Result: results[target.URL]}, nil) {
				return
			}
		}
	}
}

func (c *Crawl) targets(ctx context.Context, check storage.Check) (*model.Site, []*references.Target, error) {
	if check != storage.CheckAssets && check != storage.CheckOutside {
		return nil, nil, fmt.Errorf("there is no check %q, only %q and %q", check, storage.CheckAssets, storage.CheckOutside)
	}
	if storeio.IsMinimal(&c.Crawl) {
		return nil, nil, fmt.Errorf("crawl %d had minimal retention, and kept no assets or outside links", c.ID)
	}
	site, err := model.Of(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	finder, err := references.New(ctx, &c.Crawl, site)
	if err != nil {
		return nil, nil, err
	}
	targets, err := finder.Targets(ctx, check)
	return site, targets, err
}

package inventory

import (
	"context"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Discovery is how a crawl could come upon a page that the homepage does not lead to.
type Discovery string

// The ways. A page that was found in several has the first.
const (
	DiscoverySitemap   Discovery = "sitemap"
	DiscoveryURLList   Discovery = "url_list"  // the crawl was given it
	DiscoveryLink      Discovery = "link"      // on a page that is cut off too
	DiscoveryUtility   Discovery = "utility"   // a link on a utility page that search engines do not follow
	DiscoveryRedirect  Discovery = "redirect"  // from a URL that is itself no link's target
	DiscoveryReference Discovery = "reference" // another page's canonical, hreflang, next or prev
)

// Orphan is a page that links do not lead to from the homepage.
type Orphan struct {
	Page
	FoundBy Discovery `json:"found_by"`
}

// OrphanOptions choose a part of an [OrphanReport].
type OrphanOptions struct {
	// Window is on each of its lists.
	Window
}

// OrphanReport lists the pages that links do not lead to from the homepage, each list in order of URL.
type OrphanReport struct {
	// Orphans are indexable, and no page that was read links to them.
	Orphans []Orphan `json:"orphans"`
	// Unreachable are indexable and have links, but only from pages that are cut off too.
	Unreachable []Orphan `json:"unreachable"`
	// NotIndexable are those of either sort that are kept out of search, and so are likely unlinked on purpose.
	NotIndexable []Orphan `json:"not_indexable"`
	// The totals count the pages outside the window too.
	OrphansTotal      int `json:"orphans_total"`
	UnreachableTotal  int `json:"unreachable_total"`
	NotIndexableTotal int `json:"not_indexable_total"`
	// Certain is true if the crawl saw every link that a search engine would. If not, the pages listed are
	// only candidates, there may be others, and Unknown says why.
	Certain bool   `json:"certain"`
	Unknown string `json:"unknown,omitempty"`
	// Caveat is set on a certain answer if visitors may see links that search engines do not.
	Caveat string `json:"caveat,omitempty"`
}

// Orphans finds the pages that links do not lead to. It is certain unless the crawl's
// [storage.Assessment] has an OrphanDoubt.
func (inv *Inventory) Orphans(ctx context.Context, crawl *archive.Crawl, options OrphanOptions) (*OrphanReport, error) {
	s, err := inv.openWindow(ctx, crawl, &options.Window)
	if err != nil {
		return nil, err
	}
	report := &OrphanReport{Certain: s.Report.OrphanDoubt == "", Unknown: s.Report.OrphanDoubt}
	if report.Certain {
		report.Caveat = assess.UnreadLinks(&crawl.Crawl)
	}
	foundBy, err := s.discoveries(ctx)
	if err != nil {
		return nil, err
	}
	linkedByCopy := s.LinkedByCopy()
	for _, page := range s.Content {
		list := &report.Unreachable
		switch {
		case page.Graph.Depth != nil || page.URL == crawl.Home || linkedByCopy[page]:
			continue
		case !page.Indexable:
			list = &report.NotIndexable
		case page.Graph.Inbound == 0:
			list = &report.Orphans
		}
		*list = append(*list, Orphan{pageOf(page), foundBy(page)})
	}
	report.OrphansTotal, report.Orphans = len(report.Orphans), inWindow(report.Orphans, options.Window)
	report.UnreachableTotal, report.Unreachable = len(report.Unreachable), inWindow(report.Unreachable, options.Window)
	report.NotIndexableTotal, report.NotIndexable = len(report.NotIndexable), inWindow(report.NotIndexable, options.Window)
	return report, nil
}

func (s *cachedCrawl) discoveries(ctx context.Context) (func(page *model.Row) Discovery, error) {
	options, _ := storeio.Options[sitewalk.Options](&s.Crawl.Crawl) // A record without them had the defaults.
	redirected := map[*model.Row]bool{}
	for _, row := range s.Rows {
		if row.Final != row {
			redirected[row.Final] = true
		}
	}
	onUtilityPage := map[*model.Row]bool{}
	err := s.Visit(ctx, model.Filter(s.Pages, (*model.Row).Utility), model.Links, func(_ int, page *model.Content) {
		for _, link := range page.Links {
			onUtilityPage[s.Landing(link.URL)] = true
		}
	})
	return func(page *model.Row) Discovery {
		switch graph := page.Graph; {
		case graph.InSitemap:
			return DiscoverySitemap
		case len(options.URLs) > 0:
			return DiscoveryURLList
		case graph.Inbound > 0:
			return DiscoveryLink
		case onUtilityPage[page]:
			return DiscoveryUtility
		case redirected[page]:
			return DiscoveryRedirect
		}
		return DiscoveryReference
	}, err
}

// Package analysis is the last step of a crawl. It works from the store alone, so
// that a resumed crawl or a rerun cannot differ from an undisturbed one.
package analysis

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/model/families"
	"github.com/sitewalk-go/sitewalk/internal/model/templates"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Measures are the root package's part in the analysis.
type Measures struct {
	// Graph returns the place of each of a site's ok pages, by PageID.
	Graph  func(ctx context.Context, site *model.Site, home string) ([]storage.Graph, error)
	Robots assess.Robots
	// IsAction reports whether a request for a URL might change something on its site.
	IsAction func(url string) bool
}

// Finish ends the journal's crawl, and returns its model. What is left in its queue is recorded as skipped,
// for the given reason.
func Finish(j *journal.Journal, unvisited storage.Reason, measure Measures) (*model.Site, error) {
	if unvisited == storage.ReasonCancelled {
		j.RecordUnread(unvisited) // Even with an empty queue: pages may have been in flight.
	}
	if err := j.SkipQueue(unvisited); err != nil {
		return nil, err
	}
	j.Crawl.State = storage.CrawlFinished
	j.Crawl.Complete = len(j.Crawl.Incomplete) == 0
	return Run(j, measure)
}

// Run commits the journal's finished crawl with its assessment, graph and summary, and returns its model.
func Run(j *journal.Journal, measure Measures) (*model.Site, error) {
	ctx, crawl := j.Context(), &j.Crawl
	if crawl.State != storage.CrawlFinished {
		return nil, fmt.Errorf("crawl %d of %s is %s, not finished", crawl.ID, crawl.Site, crawl.State)
	}
	site, err := model.Load(ctx, j.Contents())
	if err != nil {
		return nil, err
	}
	if err := markListed(ctx, crawl, site); err != nil {
		return nil, err
	}
	utility, err := families.Mark(ctx, crawl, site)
	if err != nil {
		return nil, err
	}
	if err := reviewExclusions(j, site, measure.IsAction); err != nil {
		return nil, err
	}
	if err := assess.Record(j, site, measure.Robots); err != nil {
		return nil, err
	}
	if err := measurePages(ctx, crawl, site, measure); err != nil {
		return nil, err
	}
	found, err := templates.Mark(ctx, crawl, site)
	if err != nil {
		return nil, err
	}
	crawl.Summary = summarize(crawl, site)
	if err := countDuplicates(ctx, site, crawl.Summary); err != nil {
		return nil, err
	}
	crawl.Summary.Families = utility
	crawl.Summary.Templates = found
	CountOrphans(crawl, site)
	if crawl.FinishedAt.IsZero() {
		crawl.FinishedAt = journal.Now()
	}
	graph := make([]storage.PageGraph, len(site.Rows))
	for i, row := range site.Rows {
		graph[i] = storage.PageGraph{URL: row.URL, Graph: *row.Graph}
	}
	if err := j.Commit(storage.Batch{Graph: graph}); err != nil {
		return nil, err
	}
	return site, nil
}

// markListed clears every row's graph, but for whether a sitemap lists it.
func markListed(ctx context.Context, crawl *storage.Crawl, site *model.Site) error {
	inSitemap, err := site.Listed(ctx, crawl.Sitemaps)
	if err != nil {
		return err
	}
	for _, row := range site.Rows {
		site.SetGraph(row, storage.Graph{InSitemap: inSitemap[row.ID]})
	}
	return nil
}

// measurePages gives every page its place in the link graph, and its group of near-duplicates.
func measurePages(ctx context.Context, crawl *storage.Crawl, site *model.Site, measure Measures) error {
	graphs, err := measure.Graph(ctx, site, crawl.Home)
	if err != nil {
		return err
	}
	for i, page := range site.Pages {
		graphs[i].InSitemap = page.Graph.InSitemap
		graphs[i].Family = page.Graph.Family
		site.SetGraph(page, graphs[i])
	}
	return site.DropSignatures(ctx)
}

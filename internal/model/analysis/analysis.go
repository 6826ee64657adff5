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
	// Graph gives each of a site's ok pages its place in the link graph, and its group of near-duplicates.
	Graph  func(ctx context.Context, site *model.Site, home string) error
	Robots assess.Robots
	// IsAction reports whether a request for a URL might change something on its site.
	IsAction func(url string) bool
}

// Survey is a crawl's model with its utility URLs marked, which is as much as its checks need.
type Survey struct {
	Site    *model.Site
	journal *journal.Journal
	utility []storage.Family
}

// Begin ends the reading of the journal's crawl. What is left in its queue is recorded as skipped, for the given reason.
// It takes over the model of the previous crawl, which may be nil.
func Begin(j *journal.Journal, unvisited storage.Reason, previous *model.Site) (*Survey, error) {
	j.SetBusy(true)
	defer j.SetBusy(false)
	switch {
	case unvisited != storage.ReasonCancelled:
	case len(j.Crawl.Checks) > 0: // It had read all of its pages.
		j.CancelChecks()
	default:
		j.RecordUnread(unvisited) // Even with an empty queue: pages may have been in flight.
	}
	if err := j.SkipQueue(unvisited); err != nil {
		return nil, err
	}
	return survey(j, previous)
}

// Finish ends the crawl, commits it as [Run] does, and returns its model.
func (s *Survey) Finish(measure Measures) (*model.Site, error) {
	s.journal.SetBusy(true)
	defer s.journal.SetBusy(false)
	crawl := &s.journal.Crawl
	crawl.State = storage.CrawlFinished
	crawl.Complete = len(crawl.Incomplete) == 0
	return s.analyze(measure)
}

// Run commits the journal's finished crawl with its assessment, graph and summary, and returns its model.
func Run(j *journal.Journal, measure Measures) (*model.Site, error) {
	if crawl := &j.Crawl; crawl.State != storage.CrawlFinished {
		return nil, fmt.Errorf("crawl %d of %s is %s, not finished", crawl.ID, crawl.Site, crawl.State)
	}
	s, err := survey(j, nil)
	if err != nil {
		return nil, err
	}
	return s.analyze(measure)
}

func survey(j *journal.Journal, previous *model.Site) (*Survey, error) {
	ctx, crawl := j.Context(), &j.Crawl
	site, err := model.LoadAfter(ctx, j.Contents(), previous)
	if err != nil {
		return nil, err
	}
	if err := markListed(ctx, crawl, site); err != nil {
		return nil, err
	}
	utility, err := families.Mark(ctx, crawl, site)
	return &Survey{Site: site, journal: j, utility: utility}, err
}

func (s *Survey) analyze(measure Measures) (*model.Site, error) {
	j, site := s.journal, s.Site
	ctx, crawl := j.Context(), &j.Crawl
	if err := reviewExclusions(j, site, measure.IsAction); err != nil {
		return nil, err
	}
	if err := assess.Record(j, site, measure.Robots); err != nil {
		return nil, err
	}
	if err := measure.Graph(ctx, site, crawl.Home); err != nil {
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
	crawl.Summary.Families = s.utility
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

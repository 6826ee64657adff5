package report

import (
	"context"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// view is all that the templates are given. Each section's template takes its own field, and
// a section whose field is nil is left out.
type view struct {
	Options     Options
	Assets      look.Assets
	Overview    overview
	Priorities  priorities
	Changes     *changes
	SiteChanges *siteChanges
	Tracking    *tracking
	Charts      *charts
	Structure   *structure
	Topics      *topics
	Pages       *pageTable
	Duplicates  *duplicates
	Redirects   *redirects
	Bots        bots
	Vitals      vitalsView
	Coverage    coverage
	Rules       rules
	Data        data
}

func load(ctx context.Context, store storage.Storage, crawl *archive.Crawl, result *audit.Result, limits limits) (*view, error) {
	s, err := readSite(ctx, store, crawl, result)
	if err != nil {
		return nil, err
	}
	lists := &causeLists{site: s}
	v := &view{
		Assets: builtIn(), Overview: newOverview(s), Priorities: newPriorities(s, lists), Charts: newCharts(s),
		Duplicates: newDuplicates(s), Redirects: newRedirects(s), Coverage: newCoverage(s), Rules: newRules(s),
	}
	baseline, err := loadBaseline(ctx, store, s)
	if err != nil {
		return nil, err
	}
	v.Changes = newChanges(s, baseline, lists)
	if v.SiteChanges, err = loadSiteChanges(ctx, store, s, baseline); err != nil {
		return nil, err
	}
	if v.Tracking, err = loadTracking(ctx, store, s, lists); err != nil {
		return nil, err
	}
	if v.Topics, err = loadTopics(ctx, store, s); err != nil {
		return nil, err
	}
	if v.Bots, err = loadBots(ctx, s); err != nil {
		return nil, err
	}
	if v.Vitals, err = loadVitals(ctx, store, s); err != nil {
		return nil, err
	}
	v.Data = pack(s, lists.all, limits)
	v.Structure, v.Pages, v.Coverage.LeftOut = newStructure(s, v.Data), newPageTable(s, v.Data), leftOut(s, v.Data)
	return v, nil
}

package sitewalk

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/analysis"
	"github.com/sitewalk-go/sitewalk/storage"
)

// measure lends the last stage of a crawl what only this package has.
var measure = analysis.Measures{
	Graph:    measureGraph,
	IsAction: func(url string) bool { return walk.CheckAction(url) != nil },
	Robots: func(text []byte) func(url string) bool {
		robots := ParseRobots(text)
		return func(url string) bool { return robots.Check("Googlebot", url).Allowed }
	},
}

// measureGraph does the work of [NearDuplicates] and then of [LinkGraph]. The graph's ids are the rows' own.
func measureGraph(ctx context.Context, site *model.Site, home string) error {
	if err := markDuplicates(ctx, site); err != nil {
		return err
	}
	originals, err := findOriginals(ctx, site)
	if err != nil {
		return err
	}
	site.DropSignatures()
	table := tableOf(site)
	if err := scanLinks(ctx, site, table); err != nil {
		return err
	}
	for row, original := range originals {
		table.setRedirect(int32(row.ID), int32(original.ID))
	}
	homeID := int32(-1)
	if row := site.Landing(home); row != nil {
		homeID = int32(row.ID)
	}
	table.keepSteps(site, homeID)

	for id, node := range table.measure(homeID, func(id int32) bool { return !site.Rows[id].Utility() }) {
		graph := site.Rows[id].Graph
		graph.Depth, graph.Inbound, graph.Outbound = node.Depth, node.Inbound, node.Outbound
		graph.LinkScore, graph.BrokenLinks = node.LinkScore, node.BrokenLinks
	}
	return nil
}

// tableOf returns a table of a crawl's URLs, with its redirects and broken URLs.
func tableOf(site *model.Site) *urlTable {
	table := &urlTable{entries: make([]urlEntry, len(site.Rows))}
	for _, row := range site.Rows {
		table.entries[row.ID].url = row.URL
		switch {
		case row.Outcome == storage.OutcomeBroken && !row.NeedsLogin() && !row.Utility():
			table.entries[row.ID].kind = brokenURL
		case row.Outcome == storage.OutcomeRedirect && !row.Wanders():
			if target := site.Row(row.FinalURL); target != nil {
				table.setRedirect(int32(row.ID), int32(target.ID))
			}
		}
	}
	return table
}

// scanLinks adds a crawl's pages to its table.
func scanLinks(ctx context.Context, site *model.Site, table *urlTable) error {
	mentions, err := site.Mentions(ctx)
	if err != nil {
		return err
	}
	site.DropMentions()
	for _, page := range site.Pages {
		links := make([]uint32, 0, len(mentions[page.PageID]))
		for _, mention := range mentions[page.PageID] {
			if mention.IsInternalLink() {
				links = append(links, packLink(int32(mention.ID()), mention.Nofollow()))
			}
		}
		mentions[page.PageID] = nil
		table.setLinks(int32(page.ID), links)
	}
	return nil
}

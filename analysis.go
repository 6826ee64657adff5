package sitewalk

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/analysis"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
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

// measureGraph does the work of [LinkGraph] and [NearDuplicates] in one reading of a crawl. The graph's ids are the
// rows' own.
func measureGraph(ctx context.Context, site *model.Site, home string) ([]storage.Graph, error) {
	table := tableOf(site)
	groups, err := scanPages(ctx, site, table)
	if err != nil {
		return nil, err
	}
	originals, err := findOriginals(ctx, site)
	if err != nil {
		return nil, err
	}
	for row, original := range originals {
		table.setRedirect(int32(row.ID), int32(original.ID))
	}
	homeID := int32(-1)
	if row := site.Landing(home); row != nil {
		homeID = int32(row.ID)
	}
	table.keepSteps(site, homeID)

	graph := make([]storage.Graph, len(site.Pages))
	isScored := func(node GraphNode) bool { return !site.Row(node.URL).Utility() }
	for _, node := range table.measure(homeID, isScored) {
		graph[site.Row(node.URL).PageID] = storage.Graph{
			Depth: node.Depth, Inbound: node.Inbound, Outbound: node.Outbound, LinkScore: node.LinkScore, BrokenLinks: node.BrokenLinks,
		}
	}
	for i, group := range groups {
		for _, url := range group {
			graph[site.Row(url).PageID].DuplicateGroup = i + 1
		}
	}
	return graph, nil
}

// tableOf returns a table of a crawl's URLs, with its redirects and broken URLs.
func tableOf(site *model.Site) *urlTable {
	table := &urlTable{entries: make([]urlEntry, len(site.Rows))}
	for _, row := range site.Rows {
		table.entries[row.ID].url = row.URL
		if row.Outcome == storage.OutcomeBroken && !row.NeedsLogin() && !row.Utility() {
			table.entries[row.ID].kind = brokenURL
		} else if target := site.Row(row.FinalURL); target != nil && row.Outcome == storage.OutcomeRedirect && !row.Wanders() {
			table.setRedirect(int32(row.ID), int32(target.ID))
		}
	}
	return table
}

// scanPages adds a crawl's pages to its table, and returns the groups of near-duplicates among those that are no utility pages.
func scanPages(ctx context.Context, site *model.Site, table *urlTable) ([][]string, error) {
	duplicates := newGrouping(nearDuplicate, len(site.Pages))
	var rereadErr error
	type scanned struct {
		*model.Row
		links     []uint32
		signature Signature
	}
	decode := func(row *model.Row, blobs storeio.Blobs) (scanned, error) {
		outline, err := storeio.Read(blobs, row.Blobs.Links, codec.ReadOutline)
		if err != nil {
			return scanned{}, err
		}
		links := make([]uint32, 0, len(outline.Targets))
		for _, target := range outline.Targets {
			if to := site.Row(target.URL); to != nil && target.Internal {
				links = append(links, packLink(int32(to.ID), target.Nofollow))
			}
		}
		signature, err := storeio.Read(blobs, row.Blobs.Signature, storeio.Bytes)
		return scanned{row, links, signature}, err
	}
	for page, err := range model.Scan(ctx, site, site.Pages, model.Links|model.Signature, decode) {
		if err != nil {
			return nil, err
		}
		table.setLinks(int32(page.ID), page.links)
		if page.Utility() {
			continue
		}
		hash := page.Blobs.Signature
		var signature []byte
		duplicates.add(SignedPage{URL: page.URL, Signature: page.signature}, func() []byte {
			if signature == nil && rereadErr == nil {
				signature, rereadErr = model.Fetch(ctx, site, hash, storeio.Bytes)
			}
			return signature
		})
	}
	groups := duplicates.groups()
	return groups, rereadErr
}

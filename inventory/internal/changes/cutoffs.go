package changes

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

const lostLinksPerPage = 5

// CutOff is how a page was newly cut off from the site, if it was.
type CutOff uint8

// The ways.
const (
	NotCutOff   CutOff = iota
	DroppedOut         // the later crawl never met it
	Orphaned           // no page links to it
	Unreachable        // no path leads to it from the homepage
)

func (c *Comparison) cutOffOf(was *model.Row) CutOff {
	switch is := c.Before.Partner[was]; {
	case is == nil && c.After.NonPage(was.URL) == nil && c.After.AbsenceUnknown(was.URL) == "":
		return DroppedOut
	case is == nil || c.After.IsHome(is) || c.OtherGraph || is.Utility():
	case was.Graph.Inbound > 0 && is.Graph.Inbound == 0:
		return Orphaned
	case was.Graph.Depth != nil && is.Graph.Depth == nil:
		return Unreachable
	}
	return NotCutOff
}

// LostLink is a link of the earlier crawl whose loss cut a page off.
type LostLink struct {
	Source *model.Row
	storage.Link
	// IsStale is true if the source still has it, but its URL no longer leads to the page.
	IsStale bool
}

// traceCutOffs reads the earlier crawl's links from the homepage down. A page that lost none of its own was cut off
// with a page that links to it, and by the same loss.
func (c *Comparison) traceCutOffs(ctx context.Context) error {
	c.CutOffs = map[*model.Row]CutOff{}
	c.LostLinks = map[*model.Row][]LostLink{}
	linkedByCopy := c.After.LinkedByCopy()
	for _, page := range c.Before.Pages {
		if how := c.cutOffOf(page); how != NotCutOff && !linkedByCopy[c.Before.Partner[page]] {
			c.CutOffs[page] = how
		}
	}
	if len(c.CutOffs) == 0 {
		return nil
	}
	for source, err := range c.Before.Read(ctx, slices.SortedStableFunc(slices.Values(c.Before.Pages), snapshot.ByDepth), model.Links) {
		if err == nil {
			err = c.trace(ctx, source.Row, source.Links)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// trace notes what became of a page's links to pages that are cut off.
func (c *Comparison) trace(ctx context.Context, source *model.Row, links []storage.Link) error {
	links = slices.DeleteFunc(links, func(link storage.Link) bool {
		target := c.Before.Landing(link.URL)
		return c.CutOffs[target] == NotCutOff || target == source || len(c.LostLinks[target]) >= lostLinksPerPage
	})
	partner := c.Before.Partner[source]
	if len(links) == 0 || partner == nil && c.After.AbsenceUnknown(source.URL) != "" {
		return nil // A source that was not read may still have its links.
	}
	written, reached := map[string]bool{}, PageSet{}
	if partner != nil {
		later, err := model.Fetch(ctx, c.After.Site, partner.Blobs.Links, codec.ReadLinks)
		if err != nil {
			return err
		}
		for _, link := range later {
			written[link.URL] = true
			reached[c.After.Partner[c.After.Landing(link.URL)]] = true
		}
	}
	done := PageSet{}
	for _, link := range links {
		switch target := c.Before.Landing(link.URL); {
		case done[target]:
		case !reached[target] && (c.CutOffs[source] != DroppedOut || c.CutOffs[target] == Orphaned):
			done[target] = true
			c.LostLinks[target] = append(c.LostLinks[target], LostLink{source, link, written[link.URL]})
		case c.LostLinks[target] == nil:
			c.LostLinks[target] = slices.Clip(c.LostLinks[source])
		}
	}
	return nil
}

package changes

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxLostLinks is how many are named for one page.
const maxLostLinks = 5

// CutOff is how a page was newly cut off from the site, if it was.
type CutOff uint8

// The ways.
const (
	NotCutOff   CutOff = iota
	DroppedOut         // the later crawl never met it
	Orphaned           // no page links to it
	Unreachable        // no path leads to it from the homepage
)

// CutOffOf returns what became of an earlier page.
func (c *Comparison) CutOffOf(was *model.Row) CutOff {
	switch is := c.Before.Partner[was]; {
	case is == nil && c.After.NonPage(was.URL) == nil && c.After.AbsenceUnknown(was.URL) == "":
		return DroppedOut
	case is == nil || c.After.IsHome(is):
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

type cutOffTracer struct {
	*Comparison
	cutOffs map[*model.Row]CutOff
	lost    map[*model.Row][]LostLink
}

// LostLinks returns those of each earlier page that was cut off. It reads the earlier crawl's links from the homepage
// down. A page that lost none of its own was cut off with a page that links to it, and by the same loss.
func (c *Comparison) LostLinks(ctx context.Context) (map[*model.Row][]LostLink, error) {
	t := cutOffTracer{c, map[*model.Row]CutOff{}, map[*model.Row][]LostLink{}}
	for _, page := range c.Before.Pages {
		if how := c.CutOffOf(page); how != NotCutOff {
			t.cutOffs[page] = how
		}
	}
	if len(t.cutOffs) == 0 {
		return nil, nil
	}
	sources := slices.Clone(c.Before.Pages)
	slices.SortStableFunc(sources, func(a, b *model.Row) int { return cmp.Compare(snapshot.Depth(a), snapshot.Depth(b)) })
	for source, err := range c.Before.Read(ctx, sources, model.Links) {
		if err == nil {
			err = t.trace(ctx, source.Row, source.Links)
		}
		if err != nil {
			return nil, err
		}
	}
	return t.lost, nil
}

// trace notes what became of a page's links to pages that are cut off.
func (t cutOffTracer) trace(ctx context.Context, source *model.Row, links []storage.Link) error {
	links = slices.DeleteFunc(links, func(link storage.Link) bool {
		target := t.Before.Landing(link.URL)
		return t.cutOffs[target] == NotCutOff || target == source || len(t.lost[target]) >= maxLostLinks
	})
	partner := t.Before.Partner[source]
	if len(links) == 0 || partner == nil && t.After.AbsenceUnknown(source.URL) != "" {
		return nil // A source that was not read may still have its links.
	}
	written, reached := map[string]bool{}, PageSet{}
	if partner != nil {
		later, err := model.Fetch(ctx, t.After.Site, partner.Blobs.Links, codec.ReadLinks)
		if err != nil {
			return err
		}
		for _, link := range later {
			written[link.URL] = true
			reached[t.After.Partner[t.After.Landing(link.URL)]] = true
		}
	}
	done := PageSet{}
	for _, link := range links {
		switch target := t.Before.Landing(link.URL); {
		case done[target]:
		case !reached[target] && (t.cutOffs[source] != DroppedOut || t.cutOffs[target] == Orphaned):
			done[target] = true
			t.lost[target] = append(t.lost[target], LostLink{source, link, written[link.URL]})
		case t.lost[target] == nil:
			t.lost[target] = slices.Clip(t.lost[source])
		}
	}
	return nil
}

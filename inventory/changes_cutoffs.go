package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// cutLinksKept is how many lost links are named for one page.
const cutLinksKept = 5

// traceCutOffs finds the links whose loss orphaned a page, made it unreachable or took it out of the crawl.
func (c *comparison) traceCutOffs(ctx context.Context) error {
	fates := c.cutOffPages()
	if len(fates) == 0 {
		return nil
	}
	if err := c.findCuts(ctx, fates); err != nil {
		return err
	}
	doubt := cmp.Or(c.after.blind, c.after.HiddenLinks())
	for _, pair := range c.pairs {
		if kind, cut := fates[pair.before]; cut {
			c.noteCutOff(pair, kind, doubt)
		}
	}
	return nil
}

// cutOffPages returns what became of each earlier page that is newly cut off.
func (c *comparison) cutOffPages() map[*model.Row]ChangeKind {
	fates := map[*model.Row]ChangeKind{}
	for _, page := range c.before.unpaired() {
		if c.after.NonPage(page.URL) == nil && c.after.absenceDoubt(page.URL) == "" {
			fates[page] = ChangeRemoved
		}
	}
	for _, pair := range c.pairs {
		switch was, is := pair.before, pair.after; {
		case is.URL == c.after.Crawl.Home:
		case was.Graph.Inbound > 0 && is.Graph.Inbound == 0:
			fates[pair.before] = ChangeOrphaned
		case was.Graph.Depth != nil && is.Graph.Depth == nil:
			fates[pair.before] = ChangeUnreachable
		}
	}
	return fates
}

// findCuts reads the earlier crawl's links, from the homepage down. A page that lost none of its own was
// cut off with a page that links to it, and by the same loss.
func (c *comparison) findCuts(ctx context.Context, fates map[*model.Row]ChangeKind) error {
	c.cuts = map[*model.Row][]ChangedLink{}
	sources := slices.Clone(c.before.Pages)
	slices.SortStableFunc(sources, func(a, b *model.Row) int { return cmp.Compare(snapshot.Depth(a), snapshot.Depth(b)) })
	for source, err := range c.before.Read(ctx, sources, model.Links) {
		if err != nil {
			return err
		}
		links := slices.DeleteFunc(source.Links, func(link storage.Link) bool {
			target := c.before.Landing(link.URL)
			return fates[target] == "" || target == source.Row || len(c.cuts[target]) >= cutLinksKept
		})
		if len(links) > 0 {
			if err := c.judgeLinks(ctx, source.Row, links, fates); err != nil {
				return err
			}
		}
	}
	return nil
}

// judgeLinks adds to cuts what became of a page's links to pages that are cut off.
func (c *comparison) judgeLinks(ctx context.Context, source *model.Row, links []storage.Link, fates map[*model.Row]ChangeKind) error {
	sourceURL, partner := source.URL, c.before.partner[source]
	written, reached := map[string]bool{}, map[*model.Row]bool{}
	if partner != nil {
		later, err := model.Fetch(ctx, c.after.Site, partner.Blobs.Links, codec.ReadLinks)
		if err != nil {
			return err
		}
		sourceURL = partner.URL
		for _, link := range later {
			written[link.URL] = true
			if page := c.after.Landing(link.URL); page != nil {
				reached[c.after.partner[page]] = true
			}
		}
	} else if c.after.absenceDoubt(sourceURL) != "" {
		return nil // It may still have its links.
	}
	judged := map[*model.Row]bool{}
	for _, link := range links {
		target := c.before.Landing(link.URL)
		cut := ChangedLink{Source: sourceURL, Target: link.URL, Anchor: link.Anchor, Loss: LossLinkRemoved}
		switch {
		case judged[target]:
			continue
		case reached[target], fates[source] == ChangeRemoved && fates[target] != ChangeOrphaned:
			if c.cuts[target] == nil {
				c.cuts[target] = slices.Clip(c.cuts[source])
			}
			continue
		case partner == nil:
			cut.Loss = LossSourceRemoved
		case written[link.URL]:
			cut.Loss = LossLinkStale
		}
		judged[target], c.cuts[target] = true, append(c.cuts[target], cut)
	}
	return nil
}

func (c *comparison) noteCutOff(pair pagePair, kind ChangeKind, doubt string) {
	was, is := pair.before, pair.after
	subject := c.subject(pair, textutil.Plural(was.Graph.Inbound, "inbound link"), textutil.Plural(is.Graph.Inbound, "inbound link"))
	says := "was orphaned"
	if kind == ChangeUnreachable {
		subject, says = c.subject(pair, clicksFromHome(was), clicksFromHome(is)), "was cut off from the homepage"
	}
	if doubt != "" {
		c.noteUnknown(kind, subject, "been"+says[len("was"):], doubt).links = c.cuts[pair.before]
		return
	}
	c.note(kind, tierHarm, subject, says+c.cause(pair.before), says+c.commonCause(pair.before)).links = c.cuts[pair.before]
}

// cause says, after a colon, which loss cut a page off.
func (c *comparison) cause(page *model.Row) string {
	cuts := c.cuts[page]
	if len(cuts) == 0 {
		return ""
	}
	link := "link"
	if cuts[0].Anchor != "" {
		link += " " + quoteChanged(cuts[0].Anchor)
	}
	if c.before.Landing(cuts[0].Target) != page || cuts[0].Loss == LossLinkStale {
		link += " to " + c.short(cuts[0].Target)
	}
	says := fmt.Sprintf(map[LinkLoss]string{
		LossLinkRemoved:   ": %s no longer has the %s",
		LossSourceRemoved: ": %s, which had the %s, is gone",
		LossLinkStale:     ": on %s, the %s no longer leads there",
	}[cuts[0].Loss], c.short(cuts[0].Source), link)
	if len(cuts) > 1 {
		says += ", and other links were lost too"
	}
	return says
}

// commonCause is [comparison.cause] in words that hold for all that one page cut off.
func (c *comparison) commonCause(page *model.Row) string {
	if len(c.cuts[page]) == 0 {
		return ""
	}
	return fmt.Sprintf(map[LinkLoss]string{
		LossLinkRemoved:   ": %s lost the links that led to them",
		LossSourceRemoved: ": %s, which led to them, is gone",
		LossLinkStale:     ": the links on %s no longer lead to them",
	}[c.cuts[page][0].Loss], c.short(c.cuts[page][0].Source))
}

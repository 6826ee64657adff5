package inventory

import (
	"cmp"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
)

// noteCutOff tells of a page that was orphaned or became unreachable.
func (c *comparison) noteCutOff(was, is *model.Row) {
	kind, says := ChangeOrphaned, "orphaned"
	describe := func(page *model.Row) string { return textutil.Plural(page.Graph.Inbound, "inbound link") }
	switch c.CutOffOf(was) {
	case changes.Orphaned:
	case changes.Unreachable:
		kind = ChangeUnreachable
		says = "cut off from the homepage"
		describe = clicksFromHome
	default:
		return
	}
	subject := c.subject(is, describe(was), describe(is))
	if reason := cmp.Or(c.After.BlindSpot, c.After.HiddenLinks()); reason != "" {
		c.noteUnknown(kind, subject, "been "+says, reason).links = c.lostLinksTo(was)
	} else {
		c.noteLoss(kind, subject, "was "+says, was)
	}
}

func (c *comparison) lostLinksTo(page *model.Row) (links []ChangedLink) {
	for _, lost := range c.lostLinks[page] {
		link := ChangedLink{Source: lost.Source.URL, Target: lost.URL, Anchor: lost.Anchor, Loss: LossSourceRemoved}
		if partner := c.Before.Partner[lost.Source]; partner != nil {
			link.Source, link.Loss = partner.URL, LossLinkRemoved
		}
		if lost.IsStale {
			link.Loss = LossLinkStale
		}
		links = append(links, link)
	}
	return links
}

// noteLoss adds the loss that cut a page off, both in its own words and in words that hold for all that one source cut off.
func (c *comparison) noteLoss(kind ChangeKind, subject changeSubject, says string, page *model.Row) {
	links := c.lostLinksTo(page)
	if len(links) == 0 {
		c.note(kind, tierHarm, subject, says)
		return
	}
	first, link := links[0], "link"
	if first.Anchor != "" {
		link += " " + textdiff.Quote(first.Anchor)
	}
	if c.Before.Landing(first.Target) != page || first.Loss == LossLinkStale {
		link += " to " + c.Short(first.Target)
	}
	formats := map[LinkLoss][2]string{
		LossLinkRemoved:   {": %s no longer has the %s", ": %s lost the links that led to them"},
		LossSourceRemoved: {": %s, which had the %s, is gone", ": %s, which led to them, is gone"},
		LossLinkStale:     {": on %s, the %s no longer leads there", ": the links on %s no longer lead to them"},
	}[first.Loss]
	source := c.Short(first.Source)
	own := says + fmt.Sprintf(formats[0], source, link)
	if len(links) > 1 {
		own += ", and other links were lost too"
	}
	c.note(kind, tierHarm, subject, own, says+fmt.Sprintf(formats[1], source)).links = links
}

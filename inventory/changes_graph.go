package inventory

import (
	"cmp"
	"fmt"
	"math"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
)

// noteCutOff reports a page that was orphaned or became unreachable.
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

// A link score has shifted if it moved by this many points and by this factor.
const scoreShiftPoints, scoreShiftFactor = 2, 1.25

// noteShifts reports a page's depth and link score. One link can shift thousands, so they are grouped by direction.
// Scores are relative to the best page's, so when that alone gains or loses, all others move by scale, as their mean does.
func (c *comparison) noteShifts(was, is *model.Row, scale float64) {
	if c.slid[is] || is.Graph.Depth == nil && was.Graph.Depth != nil {
		return // The listing or the cut-off explains it.
	}
	unknown := cmp.Or(c.After.BlindSpot, c.Before.BlindSpot)
	if c.Before.Minimal != c.After.Minimal {
		unknown = cmp.Or(unknown, "one crawl did not keep which links are nofollow")
	}
	c.noteDepth(was, is, unknown)
	before, after := was.Graph.LinkScore, is.Graph.LinkScore
	rose := after > scoreShiftFactor*before*max(1, scale)
	fell := before*min(1, scale) > scoreShiftFactor*after
	if math.Abs(after-before) < scoreShiftPoints || !rose && !fell {
		return
	}
	switch subject := c.subject(is, fmt.Sprintf("%.1f", before), fmt.Sprintf("%.1f", after)); {
	case unknown != "":
		c.noteUnknown(ChangeLinkScore, subject, "shifted in link score", unknown)
	case fell:
		c.noteShift(ChangeLinkScore, tierSignal, subject, "fell in link score")
	default:
		c.noteShift(ChangeLinkScore, tierDetail, subject, "rose in link score")
	}
}

func (c *comparison) noteShift(kind ChangeKind, tier changeTier, subject changeSubject, says string) {
	c.note(kind, tier, subject, says+", from "+subject.Before+" to "+subject.After, says)
}

func meanLinkScore(pages []*model.Row) (sum float64) {
	for _, page := range pages {
		sum += page.Graph.LinkScore
	}
	return sum / float64(len(pages))
}

func (c *comparison) noteDepth(was, is *model.Row, unknown string) {
	before, after := snapshot.Depth(was), snapshot.Depth(is)
	if before == after {
		return
	}
	switch subject := c.subject(is, clicksFromHome(was), clicksFromHome(is)); {
	case unknown != "":
		c.noteUnknown(ChangeDepth, subject, "shifted in depth", unknown)
	case was.Graph.Depth == nil:
		c.note(ChangeDepth, tierSignal, subject, "became reachable from the homepage")
	case after > before:
		c.noteShift(ChangeDepth, tierSignal, subject, "went deeper")
	default:
		c.noteShift(ChangeDepth, tierDetail, subject, "came nearer the homepage")
	}
}

func clicksFromHome(page *model.Row) string {
	if page.Graph.Depth == nil {
		return "unreachable"
	}
	return textutil.Plural(*page.Graph.Depth, "click")
}

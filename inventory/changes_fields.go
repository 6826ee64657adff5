package inventory

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
	"github.com/sitewalk-go/sitewalk/storage"
)

// noteFields compares a page's records. Of a stand-in it says only that it cannot be compared.
func (c *comparison) noteFields(was, is *model.Row) {
	if c.replaced[is] {
		return
	}
	if reason := c.StandInReason(was, is); reason != "" {
		if was.ContentHash != is.ContentHash {
			c.noteUnknown(ChangeText, c.subject(is, was.Title, is.Title), "changed", reason)
		}
		return
	}
	if reason := c.ReadingReason(was.URL); reason != "" {
		c.noteUnknown(ChangeText, c.subject(is, "", ""), "changed text", reason)
	}
	if !c.Minimal {
		c.noteValue(is, ChangeTitle, "title", was.Title, is.Title)
		c.noteValue(is, ChangeDescription, "description", was.Description, is.Description)
		c.noteValue(is, ChangeH1, "H1", was.H1, is.H1)
		c.noteValue(is, ChangeLanguage, "language", was.Language, is.Language)
	}
	c.noteList(is, ChangeSchemaTypes, "schema types", was.SchemaTypes, is.SchemaTypes)
	c.noteIndexing(was, is)
	c.noteSitemap(was, is)
}

// noteValue offers each way in which one edit to a template could have changed a value on many pages.
func (c *comparison) noteValue(is *model.Row, kind ChangeKind, name, before, after string) {
	if before == after {
		return
	}
	subject, changed := c.subject(is, before, after), "changed "+name+": "
	switch {
	case before == "":
		c.note(kind, tierSignal, subject, "gained the "+name+" "+textdiff.Quote(after), "gained the missing "+name)
	case after == "":
		c.note(kind, tierSignal, subject, "lost the "+name+" "+textdiff.Quote(before), "lost the "+name)
	default:
		var variants []string
		for context := textdiff.ContextWords; context >= 0; context-- {
			variants = append(variants, changed+textdiff.Describe(textdiff.InContext(before, after, context)))
		}
		says := changed + textdiff.Describe(before, after)
		if max(len(before), len(after)) > textdiff.QuoteBytes {
			says = variants[0]
		}
		variants = append(variants, changed+textdiff.Describe(textdiff.Frame(before, after)), "changed "+name+" to "+textdiff.Quote(after))
		c.note(kind, tierSignal, subject, says, variants...)
	}
}

func (c *comparison) noteList(is *model.Row, kind ChangeKind, name string, before, after []string) {
	if slices.Equal(before, after) {
		return
	}
	only := func(list, other []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(other, item) }), ", ")
	}
	subject := c.subject(is, strings.Join(before, ", "), strings.Join(after, ", "))
	c.note(kind, tierSignal, subject, "changed "+name+": "+textdiff.Describe(only(before, after), only(after, before)))
}

// noteIndexing reports a change in indexability together with its cause, and of the causes where they
// made no such change.
func (c *comparison) noteIndexing(was, is *model.Row) {
	causedBy := func(reasons ...storage.Reason) bool {
		return was.Indexable != is.Indexable && slices.Contains(reasons, cmp.Or(was.NotIndexable, is.NotIndexable))
	}
	if !causedBy(storage.ReasonCanonicalized) {
		c.noteCanonical(was, is)
	}
	switch byRobots := causedBy(storage.ReasonNoindex, storage.ReasonExpired); {
	case c.OtherVisitor && !slices.Equal(was.Robots, is.Robots):
		subject := c.subject(is, strings.Join(was.Robots, ", "), strings.Join(is.Robots, ", "))
		c.noteUnknown(ChangeRobots, subject, "changed robots directives", changes.OtherVisitorReason)
		if byRobots {
			return
		}
	case !byRobots:
		c.noteList(is, ChangeRobots, "robots directives", was.Robots, is.Robots)
	}
	if was.Indexable == is.Indexable {
		return
	}
	subject := c.subject(is, c.indexability(was), c.indexability(is))
	if is.Indexable {
		const says = "became indexable: no longer "
		c.note(ChangeIndexability, tierStructure, subject, says+subject.Before, says+string(was.NotIndexable))
	} else {
		const says = "stopped being indexable: "
		c.note(ChangeIndexability, tierHarm, subject, says+subject.After, says+string(is.NotIndexable))
	}
}

func (c *comparison) indexability(page *model.Row) string {
	switch {
	case page.Indexable:
		return "indexable"
	case page.NotIndexable == storage.ReasonCanonicalized:
		return "canonicalized to " + c.Short(page.Canonical)
	}
	return strings.Join(page.Robots, ", ")
}

func (c *comparison) noteCanonical(was, is *model.Row) {
	if page := c.Before.Partner[c.Before.Row(was.Canonical)]; page != nil && page.URL == is.Canonical {
		return // It names the same page, wherever that is now.
	}
	c.noteValue(is, ChangeCanonical, "canonical", was.Canonical, is.Canonical)
}

func (c *comparison) noteSitemap(was, is *model.Row) {
	if was.Graph.InSitemap == is.Graph.InSitemap || c.After.Unlisted[was.URL] || c.Before.Unlisted[is.URL] {
		return
	}
	subject, says := c.subject(is, "listed", "not listed"), "left the sitemap"
	without := c.After
	if is.Graph.InSitemap {
		subject, says = c.subject(is, "not listed", "listed"), "joined the sitemap"
		without = c.Before
	}
	if reason := without.SitemapUnknown(); reason != "" {
		c.noteUnknown(ChangeSitemap, subject, says, reason)
	} else {
		c.note(ChangeSitemap, tierSignal, subject, says)
	}
}

func (c *comparison) noteCutOff(was, is *model.Row) {
	kind, says := ChangeOrphaned, "orphaned"
	describe := func(page *model.Row) string { return textutil.Plural(page.Graph.Inbound, "inbound link") }
	if how := c.CutOffs[was]; how == changes.Unreachable {
		kind, says = ChangeUnreachable, "cut off from the homepage"
		describe = clicksFromHome
	} else if how != changes.Orphaned {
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
	for _, lost := range c.LostLinks[page] {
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
	order := snapshot.ByDepth(was, is)
	if order == 0 {
		return
	}
	switch subject := c.subject(is, clicksFromHome(was), clicksFromHome(is)); {
	case unknown != "":
		c.noteUnknown(ChangeDepth, subject, "shifted in depth", unknown)
	case was.Graph.Depth == nil:
		c.note(ChangeDepth, tierSignal, subject, "became reachable from the homepage")
	case order < 0:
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

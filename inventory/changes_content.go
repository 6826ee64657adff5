package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
)

func (c *comparison) noteContent(ctx context.Context) error {
	if c.Suspect != "" {
		return nil
	}
	links := c.NewLinkDiff()
	texts := c.NewTextDiff()
	err := c.ReadEdited(ctx, func(before, after *model.Content) {
		textDiffers := c.TextDiffers(before.Row, after.Row)
		if textDiffers && c.noteNotFound(before, after) || c.StandInReason(before.Row, after.Row) != "" {
			return
		}
		lost, gained := links.Add(before, after)
		if textDiffers {
			texts.Add(before, after, lost, gained)
		}
		c.noteRels(before, after)
		if changes.DataMayDiffer(before.Row, after.Row) {
			c.noteData(after.Row, c.DataEdits(before, after))
		}
	})
	if err != nil {
		return err
	}
	slid, churned, err := links.FoldListings(ctx)
	if len(churned) > 0 {
		c.addListings(slid, slices.Collect(maps.Keys(churned)))
	}
	c.addLinks(ChangeLinkLost, tierSignal, "lost", links.Lost)
	c.addLinks(ChangeLinkGained, tierDetail, "gained", links.Gained)
	texts.Group(churned, func(summary string, excerpts map[*model.Row]textdiff.Edit) {
		var subjects []changeSubject
		for page, excerpt := range excerpts {
			subjects = append(subjects, c.subject(page, excerpt.Before, excerpt.After))
		}
		c.addEntry(changeHead{kind: ChangeText, tier: tierDetail, says: "changed text: " + summary}, subjects, nil)
	})
	return err
}

func (c *comparison) subjects(pages []*model.Row) []changeSubject {
	return lists.Map(pages, func(page *model.Row) changeSubject { return c.subject(page, "", "") })
}

func (c *comparison) addListings(slid []changes.Slid, pages []*model.Row) {
	links := []ChangedLink{}
	for _, link := range slid {
		c.slid[link.Target] = true
		links = append(links, ChangedLink{Source: link.Source, Target: link.Target.URL})
	}
	slices.SortFunc(links, func(a, b ChangedLink) int {
		return cmp.Or(strings.Compare(a.Source, b.Source), strings.Compare(a.Target, b.Target))
	})
	says := "changed as " + textutil.Plural(len(c.slid), "item") + " slid from one page of a listing to another"
	c.addEntry(changeHead{kind: ChangeListing, tier: tierChurn, says: says}, c.subjects(pages), links)
}

func (c *comparison) addLinks(kind ChangeKind, tier changeTier, verb string, all *changes.LinkEdits) {
	for _, subject := range c.subjects(all.Unknown) {
		c.noteUnknown(kind, subject, verb+" links", "a crawl did not keep all the links of the page")
	}
	all.Group(func(edits []*changes.LinkEdit, pages []*model.Row, anchor string) {
		head := changeHead{kind: kind, tier: tierDetail}
		links := make([]ChangedLink, len(edits))
		for i, edit := range edits {
			links[i] = ChangedLink{Target: edit.Edit.URL, Anchor: edit.Edit.Anchor, Sources: len(edit.Pages)}
			if len(edit.Pages) == 1 {
				links[i].Source, links[i].Sources = edit.Pages[0].URL, 0
			}
			if edit.Edit.Internal {
				head.tier = tier
			}
		}
		head.says = verb + " " + c.nameLinks(links)
		if anchor != "" {
			head.says = verb + " a link " + textdiff.Quote(anchor) + ", each to a URL of its own"
		}
		c.addEntry(head, c.subjects(pages), links)
	})
}

func (c *comparison) nameLinks(links []ChangedLink) string {
	const named = 2
	name := func(link ChangedLink) string { return textdiff.Clip(c.Short(link.Target), textdiff.QuoteBytes) }
	targets := lists.Map(links[:min(len(links), named)], name)
	switch {
	case len(links) > named:
		targets = append(targets, textutil.Number(len(links)-named)+" more")
	case len(links) == 1 && links[0].Anchor != "":
		return "a link " + textdiff.Quote(links[0].Anchor) + " to " + targets[0]
	case len(links) == 1:
		return "a link to " + targets[0]
	}
	return "links to " + textutil.List(targets)
}

func (c *comparison) noteRels(before, after *model.Content) {
	if c.Minimal || before.Blobs.Links == after.Blobs.Links {
		return
	}
	was, is := c.Before.RelsByTarget(before), c.After.RelsByTarget(after)
	targets := map[[2]string][]ChangedLink{}
	for _, target := range slices.Sorted(maps.Keys(is)) {
		if old, ok := was[target]; ok && old != is[target] {
			edit := [2]string{old, is[target]}
			targets[edit] = append(targets[edit], ChangedLink{Source: after.URL, Target: strings.Clone(target)})
		}
	}
	for edit, links := range targets {
		says := func(which string) string {
			return "changed the rel of " + which + ": " + textdiff.Describe(edit[0], edit[1])
		}
		c.note(ChangeLinkRel, tierSignal, c.subject(after.Row, edit[0], edit[1]), says(c.nameLinks(links)), says("links")).links = links
	}
}

// noteData reports the values that changed. A type that came or went is [ChangeSchemaTypes].
func (c *comparison) noteData(page *model.Row, edits []changes.DataEdit) {
	if edits == nil {
		return
	}
	var names, described, old, updated []string
	for _, edit := range edits {
		old = append(old, edit.Name+": "+cmp.Or(edit.From, "none"))
		updated = append(updated, edit.Name+": "+cmp.Or(edit.To, "none"))
		if max(len(edit.From), len(edit.To)) > textdiff.QuoteBytes {
			edit.From, edit.To = textdiff.InContext(edit.From, edit.To, textdiff.ContextWords)
		}
		names = append(names, edit.Name)
		described = append(described, edit.Name+" "+textdiff.Describe(edit.From, edit.To))
	}
	const named = 2
	say := func(items []string) string {
		return "changed structured data: " + strings.Join(items[:min(len(items), named)], ", ") + changes.OtherEdits(len(items)-named)
	}
	excerpt := func(values []string) string {
		return textdiff.Clip(strings.Join(values, "; "), 2*textdiff.ExcerptBytes)
	}
	c.note(ChangeStructuredData, tierSignal, c.subject(page, excerpt(old), excerpt(updated)), say(described)).outline = say(names)
}

// noteNotFound reports a page that started or stopped saying that it was not found, and reports whether it did.
func (c *comparison) noteNotFound(before, after *model.Content) bool {
	was, is := changes.NotFoundWordings(before, after)
	if was == "" && is == "" {
		return false
	}
	c.replaced[after.Row] = true
	subject := c.subject(after.Row, cmp.Or(was, before.Title), cmp.Or(is, after.Title))
	if is != "" {
		c.note(ChangeRemoved, tierHarm, subject, "now looks gone: it answers 200, but says "+textdiff.Quote(is)).
			variants = []string{"now look gone: they answer 200, but say that they were not found"}
	} else {
		c.note(ChangeAdded, tierStructure, subject, "now has content, where it said "+textdiff.Quote(was)).
			variants = []string{"now have content, where they said that they were not found"}
	}
	return true
}

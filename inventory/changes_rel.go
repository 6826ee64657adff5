package inventory

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
)

// noteRels tells of the targets that a page links to in both crawls, with another rel.
func (c *comparison) noteRels(before, after *model.Content) {
	if c.keptLittle() || before.Blobs.Links == after.Blobs.Links {
		return
	}
	was, is := c.relsByTarget(c.before, before), c.relsByTarget(c.after, after)
	targets := map[[2]string][]ChangedLink{}
	for _, target := range slices.Sorted(maps.Keys(is)) {
		if old, isInBoth := was[target]; isInBoth && old != is[target] {
			edit := [2]string{old, is[target]}
			targets[edit] = append(targets[edit], ChangedLink{Source: after.URL, Target: strings.Clone(target)})
		}
	}
	for edit, links := range targets {
		subject := c.subject(c.pairAt(after.Row), edit[0], edit[1])
		values := ": " + describeEdit(edit[0], edit[1])
		note := c.note(ChangeLinkRel, tierSignal, subject,
			"changed the rel of "+c.nameLinks(links)+values, "changed the rel of links"+values)
		note.links = links
	}
}

// relsByTarget returns, for each destination, those of nofollow, sponsored and ugc that all the page's links to it
// have. One plain link is enough to pass on score.
func (c *comparison) relsByTarget(side *comparedSide, page *model.Content) map[string]string {
	rels := make(map[string]string, len(page.Links))
	for _, link := range page.Links {
		if link.URL == "" {
			continue
		}
		target := c.destination(side, link.URL)
		shared, isMet := rels[target]
		if !isMet {
			shared = "nofollow sponsored ugc"
		}
		if link.Rel == "" {
			rels[target] = ""
			continue
		}
		own := strings.Fields(strings.ToLower(link.Rel))
		kept := slices.DeleteFunc(strings.Fields(shared), func(rel string) bool { return !slices.Contains(own, rel) })
		rels[target] = strings.Join(kept, " ")
	}
	return rels
}

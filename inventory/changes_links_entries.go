package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

func (l *linkChanges) enterAll() {
	l.enterEdits(changeHead{kind: ChangeLinkLost, tier: tierSignal, says: "lost"}, l.lost.inOrder)
	l.enterEdits(changeHead{kind: ChangeLinkGained, tier: tierDetail, says: "gained"}, l.gained.inOrder)
}

// enterEdits makes an entry of the links that pages share, then of those that share an anchor while each
// has a target of its own, and then of the rest of each page's.
func (l *linkChanges) enterEdits(head changeHead, edits []*sharedEdit[storage.Link]) {
	var shared []*sharedEdit[storage.Link]
	byAnchor := map[string][]*sharedEdit[storage.Link]{}
	for _, edit := range edits {
		if len(edit.pages) >= sameChangeFrom {
			shared = append(shared, edit)
		} else {
			byAnchor[edit.edit.Anchor] = append(byAnchor[edit.edit.Anchor], edit)
		}
	}
	for _, bundle := range bundleEdits(shared) {
		l.enterLinks(head, bundle.edits, bundle.pages(), "")
	}
	byPage := map[*model.Row][]*sharedEdit[storage.Link]{}
	for anchor, alike := range byAnchor {
		var pages []*model.Row
		for _, edit := range alike {
			pages = append(pages, edit.pages[0])
		}
		slices.SortFunc(pages, byURL)
		if pages = slices.Compact(pages); len(pages) > sameChangeFrom && anchor != "" {
			l.enterLinks(head, alike, pages, "a link "+quoteChanged(anchor)+", each to a URL of its own")
			continue
		}
		for _, edit := range alike {
			byPage[edit.pages[0]] = append(byPage[edit.pages[0]], edit)
		}
	}
	for page, own := range byPage {
		slices.SortFunc(own, func(a, b *sharedEdit[storage.Link]) int { return strings.Compare(a.edit.URL, b.edit.URL) })
		l.enterLinks(head, own, []*model.Row{page}, "")
	}
}

// enterLinks takes what to call the links, or else names their targets.
func (l *linkChanges) enterLinks(head changeHead, edits []*sharedEdit[storage.Link], pages []*model.Row, called string) {
	links := make([]ChangedLink, len(edits))
	for i, edit := range edits {
		links[i] = ChangedLink{Target: edit.edit.URL, Anchor: edit.edit.Anchor, Sources: len(edit.pages)}
		if len(edit.pages) == 1 {
			links[i].Source, links[i].Sources = edit.pages[0].URL, 0
		}
	}
	if !slices.ContainsFunc(edits, func(edit *sharedEdit[storage.Link]) bool { return edit.edit.Internal }) {
		head.tier = tierDetail
	}
	subjects := make([]changeSubject, len(pages))
	for i, page := range pages {
		subjects[i] = l.subject(l.pairAt(page), "", "")
	}
	head.says += " " + cmp.Or(called, l.nameLinks(links))
	l.enter(head, subjects, links)
}

func (c *comparison) nameLinks(links []ChangedLink) string {
	const named = 2
	var targets []string
	for _, link := range links[:min(len(links), named)] {
		targets = append(targets, clipChanged(c.short(link.Target), changeQuoteBytes))
	}
	switch {
	case len(links) > named:
		targets = append(targets, textutil.Number(len(links)-named)+" more")
	case len(links) == 1 && links[0].Anchor != "":
		return "a link " + quoteChanged(links[0].Anchor) + " to " + targets[0]
	case len(links) == 1:
		return "a link to " + targets[0]
	}
	return "links to " + textutil.List(targets)
}

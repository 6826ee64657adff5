package inventory

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// linkChanges collects the links that pages gained and lost.
type linkChanges struct {
	*comparison
	lost, gained linkEdits
}

// linkEdits has an edit for each destination, with the first such link that was met.
type linkEdits struct {
	inOrder       []*sharedEdit[storage.Link]
	byDestination map[string]*sharedEdit[storage.Link]
}

// compare returns the anchors of the links that a page lost and gained. Two links are the same if they are
// written alike, lead to the same page, or differ as the URL of the page itself does.
func (l *linkChanges) compare(before, after *model.Content) (lostAnchors, gainedAnchors []string) {
	if before.Blobs.Links == after.Blobs.Links {
		return nil, nil
	}
	lost, gained := l.keptByBoth(before.Links), l.keptByBoth(after.Links)
	cancel := func(key func(*comparedSide, *storage.Link) linkKey) { lost, gained = l.cancel(lost, gained, key) }
	cancel(func(_ *comparedSide, link *storage.Link) linkKey { return linkKey{link.URL, link.Anchor} })
	cancel(func(in *comparedSide, link *storage.Link) linkKey {
		return linkKey{l.destination(in, link.URL), link.Anchor}
	})
	cancel(func(_ *comparedSide, link *storage.Link) linkKey { return linkKey{url: link.URL} })
	cancel(func(in *comparedSide, link *storage.Link) linkKey { return linkKey{url: l.destination(in, link.URL)} })
	if old, updated := changedPart(before.URL, after.URL); before.URL != after.URL {
		cancel(func(in *comparedSide, link *storage.Link) linkKey {
			if in.Landing(link.URL) != nil {
				return linkKey{url: l.destination(in, link.URL)}
			}
			if in == l.before {
				return linkKey{strings.Replace(link.URL, old, "", 1), link.Anchor}
			}
			return linkKey{strings.Replace(link.URL, updated, "", 1), link.Anchor}
		})
	}
	return l.collect(ChangeLinkLost, lost, after), l.collect(ChangeLinkGained, gained, after)
}

// keptByBoth returns the links that both crawls would have kept.
func (l *linkChanges) keptByBoth(links []storage.Link) []*storage.Link {
	kept, seen := make([]*storage.Link, 0, len(links)), map[string]bool{}
	for i := range links {
		link := &links[i]
		if l.keptLittle() {
			if !link.Internal || seen[link.URL] || !l.before.scope.HasHost(link.URL) || !l.after.scope.HasHost(link.URL) {
				continue
			}
			seen[link.URL] = true
		}
		if link.URL != "" {
			kept = append(kept, link)
		}
	}
	return kept
}

type linkKey struct{ url, anchor string }

// cancel takes from two lists, one for one, the links that have the same key.
func (l *linkChanges) cancel(before, after []*storage.Link, key func(*comparedSide, *storage.Link) linkKey) (lost, gained []*storage.Link) {
	if len(before) == 0 || len(after) == 0 {
		return before, after
	}
	surplus := make(map[linkKey]int, len(before))
	for _, link := range before {
		surplus[key(l.before, link)]++
	}
	gained = slices.DeleteFunc(after, func(link *storage.Link) bool {
		k := key(l.after, link)
		surplus[k]--
		return surplus[k] >= 0
	})
	return slices.DeleteFunc(before, func(link *storage.Link) bool {
		k := key(l.before, link)
		surplus[k]--
		return surplus[k] < 0
	}), gained
}

func (l *linkChanges) collect(kind ChangeKind, links []*storage.Link, page *model.Content) (anchors []string) {
	pair := l.pairAt(page.Row)
	edits, side, without, says := &l.gained, l.after, pair.before, "gained links"
	if kind == ChangeLinkLost {
		edits, side, without, says = &l.lost, l.before, page.Row, "lost links"
	}
	if len(links) > 0 && without.LinksOmitted > 0 {
		l.noteUnknown(kind, l.subject(pair, "", ""), says, "a crawl did not keep all the links of the page")
		return nil
	}
	for _, link := range links {
		anchors = append(anchors, link.Anchor)
		if destination := l.destination(side, link.URL); destination != page.URL {
			edits.add(l.after, destination, link, page.Row)
		}
	}
	return anchors
}

func (e *linkEdits) add(after *comparedSide, destination string, link *storage.Link, source *model.Row) {
	edit := e.byDestination[destination]
	if edit == nil {
		// Copies, or the link would keep its page's whole list alive.
		edit = &sharedEdit[storage.Link]{edit: storage.Link{URL: strings.Clone(link.URL), Anchor: strings.Clone(link.Anchor), Internal: link.Internal}}
		if target := after.Row(destination); target.OK() {
			edit.exempt = target
		}
		if e.byDestination == nil {
			e.byDestination = map[string]*sharedEdit[storage.Link]{}
		}
		e.byDestination[strings.Clone(destination)], e.inOrder = edit, append(e.inOrder, edit)
	}
	if len(edit.pages) == 0 || edit.pages[len(edit.pages)-1] != source {
		edit.pages = append(edit.pages, source)
	}
}

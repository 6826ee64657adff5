package changes

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
	"github.com/sitewalk-go/sitewalk/storage"
)

// LinkDiff collects the links that pages lost and gained.
type LinkDiff struct {
	*Comparison
	Lost, Gained LinkEdits
}

// LinkEdits has an edit for each destination, with the first such link that was met.
type LinkEdits struct {
	// Unknown are the later pages on which a crawl may only have omitted the links.
	Unknown []*model.Row

	inOrder       []*SharedEdit[storage.Link]
	byDestination map[string]*SharedEdit[storage.Link]
}

// Add compares a page, and returns the anchors of the links that it lost and gained. Two links are the same if they are
// written alike, lead to the same page, or differ as the URL of the page itself does.
func (l *LinkDiff) Add(before, after *model.Content) (lostAnchors, gainedAnchors []string) {
	if before.Blobs.Links == after.Blobs.Links {
		return nil, nil
	}
	lost, gained := l.keptByBoth(before.Links), l.keptByBoth(after.Links)
	cancel := func(key linkKeyFunc) { lost, gained = l.cancel(lost, gained, key) }
	cancel(func(_ *Side, link *storage.Link) linkKey { return linkKey{link.URL, link.Anchor} })
	cancel(func(in *Side, link *storage.Link) linkKey { return linkKey{in.Destination(link.URL), link.Anchor} })
	cancel(func(_ *Side, link *storage.Link) linkKey { return linkKey{url: link.URL} })
	cancel(func(in *Side, link *storage.Link) linkKey { return linkKey{url: in.Destination(link.URL)} })
	if old, updated := textdiff.Changed(before.URL, after.URL); before.URL != after.URL {
		cancel(func(in *Side, link *storage.Link) linkKey {
			if in.Landing(link.URL) != nil {
				return linkKey{url: in.Destination(link.URL)}
			}
			if in == l.Before {
				return linkKey{strings.Replace(link.URL, old, "", 1), link.Anchor}
			}
			return linkKey{strings.Replace(link.URL, updated, "", 1), link.Anchor}
		})
	}
	return l.Lost.add(l.Before, lost, after.Row, after.Row), l.Gained.add(l.After, gained, after.Row, before.Row)
}

// keptByBoth returns the links that both crawls would have kept.
func (l *LinkDiff) keptByBoth(links []storage.Link) []*storage.Link {
	kept := make([]*storage.Link, 0, len(links))
	seen := map[string]bool{}
	for i := range links {
		link := &links[i]
		if l.Minimal {
			if !link.Internal || seen[link.URL] || !l.Before.scope.HasHost(link.URL) || !l.After.scope.HasHost(link.URL) {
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

type linkKeyFunc func(*Side, *storage.Link) linkKey

// cancel takes from two lists, one for one, the links that have the same key.
func (l *LinkDiff) cancel(before, after []*storage.Link, key linkKeyFunc) (lost, gained []*storage.Link) {
	if len(before) == 0 || len(after) == 0 {
		return before, after
	}
	surplus := make(map[linkKey]int, len(before))
	for _, link := range before {
		surplus[key(l.Before, link)]++
	}
	gained = slices.DeleteFunc(after, func(link *storage.Link) bool {
		k := key(l.After, link)
		surplus[k]--
		return surplus[k] >= 0
	})
	return slices.DeleteFunc(before, func(link *storage.Link) bool {
		k := key(l.Before, link)
		surplus[k]--
		return surplus[k] < 0
	}), gained
}

// add takes the links that a later page has only in one crawl. without is its row in the other.
func (e *LinkEdits) add(side *Side, links []*storage.Link, page, without *model.Row) (anchors []string) {
	if len(links) > 0 && without.LinksOmitted > 0 {
		e.Unknown = append(e.Unknown, page)
		return nil
	}
	if e.byDestination == nil {
		e.byDestination = map[string]*SharedEdit[storage.Link]{}
	}
	for _, link := range links {
		anchors = append(anchors, link.Anchor)
		destination := side.Destination(link.URL)
		if destination == page.URL {
			continue
		}
		edit := e.byDestination[destination]
		if edit == nil {
			// Copies, or the link would keep its page's whole list alive.
			first := storage.Link{URL: strings.Clone(link.URL), Anchor: strings.Clone(link.Anchor), Internal: link.Internal}
			edit = &SharedEdit[storage.Link]{Edit: first, exempt: side.comparison.After.Row(destination)}
			e.byDestination[strings.Clone(destination)] = edit
			e.inOrder = append(e.inOrder, edit)
		}
		if len(edit.Pages) == 0 || edit.Pages[len(edit.Pages)-1] != page {
			edit.Pages = append(edit.Pages, page)
		}
	}
	return anchors
}

// Group visits the links that pages share, then those that share an anchor while each has a target of its own, and then
// the rest of each page's. Only the second sort come with the anchor.
func (e *LinkEdits) Group(visit func(edits []*SharedEdit[storage.Link], pages []*model.Row, anchor string)) {
	var shared []*SharedEdit[storage.Link]
	byAnchor := map[string][]*SharedEdit[storage.Link]{}
	for _, edit := range e.inOrder {
		if len(edit.Pages) >= MinShared {
			shared = append(shared, edit)
		} else {
			byAnchor[edit.Edit.Anchor] = append(byAnchor[edit.Edit.Anchor], edit)
		}
	}
	for _, bundle := range bundleEdits(shared) {
		visit(bundle.edits, pagesOf(bundle.edits), "")
	}
	byPage := map[*model.Row][]*SharedEdit[storage.Link]{}
	for anchor, edits := range byAnchor {
		if pages := pagesOf(edits); len(pages) > MinShared && anchor != "" {
			visit(edits, pages, anchor)
			continue
		}
		for _, edit := range edits {
			byPage[edit.Pages[0]] = append(byPage[edit.Pages[0]], edit)
		}
	}
	for _, own := range byPage {
		slices.SortFunc(own, func(a, b *SharedEdit[storage.Link]) int { return strings.Compare(a.Edit.URL, b.Edit.URL) })
		visit(own, own[0].Pages, "")
	}
}

// RelsByTarget returns, for each destination, those of nofollow, sponsored and ugc that all the page's links to it
// have. One plain link is enough to pass on score.
func (s *Side) RelsByTarget(page *model.Content) map[string]string {
	rels := make(map[string]string, len(page.Links))
	for _, link := range page.Links {
		if link.URL == "" {
			continue
		}
		target := s.Destination(link.URL)
		shared, ok := rels[target]
		if !ok {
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

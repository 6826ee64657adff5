package changes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
	"github.com/sitewalk-go/sitewalk/storage"
)

// LinkDiff collects the links that pages lost and gained.
type LinkDiff struct {
	*Comparison
	Lost, Gained *LinkEdits
}

// NewLinkDiff returns one that has no pages yet.
func (c *Comparison) NewLinkDiff() *LinkDiff {
	edits := func(s *Side) *LinkEdits { return &LinkEdits{side: s, byDestination: map[string]*LinkEdit{}} }
	return &LinkDiff{c, edits(c.Before), edits(c.After)}
}

// LinkEdit is a link that some pages lost or gained.
type LinkEdit = SharedEdit[storage.Link]

// LinkEdits has an edit for each destination, with the first such link that was met.
type LinkEdits struct {
	// Unknown are the later pages on which a crawl may only have omitted the links.
	Unknown []*model.Row

	side          *Side
	inOrder       []*LinkEdit
	byDestination map[string]*LinkEdit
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
	return l.Lost.add(lost, after.Row, after.Row), l.Gained.add(gained, after.Row, before.Row)
}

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
		if link.URL != "" && !l.isUtility(link.URL) {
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
	count := func(in *Side, link *storage.Link, by int) int {
		k := key(in, link)
		surplus[k] += by
		return surplus[k]
	}
	for _, link := range before {
		count(l.Before, link, 1)
	}
	gained = slices.DeleteFunc(after, func(link *storage.Link) bool { return count(l.After, link, -1) >= 0 })
	return slices.DeleteFunc(before, func(link *storage.Link) bool { return count(l.Before, link, -1) < 0 }), gained
}

// add takes the links that a later page has only in one crawl. without is its row in the other.
func (e *LinkEdits) add(links []*storage.Link, page, without *model.Row) (anchors []string) {
	if len(links) > 0 && without.LinksOmitted > 0 {
		e.Unknown = append(e.Unknown, page)
		return nil
	}
	for _, link := range links {
		anchors = append(anchors, link.Anchor)
		destination := e.side.Destination(link.URL)
		if destination == page.URL {
			continue
		}
		edit := e.byDestination[destination]
		if edit == nil {
			// Copies, or the link would keep its page's whole list alive.
			first := storage.Link{URL: strings.Clone(link.URL), Anchor: strings.Clone(link.Anchor), Internal: link.Internal}
			edit = &LinkEdit{Edit: first, exempt: e.side.comparison.After.Row(destination)}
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
func (e *LinkEdits) Group(visit func(edits []*LinkEdit, pages []*model.Row, anchor string)) {
	byShared := lists.GroupBy(e.inOrder, func(edit *LinkEdit) bool { return len(edit.Pages) >= MinShared })
	for _, bundle := range bundleEdits(byShared[true]) {
		visit(bundle.edits, pagesOf(bundle.edits), "")
	}
	var rest []*LinkEdit
	for anchor, edits := range lists.GroupBy(byShared[false], func(edit *LinkEdit) string { return edit.Edit.Anchor }) {
		if pages := pagesOf(edits); len(pages) > MinShared && anchor != "" {
			visit(edits, pages, anchor)
		} else {
			rest = append(rest, edits...)
		}
	}
	for _, own := range lists.GroupBy(rest, func(edit *LinkEdit) *model.Row { return edit.Pages[0] }) {
		slices.SortFunc(own, func(a, b *LinkEdit) int { return strings.Compare(a.Edit.URL, b.Edit.URL) })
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

// listingItem is a link's destination in a listing, which is known by the URL of its first page.
type listingItem struct{ listing, destination string }

// pagedListings has the listings of several pages, and the first page of each later one that a crawl knew for such.
type pagedListings struct {
	paged      map[string]bool
	firstPages map[string]string
}

// findListings also goes by the URLs alone, since the crawls of earlier releases name no first pages.
func findListings(pages []*model.Row) pagedListings {
	l := pagedListings{map[string]bool{}, map[string]string{}}
	for _, page := range pages {
		if page.Graph.FirstPage != "" {
			l.firstPages[page.URL] = page.Graph.FirstPage
		}
		if _, second := urls.Paged(page.URL); second == page.URL || page.Graph.FirstPage != "" {
			l.paged[l.of(page.URL)] = true
		}
	}
	return l
}

// of is the same for all the pages of a listing.
func (l pagedListings) of(url string) string {
	unnumbered, _ := urls.Paged(cmp.Or(l.firstPages[url], url))
	return strings.TrimRight(unnumbered, "/")
}

// Slid is a link that went from one page of a listing to another, as a new post pushes the others down.
type Slid struct {
	// Source is the URL of the page that has it now.
	Source string
	Target *model.Row
}

// FoldListings takes the links that slid out of those lost and gained. It returns them, and the pages of their listings.
func (l *LinkDiff) FoldListings(ctx context.Context) (slid []Slid, churned PageSet, err error) {
	known := findListings(slices.Concat(l.Before.Pages, l.After.Pages))
	if len(known.paged) == 0 {
		return nil, nil, nil
	}
	left, errBefore := l.Lost.listedOn(ctx, known)
	arrived, err := l.Gained.listedOn(ctx, known)
	listings := map[string]bool{}
	for item, source := range arrived {
		// An item that is on a page that went and on one that came, as the menu is, shows nothing.
		edited := l.Lost.byDestination[item.destination] != nil || l.Gained.byDestination[item.destination] != nil
		if page := l.After.Row(item.destination); page.OK() && edited && known.of(page.URL) != item.listing && left[item] != "" {
			listings[item.listing] = true
			slid = append(slid, Slid{source, page})
		}
	}
	// A listing's links to its own pages, and to those that came or went, are part of its churn.
	isChurn := func(destination string, source *model.Row) bool {
		item, page := listingItem{known.of(source.URL), destination}, l.After.Row(destination)
		isNew := page.OK() && l.After.Partner[page] == nil
		return listings[item.listing] && (left[item] != "" && arrived[item] != "" || known.of(destination) == item.listing || isNew)
	}
	churned = PageSet{}
	for _, edits := range []*LinkEdits{l.Lost, l.Gained} {
		edits.inOrder = slices.DeleteFunc(edits.inOrder, func(edit *LinkEdit) bool {
			destination := edits.side.Destination(edit.Edit.URL)
			if slices.ContainsFunc(edit.Pages, func(page *model.Row) bool { return !isChurn(destination, page) }) {
				return false
			}
			for _, page := range edit.Pages {
				churned[page] = true
			}
			return true
		})
	}
	return slid, churned, cmp.Or(errBefore, err)
}

// listedOn returns the items that the pages of some listings have in only one crawl, each with the URL of such a page.
func (e *LinkEdits) listedOn(ctx context.Context, known pagedListings) (map[listingItem]string, error) {
	items := map[listingItem]string{}
	add := func(source, destination string) {
		if item := (listingItem{known.of(source), destination}); known.paged[item.listing] && items[item] == "" {
			items[item] = source
		}
	}
	for destination, edit := range e.byDestination {
		for _, page := range edit.Pages {
			add(page.URL, destination)
		}
	}
	unpaired := model.Filter(e.side.Unpaired(), func(page *model.Row) bool { return known.paged[known.of(page.URL)] })
	return items, e.side.Visit(ctx, unpaired, model.Links, func(_ int, page *model.Content) {
		for _, link := range page.Links {
			if link.Region == "" || link.Region == storage.RegionMain {
				add(page.URL, e.side.Destination(link.URL))
			}
		}
	})
}

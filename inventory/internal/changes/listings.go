package changes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// listingItem is a link's destination in a listing, which is known by the URL of its first page.
type listingItem struct{ listing, destination string }

// listingOf is the same for all the numbered pages of a listing, and for the one without a number.
func listingOf(url string) string {
	unnumbered, _ := urls.Paged(url)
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
	paged := map[string]bool{}
	for _, page := range slices.Concat(l.Before.Pages, l.After.Pages) {
		if _, second := urls.Paged(page.URL); second == page.URL {
			paged[listingOf(page.URL)] = true
		}
	}
	if len(paged) == 0 {
		return nil, nil, nil
	}
	left, errBefore := l.Lost.listedOn(ctx, l.Before, paged)
	arrived, err := l.Gained.listedOn(ctx, l.After, paged)
	listings := map[string]bool{}
	for item, source := range arrived {
		// An item that is on a page that went and on one that came, as the menu is, shows nothing.
		edited := l.Lost.byDestination[item.destination] != nil || l.Gained.byDestination[item.destination] != nil
		if page := l.After.Row(item.destination); page.OK() && edited && listingOf(page.URL) != item.listing && left[item] != "" {
			listings[item.listing] = true
			slid = append(slid, Slid{source, page})
		}
	}
	// A listing's links to its own pages, and to those that came or went, are part of its churn.
	isChurn := func(destination string, source *model.Row) bool {
		item, page := listingItem{listingOf(source.URL), destination}, l.After.Row(destination)
		isNew := page.OK() && l.After.Partner[page] == nil
		return listings[item.listing] && (left[item] != "" && arrived[item] != "" || listingOf(destination) == item.listing || isNew)
	}
	churned = PageSet{}
	for _, edits := range []*LinkEdits{&l.Lost, &l.Gained} {
		folded := map[*SharedEdit[storage.Link]]bool{}
		for destination, edit := range edits.byDestination {
			if !slices.ContainsFunc(edit.Pages, func(page *model.Row) bool { return !isChurn(destination, page) }) {
				folded[edit] = true
				for _, page := range edit.Pages {
					churned[page] = true
				}
			}
		}
		edits.inOrder = slices.DeleteFunc(edits.inOrder, func(edit *SharedEdit[storage.Link]) bool { return folded[edit] })
	}
	return slid, churned, cmp.Or(errBefore, err)
}

// listedOn returns the items that the pages of some listings have in only one crawl, each with the URL of such a page.
func (e *LinkEdits) listedOn(ctx context.Context, side *Side, paged map[string]bool) (map[listingItem]string, error) {
	items := map[listingItem]string{}
	add := func(source, destination string) {
		if item := (listingItem{listingOf(source), destination}); paged[item.listing] && items[item] == "" {
			items[item] = source
		}
	}
	for destination, edit := range e.byDestination {
		for _, page := range edit.Pages {
			add(page.URL, destination)
		}
	}
	unpaired := model.Filter(side.Unpaired(), func(page *model.Row) bool { return paged[listingOf(page.URL)] })
	for page, err := range side.Read(ctx, unpaired, model.Links) {
		if err != nil {
			return nil, err
		}
		for _, link := range page.Links {
			if link.Region == "" || link.Region == storage.RegionMain {
				add(page.URL, side.Destination(link.URL))
			}
		}
	}
	return items, nil
}

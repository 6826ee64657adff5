package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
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

// listingChurn has the items that pages of listings lost and gained, each with the URL of such a page.
type listingChurn struct{ left, arrived map[listingItem]string }

func (c listingChurn) slid(item listingItem) bool { return c.left[item] != "" && c.arrived[item] != "" }

// foldListings makes one entry of the links that slid from one page of a listing to another, as a new post pushes
// the others down. It takes them out of those lost and gained, and returns the pages of the listings.
func (l *linkChanges) foldListings(ctx context.Context) (churned map[*model.Row]bool, err error) {
	var churn listingChurn
	if churn.left, err = l.listedOn(ctx, l.before, &l.lost); err != nil {
		return nil, err
	}
	if churn.arrived, err = l.listedOn(ctx, l.after, &l.gained); err != nil {
		return nil, err
	}
	listings, slid := map[string]bool{}, []ChangedLink{}
	for item, source := range churn.arrived {
		// An item that is on a page that went and on one that came, as the menu is, shows nothing.
		edited := l.lost.byDestination[item.destination] != nil || l.gained.byDestination[item.destination] != nil
		if page := l.after.Row(item.destination); page.OK() && edited && listingOf(item.destination) != item.listing && churn.slid(item) {
			listings[item.listing], l.slid[page] = true, true
			slid = append(slid, ChangedLink{Source: source, Target: item.destination})
		}
	}
	churned = map[*model.Row]bool{}
	// A listing's links to its own pages, and to those that came or went, are part of its churn.
	isChurn := func(destination string, source *model.Row) bool {
		item := listingItem{listingOf(source.URL), destination}
		page := l.after.Row(destination)
		return listings[item.listing] && (churn.slid(item) || listingOf(destination) == item.listing || page.OK() && l.after.partner[page] == nil)
	}
	for _, edits := range []*linkEdits{&l.lost, &l.gained} {
		folded := map[*sharedEdit[storage.Link]]bool{}
		for destination, edit := range edits.byDestination {
			if folded[edit] = !slices.ContainsFunc(edit.pages, func(page *model.Row) bool { return !isChurn(destination, page) }); folded[edit] {
				for _, page := range edit.pages {
					churned[page] = true
				}
			}
		}
		edits.inOrder = slices.DeleteFunc(edits.inOrder, func(edit *sharedEdit[storage.Link]) bool { return folded[edit] })
	}
	l.enterListings(slices.Collect(maps.Keys(churned)), slid)
	return churned, nil
}

// listedOn returns the links that the pages of listings have in only one crawl.
func (l *linkChanges) listedOn(ctx context.Context, side *comparedSide, edits *linkEdits) (map[listingItem]string, error) {
	paged, items := map[string]bool{}, map[listingItem]string{}
	for _, page := range slices.Concat(l.before.secondPages(), l.after.secondPages()) {
		paged[listingOf(page)] = true
	}
	if len(paged) == 0 {
		return nil, nil
	}
	add := func(source, destination string) {
		if item := (listingItem{listingOf(source), destination}); paged[item.listing] && items[item] == "" {
			items[item] = source
		}
	}
	for destination, edit := range edits.byDestination {
		for _, page := range edit.pages {
			add(page.URL, destination)
		}
	}
	unpaired := slices.DeleteFunc(side.unpaired(), func(page *model.Row) bool { return !paged[listingOf(page.URL)] })
	for page, err := range side.Read(ctx, unpaired, model.Links) {
		if err != nil {
			return nil, err
		}
		for _, link := range page.Links {
			if link.Region == "" || link.Region == storage.RegionMain {
				add(page.URL, l.destination(side, link.URL))
			}
		}
	}
	return items, nil
}

// secondPages returns the URL of the second page of each listing.
func (s *comparedSide) secondPages() (pages []string) {
	for _, page := range s.Pages {
		if _, second := urls.Paged(page.URL); second == page.URL {
			pages = append(pages, second)
		}
	}
	return pages
}

func (l *linkChanges) enterListings(pages []*model.Row, slid []ChangedLink) {
	if len(pages) == 0 {
		clear(l.slid)
		return
	}
	subjects := make([]changeSubject, len(pages))
	for i, page := range pages {
		subjects[i] = l.subject(l.pairAt(page), "", "")
	}
	slices.SortFunc(slid, func(a, b ChangedLink) int {
		return cmp.Or(strings.Compare(a.Source, b.Source), strings.Compare(a.Target, b.Target))
	})
	says := "changed as " + textutil.Plural(len(l.slid), "item") + " slid from one page of a listing to another"
	l.enter(changeHead{kind: ChangeListing, tier: tierChurn, says: says}, subjects, slid)
}

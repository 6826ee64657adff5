package export

import (
	"context"
	"iter"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Part is a crawl, and what a filter lets through of it.
type Part struct {
	Crawl *archive.Crawl
	segment.Selection
}

// ContentSince is [inventory.Inventory.ContentSince] for an index of a part of a site; before has no crawl if that is empty.
// A page that has joined or left the template comes last, as added or removed, whether or not it was edited.
func ContentSince(ctx context.Context, inv *inventory.Inventory, before, now Part) iter.Seq2[inventory.PageDelta, error] {
	return func(yield func(inventory.PageDelta, error) bool) {
		moved, err := movedPages(ctx, before, now)
		if err != nil {
			yield(inventory.PageDelta{}, err)
			return
		}
		for page, err := range inv.ContentSince(ctx, before.Crawl, now.Crawl) {
			if (err != nil || !moved[page.Content.URL] && now.concerns(&page, before)) && !yield(page, err) || err != nil {
				return
			}
		}
		if len(moved) == 0 {
			return
		}
		pages := only(inv.ContentSince(ctx, nil, now.Crawl), func(page *inventory.PageDelta) bool { return moved[page.Content.URL] })
		for page, err := range pages {
			if err == nil && !now.Has(page.Content.URL) {
				page = removal(page.Content.URL)
			}
			if !yield(page, err) {
				return
			}
		}
	}
}

func (p Part) concerns(page *inventory.PageDelta, before Part) bool {
	url := page.Content.URL
	if page.Change != inventory.DeltaRemoved {
		return p.Has(url)
	}
	// A page that the earlier crawl could not see has no template there, but the index may have it.
	wasHidden := slices.ContainsFunc(page.Passages, func(passage inventory.PassageDelta) bool { return passage.ID == "" })
	return before.Has(url) || wasHidden && before.InSegment(url)
}

// movedPages returns the pages of both crawls that are in the part in only one.
func movedPages(ctx context.Context, before, now Part) (map[string]bool, error) {
	if before.Crawl == nil || now.Filter.Template == "" {
		return nil, nil
	}
	later, earlier, err := model.Compared(ctx, now.Crawl, before.Crawl)
	if err != nil {
		return nil, err
	}
	moved := map[string]bool{}
	for _, page := range later.Pages {
		if earlier.Row(page.URL).OK() && before.Has(page.URL) != now.Has(page.URL) {
			moved[page.URL] = true
		}
	}
	return moved, nil
}

// removal takes a page out of an index, with whatever passages it has there.
func removal(url string) inventory.PageDelta {
	return inventory.PageDelta{
		Change: inventory.DeltaRemoved, Content: storage.MainContent{URL: url},
		Passages: []inventory.PassageDelta{{Change: inventory.DeltaRemoved}},
	}
}

// only yields the items that are wanted, and every error.
func only[T any](items iter.Seq2[T, error], wanted func(*T) bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for item, err := range items {
			if (err != nil || wanted(&item)) && !yield(item, err) {
				return
			}
		}
	}
}

package inventory

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/delta"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Delta is what happened to a page or a passage.
type Delta string

// The deltas.
const (
	DeltaAdded   Delta = "added"
	DeltaChanged Delta = "changed"
	DeltaRemoved Delta = "removed"
)

// PageDelta is a page to put in an index in place of any that it has for the URL, or to take out of it.
type PageDelta struct {
	Change Delta `json:"change"`
	// Content is all of its main content. That of a removed page has only the URL.
	Content storage.MainContent `json:"content"`
	// NotIndexable is why search engines would leave it out, such as noindex or a canonical URL elsewhere, or is empty.
	NotIndexable storage.Reason `json:"not_indexable,omitempty"`
	// Passages are those that differ, the removed ones first.
	Passages []PassageDelta `json:"passages"`
}

// PassageDelta is a passage as it now is, or for a removed one as it was. Its page's URL and its ID are its key.
//
// A removed one without an ID stands for all of its page's. It comes where the earlier crawl could not see a page, and so
// cannot tell which passages an index has kept.
type PassageDelta struct {
	Change Delta `json:"change"`
	storage.Passage
}

// ContentSince yields what an index that is in step with one crawl must do to be in step with a later one, in order of
// URL. If since is nil the index is empty, and every page is added.
//
// A page has changed if the site edited its title or its main content, or if NotIndexable differs. One that a limit, an
// outage, a refusal or a stand-in hides is left as it is. The first crawl to show it again has it added or removed, whether
// or not the index kept it. A suspect crawl hides every page. That the later crawl kept more of a page is no change:
// see [Inventory.PagesToRefill].
//
// Crawls of two sites or from two start pages, or given newest first, give an error that matches [sitewalk.ErrInvalid].
// A site read, which keeps no content, gives one that matches [storage.ErrNotFound].
func (inv *Inventory) ContentSince(ctx context.Context, since, crawl *archive.Crawl) iter.Seq2[PageDelta, error] {
	return func(yield func(PageDelta, error) bool) {
		before, after, err := inv.openContent(ctx, since, crawl)
		if err != nil {
			yield(PageDelta{}, err)
			return
		}
		for page, err := range delta.Pages(ctx, before, after) {
			if err != nil {
				yield(PageDelta{}, err)
				return
			}
			if !yield(pageDelta(page), nil) {
				return
			}
		}
	}
}

// PagesToRefill returns the URLs, in order, of which an index that was filled from one crawl has less than a later one gives.
// The earlier crawl cut their text at a lower limit, or is an earlier release's and has neither their HTML nor their layout.
//
// [Inventory.ContentSince] leaves them out unless it sees an edit. Replace each, with all of its passages, by what
// ContentSince yields for a nil since. The errors are those of ContentSince.
func (inv *Inventory) PagesToRefill(ctx context.Context, since, crawl *archive.Crawl) ([]string, error) {
	before, after, err := inv.openContent(ctx, since, crawl)
	if err != nil || before == nil {
		return nil, err
	}
	pages, err := delta.ToRefill(ctx, before, after)
	return lists.Map(pages, func(page *model.Row) string { return page.URL }), err
}

func (inv *Inventory) openContent(ctx context.Context, since, crawl *archive.Crawl) (before, after *snapshot.Snapshot, err error) {
	later, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, nil, err
	}
	if err := storeio.CheckContentKept(&crawl.Crawl); err != nil || since == nil {
		return nil, later.Snapshot, err
	}
	if err := checkFollows(since, crawl); err != nil {
		return nil, nil, err
	}
	earlier, err := inv.openBefore(ctx, since, later.Crawl)
	if err != nil {
		return nil, nil, err
	}
	return earlier.Snapshot, later.Snapshot, storeio.CheckContentKept(&since.Crawl)
}

func checkFollows(since, crawl *archive.Crawl) error {
	var why string
	switch {
	case since.Site != crawl.Site:
		why = fmt.Sprintf("one is of %s and the other of %s", since.Site, crawl.Site)
	case since.ID > crawl.ID && since.FinishedAt.After(crawl.FinishedAt):
		why = fmt.Sprintf("crawl %d is newer than crawl %d", since.ID, crawl.ID)
	case since.StartURL != crawl.StartURL && since.Home != crawl.Home:
		why = fmt.Sprintf("crawl %d started from %s, and crawl %d from %s", since.ID, since.StartURL, crawl.ID, crawl.StartURL)
	default:
		return nil
	}
	return fmt.Errorf("%w crawls to compare: %s", sitewalk.ErrInvalid, why)
}

func pageDelta(page delta.Page) PageDelta {
	d := PageDelta{Change: DeltaRemoved, Content: storage.MainContent{URL: page.URL, Passages: []storage.Passage{}}}
	if page.Is != nil {
		d = PageDelta{Change: DeltaAdded, Content: page.Is.Content, NotIndexable: page.Is.Row.NotIndexable}
	}
	if page.Was == nil {
		d.Passages = passageDeltas(nil, d.Content.Passages, false)
		if page.WasHidden {
			d.Passages = slices.Insert(d.Passages, 0, PassageDelta{DeltaRemoved, storage.Passage{Headings: []string{}}})
		}
		return d
	}
	if page.Is != nil {
		d.Change = DeltaChanged
	}
	// An index that filters pages may lack all of this one's passages, or have to drop them.
	resend := page.Was.Row.NotIndexable != d.NotIndexable
	d.Passages = passageDeltas(page.Was.Content.Passages, d.Content.Passages, resend)
	return d
}

// passageDeltas pairs passages by ID. With all, those that are the same count as changed too.
func passageDeltas(before, after []storage.Passage, all bool) []PassageDelta {
	was, is := hashesByID(before), hashesByID(after)
	deltas := []PassageDelta{}
	for _, passage := range before {
		if _, stays := is[passage.ID]; !stays {
			deltas = append(deltas, PassageDelta{DeltaRemoved, passage})
		}
	}
	for _, passage := range after {
		if hash, known := was[passage.ID]; !known {
			deltas = append(deltas, PassageDelta{DeltaAdded, passage})
		} else if all || hash != passage.Hash {
			deltas = append(deltas, PassageDelta{DeltaChanged, passage})
		}
	}
	return deltas
}

func hashesByID(passages []storage.Passage) map[string]storage.Hash {
	hashes := make(map[string]storage.Hash, len(passages))
	for _, passage := range passages {
		hashes[passage.ID] = passage.Hash
	}
	return hashes
}

package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// cachedCrawl is a crawl's snapshot, and the results that are kept with it.
type cachedCrawl struct {
	*snapshot.Snapshot
	space       pool.Lazy[space]
	topics      pool.Lazy[TopicMap]
	textIndex   pool.Lazy[fulltext.Index] // for a store that has none
	facts       pool.Lazy[factsDocument]
	lastChanges pool.Lazy[keptChanges]
	anchorIndex pool.Lazy[anchorIndex]
	linkLeads   pool.Lazy[linkLeads]
}

type recentCrawl struct {
	record storage.Crawl
	cached pool.Lazy[cachedCrawl]
}

// is goes by the time too, since a site that was deleted counts its crawls from 1 again.
func (r *recentCrawl) is(crawl *archive.Crawl) bool {
	return r.record.Site == crawl.Site && r.record.ID == crawl.ID && r.record.FinishedAt.Equal(crawl.FinishedAt) &&
		r.record.Assessment.Accepted == crawl.Assessment.Accepted
}

// open returns a finished crawl, from memory if it was asked about lately.
func (inv *Inventory) open(ctx context.Context, crawl *archive.Crawl) (*cachedCrawl, error) {
	return inv.openBefore(ctx, crawl, nil)
}

// openBefore is [Inventory.open] for a crawl that shares what it can with a later one, unless that is nil.
func (inv *Inventory) openBefore(ctx context.Context, crawl, later *archive.Crawl) (*cachedCrawl, error) {
	if err := checkFinished(crawl); err != nil {
		return nil, err
	}
	return inv.recall(crawl).cached.Get(ctx, func() (*cachedCrawl, error) {
		if later != nil {
			if _, _, err := model.Compared(ctx, later, crawl); err != nil {
				return nil, err
			}
		}
		s, err := snapshot.New(ctx, inv.store, crawl)
		return &cachedCrawl{Snapshot: s}, err
	})
}

// findPage returns the ID of the ok page that a caller means by a URL or a path.
func (inv *Inventory) findPage(ctx context.Context, s *cachedCrawl, typed string) (int, error) {
	found, err := locate.Page(ctx, inv.store, s.Crawl, typed)
	if err != nil {
		return 0, err
	}
	return s.Row(found.URL).PageID, nil
}

// findPageOrAny is [Inventory.findPage] for an option that may be left empty.
func (inv *Inventory) findPageOrAny(ctx context.Context, s *cachedCrawl, typed string) (int, error) {
	if typed == "" {
		return snapshot.AnyPage, nil
	}
	return inv.findPage(ctx, s, typed)
}

func checkFinished(crawl *archive.Crawl) error {
	if crawl == nil {
		return fmt.Errorf("%w crawl: it is nil", sitewalk.ErrInvalid)
	}
	if crawl.State == storage.CrawlFailed {
		return fmt.Errorf("crawl %d of %s failed (%s), so its inventory is %w",
			crawl.ID, crawl.Site, crawl.Error, storage.ErrNotFound)
	}
	if crawl.State != storage.CrawlFinished {
		return fmt.Errorf("crawl %d of %s is %s, not finished, so its inventory is %w", crawl.ID, crawl.Site, crawl.State, storage.ErrNotFound)
	}
	return nil
}

func (inv *Inventory) recall(crawl *archive.Crawl) *recentCrawl {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	entry := &recentCrawl{record: crawl.Crawl}
	if i := slices.IndexFunc(inv.recent, func(r *recentCrawl) bool { return r.is(crawl) }); i >= 0 {
		entry = inv.recent[i]
		inv.recent = slices.Delete(inv.recent, i, i+1)
	}
	inv.recent = append([]*recentCrawl{entry}, inv.recent[:min(len(inv.recent), inv.config.CachedCrawls-1)]...)
	return entry
}

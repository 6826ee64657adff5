package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/inventory/internal/search"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/suggest"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// cachedCrawl is a crawl's snapshot, and the results that are kept with it.
type cachedCrawl struct {
	*snapshot.Snapshot
	vectors     *vectors.Source
	search      *search.Index
	topics      pool.Lazy[TopicMap]
	facts       pool.Lazy[factsDocument]
	lastChanges pool.Lazy[keptChanges]
	anchors     pool.Lazy[anchorIndex]
	suggestions pool.Lazy[suggest.Finder]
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

// openWindow is [Inventory.open] for a question that has a window, which it checks and gives its default.
func (inv *Inventory) openWindow(ctx context.Context, crawl *archive.Crawl, w *Window) (*cachedCrawl, error) {
	if w.Offset < 0 || w.Limit < 0 && w.Limit != sitewalk.NoLimit {
		return nil, fmt.Errorf("%w offset %d or limit %d: neither can be negative", sitewalk.ErrInvalid, w.Offset, w.Limit)
	}
	w.Limit = cmp.Or(w.Limit, 10)
	return inv.open(ctx, crawl)
}

// openBefore is [Inventory.open] for a crawl that shares what it can with a later one, unless that is nil.
func (inv *Inventory) openBefore(ctx context.Context, crawl, later *archive.Crawl) (*cachedCrawl, error) {
	if err := checkFinished(crawl); err != nil {
		return nil, err
	}
	return inv.recall(crawl).cached.Get(ctx, func() (_ *cachedCrawl, err error) {
		if !model.HasStore(crawl) {
			if crawl, err = archive.New(inv.store).Crawl(ctx, crawl.Site, crawl.ID); err != nil {
				return nil, err
			}
		}
		if later != nil {
			if _, _, err := model.Compared(ctx, later, crawl); err != nil {
				return nil, err
			}
		}
		s, err := snapshot.New(ctx, inv.store, crawl)
		source := &vectors.Source{Snapshot: s, Embedder: inv.config.Embedder, Logger: inv.config.Logger}
		return &cachedCrawl{Snapshot: s, vectors: source, search: &search.Index{Source: source}}, err
	})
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
		return fmt.Errorf("crawl %d of %s is %s, not finished, so its inventory is %w",
			crawl.ID, crawl.Site, crawl.State, storage.ErrNotFound)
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

package inventory

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// lazy is a value that is worked out when first needed. A failure is not remembered.
type lazy[T any] struct {
	once  sync.Once
	turn  *semaphore.Weighted
	value *T
}

// get returns the value, waiting for whoever is working it out.
func (l *lazy[T]) get(ctx context.Context, compute func() (*T, error)) (*T, error) {
	return l.renew(ctx, func() (*T, error) {
		if l.value != nil {
			return l.value, nil
		}
		return compute()
	})
}

// renew works the value out even if there is one.
func (l *lazy[T]) renew(ctx context.Context, compute func() (*T, error)) (*T, error) {
	l.once.Do(func() { l.turn = semaphore.NewWeighted(1) })
	if err := l.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer l.turn.Release(1)
	value, err := compute()
	if err != nil {
		return nil, err
	}
	l.value = value
	return value, nil
}

type recentCrawl struct {
	record   storage.Crawl
	snapshot lazy[snapshot]
}

// is goes by the time too, since a site that was deleted counts its crawls from 1 again.
func (r *recentCrawl) is(crawl *archive.Crawl) bool {
	return r.record.Site == crawl.Site && r.record.ID == crawl.ID && r.record.FinishedAt.Equal(crawl.FinishedAt) &&
		r.record.Assessment.Accepted == crawl.Assessment.Accepted
}

// open returns the snapshot of a crawl, from memory if it was asked about lately.
func (inv *Inventory) open(ctx context.Context, crawl *archive.Crawl) (*snapshot, error) {
	if err := checkFinished(crawl); err != nil {
		return nil, err
	}
	return inv.recall(crawl).snapshot.get(ctx, func() (*snapshot, error) { return readSnapshot(ctx, inv.store, crawl) })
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

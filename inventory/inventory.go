// Package inventory answers questions about stored crawls: it searches them, finds similar pages, states
// facts, tells what changed, suggests links and maps topics. It works on any [storage.Storage] and never
// fetches a page.
//
// Every question is put to a crawl that has finished; any other gives an error that matches
// [storage.ErrNotFound]. Package agent offers the same to AI agents.
package inventory

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/inventory/internal/indexing"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/suggest"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Config sets up an [Inventory]. Every field is optional.
type Config struct {
	// Embedder is sent the text of pages and queries. Default: latent semantic analysis, fitted on the
	// crawl in this process, so that no text leaves it.
	Embedder embed.Embedder
	// CachedCrawls is how many of the crawls last asked about are kept ready in memory, each with its
	// records, its vectors, its search index and up to 64 MB of its compressed content. Default: 4.
	CachedCrawls int
	// Logger hears of results that were worked out for a query but could not be stored. Default: no logging.
	Logger *slog.Logger
}

// Inventory answers questions about the crawls in a store. It is safe for concurrent use, and worth
// keeping: a second question about a crawl is much faster than the first.
type Inventory struct {
	store  storage.Storage
	config Config

	background vectors.Background

	mu     sync.Mutex
	recent []*recentCrawl // the last used comes first
}

// New returns the inventory of a store.
func New(store storage.Storage, config Config) *Inventory {
	if config.CachedCrawls < 1 {
		config.CachedCrawls = 4
	}
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	return &Inventory{store: store, config: config}
}

// Window selects a part of a list.
type Window struct {
	// Offset is how many to pass over.
	Offset int `json:"offset,omitempty"`
	// Limit is the most to return, or [sitewalk.NoLimit]. Default: 10.
	Limit int `json:"limit,omitempty"`
}

func (w Window) end(n int) int {
	if w.Limit == sitewalk.NoLimit || w.Limit > n-w.Offset {
		return n
	}
	return w.Offset + w.Limit
}

// inWindow returns a copy of a part of a list, which is never nil.
func inWindow[T any](items []T, window Window) []T {
	return append([]T{}, items[min(window.Offset, len(items)):window.end(len(items))]...)
}

// cachedCrawl is a crawl's snapshot, and the results that are kept with it.
type cachedCrawl struct {
	*vectors.Source
	index       *indexing.Source
	topics      pool.Lazy[TopicMap]
	facts       pool.Lazy[factsDocument]
	lastChanges pool.Lazy[keptChanges]
	anchors     pool.Lazy[anchorIndex]
	suggestions pool.Lazy[suggest.Finder]
	// assets and outside have the worst first.
	assets, outside pool.Lazy[[]archive.Reference]
}

type recentCrawl struct {
	record storage.Crawl
	cached pool.Lazy[cachedCrawl]
}

// sameCrawl goes by the time too, since a site that was deleted counts its crawls from 1 again.
func sameCrawl(a *storage.Crawl, b *archive.Crawl) bool {
	return a.Site == b.Site && a.ID == b.ID && a.FinishedAt.Equal(b.FinishedAt) && a.Assessment.Accepted == b.Assessment.Accepted &&
		sameChecks(a.Checks, b.Checks) && sameAnalysis(a.Summary, b.Summary)
}

// sameAnalysis is false once [sitewalk.Reanalyze] has found other templates in a crawl.
func sameAnalysis(a, b *storage.Summary) bool {
	return a == nil || b == nil || slices.Equal(a.Templates, b.Templates)
}

// open returns a finished crawl, from memory if it was asked about lately.
func (inv *Inventory) open(ctx context.Context, crawl *archive.Crawl) (*cachedCrawl, error) {
	return inv.openBefore(ctx, crawl, nil)
}

// Share has a crawl value use the inventory's copy of the crawl's records, so that an audit or a filter which is given the
// value need not read them. It is for a server, which gets a new value for each request. It does nothing for a crawl
// that has not finished.
func (inv *Inventory) Share(ctx context.Context, crawl *archive.Crawl) error {
	if crawl != nil && crawl.State != storage.CrawlFinished {
		return nil
	}
	s, err := inv.open(ctx, crawl)
	if err == nil {
		model.Attach(crawl, s.Site)
	}
	return err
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
		if err != nil {
			return nil, err
		}
		source := &vectors.Source{Snapshot: s, Embedder: inv.config.Embedder, Logger: inv.config.Logger, Background: &inv.background}
		return &cachedCrawl{Source: source, index: indexing.New(s, inv.config.Logger)}, nil
	})
}

func checkFinished(crawl *archive.Crawl) error {
	switch {
	case crawl == nil:
		return fmt.Errorf("%w crawl: it is nil", sitewalk.ErrInvalid)
	case crawl.State == storage.CrawlFinished:
		return nil
	case crawl.State == storage.CrawlFailed:
		return fmt.Errorf("crawl %d of %s failed (%s), so its inventory is %w", crawl.ID, crawl.Site, crawl.Error, storage.ErrNotFound)
	}
	return fmt.Errorf("crawl %d of %s is %s, not finished, so its inventory is %w", crawl.ID, crawl.Site, crawl.State, storage.ErrNotFound)
}

func (inv *Inventory) recall(crawl *archive.Crawl) *recentCrawl {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	entry := &recentCrawl{record: crawl.Crawl}
	if i := slices.IndexFunc(inv.recent, func(r *recentCrawl) bool { return sameCrawl(&r.record, crawl) }); i >= 0 {
		entry = inv.recent[i]
		inv.recent = slices.Delete(inv.recent, i, i+1)
	}
	inv.recent = append([]*recentCrawl{entry}, inv.recent[:min(len(inv.recent), inv.config.CachedCrawls-1)]...)
	return entry
}

func checkKinds[K ~string](of string, known []K, kinds ...K) error {
	for _, kind := range kinds {
		if !slices.Contains(known, kind) {
			return fmt.Errorf("%w kind of %s %q: it must be one of %v", sitewalk.ErrInvalid, of, kind, known)
		}
	}
	return nil
}

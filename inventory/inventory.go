// Package inventory answers questions about stored crawls: it searches them, finds similar pages, states
// facts, tells what changed, suggests links and maps topics. It works on any [storage.Storage] and never
// fetches a page.
//
// Every question is put to a crawl that has finished; any other gives an error that matches
// [storage.ErrNotFound]. Package agent offers the same to AI agents.
package inventory

import (
	"cmp"
	"log/slog"
	"sync"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Config sets up an [Inventory]. Every field is optional.
type Config struct {
	// Embedder is sent the text of pages and queries. Default: latent semantic analysis, fitted on the
	// crawl in this process, so that no text leaves it.
	Embedder embed.Embedder
	// CachedCrawls is how many of the crawls last asked about are kept ready in memory, each with its
	// records, its vectors and up to 64 MB of its compressed content. Default: 4.
	CachedCrawls int
	// Logger hears of results that were worked out for a query but could not be stored. Default: no logging.
	Logger *slog.Logger
}

// Inventory answers questions about the crawls in a store. It is safe for concurrent use, and worth
// keeping: a second question about a crawl is much faster than the first.
type Inventory struct {
	store  storage.Storage
	config Config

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

// end returns where the window ends in a list of n items.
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

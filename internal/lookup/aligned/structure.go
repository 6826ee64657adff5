package aligned

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
)

// WithStructure gives a crawl that was stored without families and templates those that this release finds in it, and the
// link graph that goes with them. It returns any other crawl as it is.
func (c Crawl) WithStructure(ctx context.Context) (Crawl, error) {
	if c.Summary == nil || len(c.Summary.Templates) > 0 || len(c.Summary.Families) > 0 || c.Counts.OK == 0 {
		return c, nil
	}
	store := &draft{Storage: c.store, crawl: c.Crawl.Crawl, graphs: map[string]storage.Graph{}}
	analyzed, err := sitewalk.Reanalyze(ctx, store, c.Site, c.ID)
	if err != nil {
		return Crawl{}, err
	}
	c.Crawl, c.store = analyzed, store
	return c, nil
}

// draft is a store that holds the new record and graph of one crawl in memory. No write reaches the store under it.
type draft struct {
	storage.Storage

	mu     sync.Mutex
	crawl  storage.Crawl
	graphs map[string]storage.Graph
}

func (*draft) Acquire(context.Context, storage.Lease, time.Time) error { return nil }
func (*draft) Delete(context.Context, storage.Deletion) error          { return nil }
func (*draft) PutDocuments(context.Context, []storage.Document) error  { return nil }

func (d *draft) Commit(_ context.Context, batch storage.Batch) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if batch.Crawl == nil || batch.Crawl.ID != d.crawl.ID {
		return nil
	}
	d.crawl = *batch.Crawl
	for _, page := range batch.Graph {
		d.graphs[page.URL] = page.Graph
	}
	return nil
}

func (d *draft) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	crawls, err := d.Storage.Crawls(ctx, site, maxID, limit)
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(crawls, func(crawl storage.Crawl) bool { return crawl.ID == d.crawl.ID }); i >= 0 {
		crawls[i] = d.crawl
	}
	return crawls, err
}

func (d *draft) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	pages, err := d.Storage.Pages(ctx, site, crawl, span)
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, page := range pages {
		if graph, found := d.graphs[page.URL]; found && crawl == d.crawl.ID {
			pages[i].Graph = &graph
		}
	}
	return pages, err
}

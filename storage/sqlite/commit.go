package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// Acquire implements [storage.Storage].
func (s *Store) Acquire(ctx context.Context, lease storage.Lease, now time.Time) error {
	return s.write(ctx, quickWrite, func(t *transaction) {
		t.siteID = value[int64](t, `
			INSERT INTO sites (key, lease_holder, lease_expires) VALUES (?1, ?2, ?3)
			ON CONFLICT (key) DO UPDATE SET lease_holder = ?2, lease_expires = ?3 WHERE lease_expires <= ?4
			RETURNING id`, lease.Site, lease.Token, lease.Expires.UnixMilli(), now.UnixMilli())
		if t.siteID == 0 {
			t.fail(storage.ErrLeased)
		}
	})
}

// siteCache is what a site's batch leaves to the next.
type siteCache struct {
	urls   urlCache
	shaper shaper
}

type batchWriter struct {
	*transaction
	*siteCache
	recentBlobs   int
	lastURLWasNew bool
}

// Commit implements [storage.Storage].
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	// The cache is put back only after a commit, since a rollback undoes its new ids,
	// and only while the crawl goes on.
	cache := &siteCache{shaper: shaper{}}
	if kept, ok := s.siteCaches.LoadAndDelete(batch.Lease.Site); ok {
		cache = kept.(*siteCache)
	}
	pages, err := pageRows(batch.Pages, cache.shaper) // No other site has to wait for this.
	if err != nil {
		return err
	}
	kind := bulkyWrite
	if batch.Crawl == nil {
		kind = quickWrite
	}
	var tried bool
	err = s.write(ctx, kind, func(t *transaction) {
		if tried {
			cache.urls = urlCache{}
		}
		tried = true
		w := batchWriter{transaction: t, siteCache: cache}
		w.apply(batch, pages)
	})
	if err == nil && batch.Lease.Expires.After(time.Now()) {
		s.siteCaches.Store(batch.Lease.Site, cache)
	}
	return err
}

func (w *batchWriter) apply(batch storage.Batch, pages []pageRow) {
	var sweeps int64
	sweeps, w.recentBlobs = w.findLeased(batch.Lease)
	if w.siteID != w.urls.siteID || sweeps != w.urls.sweeps {
		w.urls = newURLCache(w.siteID, sweeps)
	}
	if w.err == nil && batch.Crawl != nil {
		w.crawlID = value[int64](w.transaction, `INSERT INTO `+sqlcommon.UpsertCrawl,
			w.row(sqlcommon.CrawlRow(w.siteID, batch.Crawl, timeColumn))...)
		w.putBlobs(batch.Blobs)
		w.putQueue(batch.Queued, pages)
		w.putPages(pages)
		w.putGraph(batch.Graph)
		if w.recentBlobs >= maxRecentBlobs {
			w.settleKeys()
			w.countLinks(maxUncounted)
		}
		if batch.Crawl.State != storage.CrawlRunning {
			w.countLinks(1)
		}
	}
	w.exec(`UPDATE sites SET lease_expires = ?, recent_blobs = ? WHERE id = ?`, batch.Lease.Expires.UnixMilli(), w.recentBlobs, w.siteID)
}

func (w *batchWriter) row(columns []any, err error) []any {
	w.fail(err)
	return columns
}

// timeColumn is a time as SQLite's date functions read it, or NULL.
func timeColumn(t time.Time) sql.NullString {
	return sql.NullString{String: t.UTC().Format("2006-01-02T15:04:05.000Z"), Valid: !t.IsZero()}
}

// putQueue adds to the queue, but for the URLs that would leave it again with the same batch.
func (w *batchWriter) putQueue(queue []storage.QueuedURL, pages []pageRow) {
	visited := make(map[string]bool, len(pages))
	for _, page := range pages {
		visited[page.url] = true
	}
	for _, queued := range queue {
		if !visited[queued.URL] {
			w.exec(`INSERT OR REPLACE INTO queue VALUES (?, ?, ?)`, w.row(sqlcommon.QueuedRow(w.crawlID, w.urlID(queued.URL), queued))...)
		}
	}
}

// putGraph writes in the table's order, so that each of its pages is filled once.
func (w *batchWriter) putGraph(nodes []storage.PageGraph) {
	type row struct {
		urlID int64
		graph *storage.Graph
	}
	rows := make([]row, len(nodes))
	for i := range nodes {
		rows[i] = row{w.urlID(nodes[i].URL), &nodes[i].Graph}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.urlID, b.urlID) })
	for _, r := range rows {
		w.exec(`INSERT OR REPLACE INTO page_graph VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			w.row(sqlcommon.GraphRow(w.crawlID, r.urlID, *r.graph))...)
	}
}

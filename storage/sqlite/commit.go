package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// maxCachedURLs bounds the URL ids remembered for one site.
const maxCachedURLs = 200_000

// Acquire implements [storage.Storage].
func (s *Store) Acquire(ctx context.Context, lease storage.Lease, now time.Time) error {
	return s.write(ctx, func(t *transaction) {
		t.siteID = value[int64](t, `
			INSERT INTO sites (key, lease_holder, lease_expires) VALUES (?1, ?2, ?3)
			ON CONFLICT (key) DO UPDATE SET lease_holder = ?2, lease_expires = ?3 WHERE lease_expires <= ?4
			RETURNING id`, lease.Site, lease.Token, lease.Expires.UnixMilli(), now.UnixMilli())
		if t.siteID == 0 {
			t.fail(storage.ErrLeased)
		}
	})
}

// urlCache holds the ids of a site's URLs from one batch to the next. A sweep of deleted URLs outdates it.
type urlCache struct {
	siteID, sweeps int64
	ids            map[string]int64
}

type batchWriter struct {
	*transaction
	urls urlCache
}

// Commit implements [storage.Storage].
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	var w batchWriter
	// The cache is put back only after a commit, since a rollback undoes its new ids,
	// and only while the crawl goes on.
	if cache, ok := s.urlCaches.LoadAndDelete(batch.Lease.Site); ok {
		w.urls = cache.(urlCache)
	}
	err := s.write(ctx, func(t *transaction) {
		// Watching a context costs the driver a goroutine for each statement. The
		// transaction is rolled back all the same when ctx ends.
		t.ctx = context.WithoutCancel(ctx)
		w.transaction = t
		w.apply(batch)
	})
	if err == nil && len(w.urls.ids) <= maxCachedURLs && batch.Lease.Expires.After(time.Now()) {
		s.urlCaches.Store(batch.Lease.Site, w.urls)
	}
	return err
}

func (w *batchWriter) apply(batch storage.Batch) {
	if sweeps := w.findLeased(batch.Lease); w.siteID != w.urls.siteID || sweeps != w.urls.sweeps {
		w.urls = urlCache{w.siteID, sweeps, map[string]int64{}}
	}
	w.exec(`UPDATE sites SET lease_expires = ? WHERE id = ?`, batch.Lease.Expires.UnixMilli(), w.siteID)
	if w.err != nil || batch.Crawl == nil {
		return
	}
	w.crawlID = value[int64](w.transaction, `INSERT INTO `+sqlcommon.UpsertCrawl,
		w.row(sqlcommon.CrawlRow(w.siteID, batch.Crawl, timeColumn))...)
	w.putBlobs(batch.Blobs)
	for _, queued := range batch.Queued {
		w.exec(`INSERT OR REPLACE INTO queue VALUES (?, ?, ?)`, w.row(sqlcommon.QueuedRow(w.crawlID, w.urlID(queued.URL), queued))...)
	}
	for _, page := range batch.Pages {
		w.putPage(page)
	}
	for _, node := range batch.Graph {
		w.exec(`INSERT OR REPLACE INTO page_graph VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			w.row(sqlcommon.GraphRow(w.crawlID, w.urlID(node.URL), node.Graph))...)
	}
}

func (w *batchWriter) row(columns []any, err error) []any {
	w.fail(err)
	return columns
}

// timeColumn is a time as SQLite's date functions read it, or NULL.
func timeColumn(t time.Time) sql.NullString {
	return sql.NullString{String: t.UTC().Format("2006-01-02T15:04:05.000Z"), Valid: !t.IsZero()}
}

func (w *batchWriter) urlID(url string) int64 {
	id, known := w.urls.ids[url]
	if known {
		return id
	}
	if id = value[int64](w.transaction, `SELECT id FROM urls WHERE site_id = ? AND url = ?`, w.siteID, url); id == 0 {
		id, _ = w.exec(`INSERT INTO urls (site_id, url) VALUES (?, ?)`, w.siteID, url)
	}
	w.urls.ids[url] = id
	return id
}

func (w *batchWriter) putPage(page storage.Page) {
	urlID := w.urlID(page.URL)
	w.exec(`INSERT OR REPLACE INTO page_records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		w.row(sqlcommon.PageRow(w.crawlID, urlID, page))...)
	w.exec(`DELETE FROM queue WHERE crawl_id = ? AND url_id = ?`, w.crawlID, urlID)
}

// addToLinks ends a statement that inserts into url_links.
const addToLinks = ` ON CONFLICT DO UPDATE SET blobs = blobs + excluded.blobs`

// putBlobs stores the blobs that are new, and has the crawl refer to them all.
func (w *batchWriter) putBlobs(blobs []storage.Blob) {
	if len(blobs) == 0 {
		return
	}
	hashes := make([]storage.Hash, len(blobs))
	links := map[int64]int{}
	for i, blob := range blobs {
		hashes[i] = blob.Hash
		if len(blob.Data) > 0 {
			w.putBlob(blob, links)
		}
	}
	// Without a WHERE, SQLite would take ON for part of a join.
	w.exec(`INSERT INTO url_links SELECT key, value FROM json_each(?) WHERE true`+addToLinks, jsonText(links))
	var ids string
	var missing sql.NullString
	w.scan([]any{&ids, &missing}, `
		SELECT json_group_array(b.id), min(wanted.value) FILTER (WHERE b.id IS NULL)
		FROM json_each(?2) wanted LEFT JOIN blobs b ON b.site_id = ?1 AND b.hash = wanted.value`, w.siteID, jsonText(hashes))
	if missing.Valid {
		w.fail(fmt.Errorf("blob %s: %w", missing.String, storage.ErrNotFound))
	}
	w.exec(`INSERT OR IGNORE INTO crawl_blobs SELECT ?, value FROM json_each(?) ORDER BY value`, w.crawlID, ids)
}

// putBlob stores a blob unless the site has it. If it is new, it adds one to links for each of its targets.
func (w *batchWriter) putBlob(blob storage.Blob, links map[int64]int) {
	ids := make([]int64, len(blob.Targets))
	for i, target := range blob.Targets {
		ids[i] = w.urlID(target.URL)
		if target.Nofollow {
			ids[i] = -ids[i]
		}
	}
	_, added := w.exec(`INSERT OR IGNORE INTO blobs (site_id, hash, kind, targets, data) VALUES (?, ?, ?, nullif(?, '[]'), ?)`,
		w.siteID, string(blob.Hash), string(blob.Kind), jsonText(ids), blob.Data)
	if added {
		for _, id := range ids {
			links[max(id, -id)]++
		}
	}
}

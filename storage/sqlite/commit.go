package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// maxCachedURLs bounds the URL ids remembered for one site.
const maxCachedURLs = 200_000

// Acquire implements [storage.Storage].
func (s *Store) Acquire(ctx context.Context, lease storage.Lease, now time.Time) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		var siteID int64
		err := tx.QueryRowContext(ctx, `
			INSERT INTO sites (key, lease_holder, lease_expires) VALUES (?1, ?2, ?3)
			ON CONFLICT (key) DO UPDATE SET lease_holder = ?2, lease_expires = ?3 WHERE lease_expires <= ?4
			RETURNING id`, lease.Site, lease.Token, lease.Expires.UnixMilli(), now.UnixMilli()).Scan(&siteID)
		if errors.Is(err, sql.ErrNoRows) {
			return storage.ErrLeased
		}
		if err != nil {
			return err
		}
		return createSearchTable(ctx, tx, siteID)
	})
}

// siteRow identifies a site, and how often URLs of it have been deleted, which outdates cached ids.
type siteRow struct{ id, sweeps int64 }

// leasedSite returns the site of a lease whose token is good.
func leasedSite(ctx context.Context, tx *sql.Tx, lease storage.Lease) (site siteRow, err error) {
	err = tx.QueryRowContext(ctx, `SELECT id, sweeps FROM sites WHERE key = ? AND lease_holder = ?`, lease.Site, lease.Token).
		Scan(&site.id, &site.sweeps)
	if errors.Is(err, sql.ErrNoRows) {
		err = storage.ErrLeaseLost
	}
	return site, err
}

// urlCache holds the ids of a site's URLs from one batch to the next.
type urlCache struct {
	site siteRow
	ids  map[string]int64
}

// Commit implements [storage.Storage].
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	w := batchWriter{statements: map[string]*sql.Stmt{}, terms: termsOfTexts(batch.Blobs)}
	// The cache is put back only after a commit, since a rollback undoes its new ids,
	// and only while the crawl goes on.
	if cache, ok := s.urlCaches.LoadAndDelete(batch.Lease.Site); ok {
		w.urlCache = cache.(urlCache)
	}
	err := s.write(ctx, func(tx *sql.Tx) error {
		w.tx = tx
		// Watching a context costs the driver a goroutine for each statement. The
		// transaction is rolled back all the same when ctx ends.
		return w.apply(context.WithoutCancel(ctx), batch)
	})
	if err == nil && len(w.ids) <= maxCachedURLs && batch.Lease.Expires.After(time.Now()) {
		s.urlCaches.Store(batch.Lease.Site, w.urlCache)
	}
	return err
}

// batchWriter applies one batch.
type batchWriter struct {
	tx *sql.Tx
	urlCache
	crawlID    int64
	statements map[string]*sql.Stmt // closed with the transaction
	terms      map[storage.Hash]string
	unindexed  []searchRow
	// replacedTexts are the contents of the pages that the batch has replaced.
	replacedTexts []int64
}

func (w *batchWriter) apply(ctx context.Context, batch storage.Batch) error {
	site, err := leasedSite(ctx, w.tx, batch.Lease)
	if err != nil {
		return err
	}
	if site != w.site {
		w.urlCache = urlCache{site: site, ids: map[string]int64{}}
	}
	_, err = w.exec(ctx, `UPDATE sites SET lease_expires = ? WHERE id = ?`, batch.Lease.Expires.UnixMilli(), w.site.id)
	if err != nil || batch.Crawl == nil {
		return err
	}
	if err := w.putCrawl(ctx, batch.Crawl); err != nil {
		return err
	}
	if err := w.putBlobs(ctx, batch.Blobs); err != nil {
		return err
	}
	if err := each(ctx, batch.Queued, w.putQueued); err != nil {
		return err
	}
	if err := each(ctx, batch.Pages, w.putPage); err != nil {
		return err
	}
	if err := each(ctx, batch.Graph, w.putGraph); err != nil {
		return err
	}
	if err := each(ctx, w.unindexed, w.putSearchRow); err != nil {
		return err
	}
	if w.replacedTexts == nil {
		return nil
	}
	return freeTexts(ctx, w.tx, w.site.id, jsonText(w.replacedTexts))
}

func each[T any](ctx context.Context, items []T, put func(context.Context, T) error) error {
	for _, item := range items {
		if err := put(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

func (w *batchWriter) prepare(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	statement = w.statements[query]
	if statement == nil {
		statement, err = w.tx.PrepareContext(ctx, query)
		w.statements[query] = statement
	}
	return statement, err
}

func (w *batchWriter) exec(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := w.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

// insert reports whether a statement added its row.
func (w *batchWriter) insert(ctx context.Context, query string, args ...any) (bool, error) {
	result, err := w.exec(ctx, query, args...)
	if err != nil {
		return false, err
	}
	added, err := result.RowsAffected()
	return added > 0, err
}

func (w *batchWriter) findID(ctx context.Context, query string, args ...any) (id int64, err error) {
	statement, err := w.prepare(ctx, query)
	if err != nil {
		return 0, err
	}
	err = statement.QueryRowContext(ctx, args...).Scan(&id)
	return id, err
}

// findOrInsert returns a row's id. Both statements take the same arguments.
func (w *batchWriter) findOrInsert(ctx context.Context, find, insert string, args ...any) (id int64, inserted bool, err error) {
	if id, err = w.findID(ctx, find, args...); !errors.Is(err, sql.ErrNoRows) {
		return id, false, err
	}
	result, err := w.exec(ctx, insert, args...)
	if err == nil {
		id, err = result.LastInsertId()
	}
	return id, true, err
}

func (w *batchWriter) urlID(ctx context.Context, url string) (int64, error) {
	if id, ok := w.ids[url]; ok {
		return id, nil
	}
	id, _, err := w.findOrInsert(ctx, `SELECT id FROM urls WHERE site_id = ? AND url = ?`,
		`INSERT INTO urls (site_id, url) VALUES (?, ?)`, w.site.id, url)
	w.ids[url] = id
	return id, err
}

func (w *batchWriter) putCrawl(ctx context.Context, crawl *storage.Crawl) error {
	record, err := json.Marshal(crawl)
	if err != nil {
		return err
	}
	w.crawlID, err = w.findID(ctx, `
		INSERT INTO crawl_records (site_id, number, state, start_url, started_at, finished_at, complete, pages, record)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
		ON CONFLICT (site_id, number) DO UPDATE
		SET state = ?3, start_url = ?4, started_at = ?5, finished_at = ?6, complete = ?7, pages = ?8, record = ?9
		RETURNING id`,
		w.site.id, crawl.ID, crawl.State, crawl.StartURL, timeColumn(crawl.StartedAt), timeColumn(crawl.FinishedAt),
		crawl.Complete, crawl.Counts.OK, string(record))
	return err
}

// timeColumn is a time as SQLite's date functions read it, or NULL.
func timeColumn(t time.Time) sql.NullString {
	return sql.NullString{String: t.UTC().Format("2006-01-02T15:04:05.000Z"), Valid: !t.IsZero()}
}

// putRow writes a row that belongs to a URL, and reports whether the statement did. Its columns are the crawl,
// the URL, the given ones, and rest as JSON.
func putRow[T any](ctx context.Context, w *batchWriter, query, url string, rest *T, columns ...any) (bool, error) {
	urlID, err := w.urlID(ctx, url)
	if err != nil {
		return false, err
	}
	encoded, err := json.Marshal(rest)
	if err != nil {
		return false, err
	}
	args := append(make([]any, 0, len(columns)+3), w.crawlID, urlID)
	return w.insert(ctx, query, append(append(args, columns...), string(encoded))...)
}

func (w *batchWriter) putQueued(ctx context.Context, queued storage.QueuedURL) error {
	_, err := putRow(ctx, w, `INSERT OR REPLACE INTO queue VALUES (?, ?, ?)`, queued.URL, sqlcommon.QueuedRest(queued))
	return err
}

func (w *batchWriter) putPage(ctx context.Context, page storage.Page) error {
	textID, err := w.textID(ctx, &page)
	if err != nil {
		return err
	}
	put := func(verb string) (bool, error) {
		return putRow(ctx, w, verb+` INTO page_records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			page.URL, sqlcommon.PageRest(page), sql.NullString{String: page.FinalURL, Valid: page.FinalURL != page.URL},
			string(page.Outcome), string(page.Reason), page.Status, page.ContentType, page.Size, page.ContentHash,
			page.Title, page.Description, page.H1, page.WordCount,
			page.Language, page.Canonical, page.Indexable, string(page.Blobs.Links), textID)
	}
	written, err := put(`INSERT OR IGNORE`)
	if err == nil && !written {
		err = w.removePage(ctx, page.URL)
		if err == nil {
			_, err = put(`INSERT`)
		}
	}
	if err != nil {
		return err
	}
	_, err = w.exec(ctx, `DELETE FROM queue WHERE crawl_id = ? AND url_id = ?`, w.crawlID, w.ids[page.URL])
	return err
}

// removePage deletes a page that is about to be replaced.
func (w *batchWriter) removePage(ctx context.Context, url string) error {
	textID, err := w.findID(ctx, `
		DELETE FROM page_records WHERE crawl_id = ? AND url_id = ? RETURNING coalesce(text_id, 0)`, w.crawlID, w.ids[url])
	w.replacedTexts = append(w.replacedTexts, textID)
	return err
}

func (w *batchWriter) putGraph(ctx context.Context, node storage.PageGraph) error {
	graph := node.Graph
	_, err := putRow(ctx, w, `INSERT OR REPLACE INTO page_graph VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, node.URL, sqlcommon.GraphRest(graph),
		graph.InSitemap, graph.Depth, graph.Inbound, graph.Outbound, graph.LinkScore, graph.DuplicateGroup)
	return err
}

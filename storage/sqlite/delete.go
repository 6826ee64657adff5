package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sitewalk-go/sitewalk/storage"
)

// In these statements :site and :crawl are row ids.
const (
	releaseHTML = `
		DELETE FROM crawl_blobs
		WHERE crawl_id = :crawl AND (SELECT kind FROM blobs WHERE id = blob_id) = 'html';`

	deleteCrawl = `
		DELETE FROM documents WHERE (site, crawl) IN (SELECT key, number FROM sites, crawl_records c WHERE sites.id = :site AND c.id = :crawl);
		DELETE FROM crawl_blobs WHERE crawl_id = :crawl;
		DELETE FROM queue WHERE crawl_id = :crawl;
		DELETE FROM page_graph WHERE crawl_id = :crawl;
		DELETE FROM page_records WHERE crawl_id = :crawl;
		DELETE FROM crawl_records WHERE id = :crawl;`

	sweepBlobs = `
		DELETE FROM blobs WHERE site_id = :site AND NOT EXISTS (
			SELECT 1 FROM crawl_records c CROSS JOIN crawl_blobs r ON r.crawl_id = c.id AND r.blob_id = blobs.id
			WHERE c.site_id = :site);`

	sweepURLs = `
		UPDATE sites SET sweeps = sweeps + 1 WHERE id = :site;
		DELETE FROM urls WHERE site_id = :site AND id NOT IN (
			SELECT url_id FROM page_records WHERE crawl_id IN (SELECT id FROM crawl_records WHERE site_id = :site)
			UNION SELECT url_id FROM queue WHERE crawl_id IN (SELECT id FROM crawl_records WHERE site_id = :site)
			UNION SELECT abs(link.value) FROM blobs b, json_each(b.targets) link WHERE b.site_id = :site);`
)

// Delete implements [storage.Storage]. The file shrinks by what is freed.
func (s *Store) Delete(ctx context.Context, deletion storage.Deletion) error {
	script := deleteCrawl + sweepBlobs + sweepURLs
	if deletion.OnlyHTML {
		script = releaseHTML + sweepBlobs
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		site, err := leasedSite(ctx, tx, deletion.Lease)
		if err != nil {
			return err
		}
		var crawlID int64
		err = tx.QueryRowContext(ctx, `SELECT id FROM crawl_records WHERE site_id = ? AND number = ?`, site.id, deletion.Crawl).Scan(&crawlID)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, script, sql.Named("site", site.id), sql.Named("crawl", crawlID)); err != nil {
			return err
		}
		return releaseFreePages(ctx, tx)
	})
}

// releaseFreePages hands unused pages back to the file system. The pragma frees
// one for each row that is read from it.
func releaseFreePages(ctx context.Context, tx *sql.Tx) error {
	rows, err := tx.QueryContext(ctx, `PRAGMA incremental_vacuum`)
	_, err = collect(rows, err, func(*struct{}) error { return nil })
	return err
}

package sqlite

import (
	"context"
	"database/sql"

	"github.com/sitewalk-go/sitewalk/storage"
)

// In these statements :site is the site's row id, :key its key and :crawl a crawl's
// number, or NULL for all of them.
const (
	crawlIDs = `(SELECT id FROM crawl_records WHERE site_id = :site AND number = coalesce(:crawl, number))`

	releaseHTML = `
		DELETE FROM crawl_blobs WHERE crawl_id IN ` + crawlIDs + ` AND (SELECT kind FROM blobs WHERE id = blob_id) = 'html';`

	deleteCrawls = `
		DELETE FROM documents WHERE site = :key AND crawl = :crawl AND crawl > 0;
		DELETE FROM crawl_blobs WHERE crawl_id IN ` + crawlIDs + `;
		DELETE FROM crawl_embeddings WHERE crawl_id IN ` + crawlIDs + `;
		DELETE FROM queue WHERE crawl_id IN ` + crawlIDs + `;
		DELETE FROM page_graph WHERE crawl_id IN ` + crawlIDs + `;
		DELETE FROM page_records WHERE crawl_id IN ` + crawlIDs + `;
		DELETE FROM crawl_records WHERE id IN ` + crawlIDs + `;`

	sweepBlobs = `
		DELETE FROM blobs WHERE site_id = :site AND NOT EXISTS (
			SELECT 1 FROM crawl_records c CROSS JOIN crawl_blobs r ON r.crawl_id = c.id AND r.blob_id = blobs.id
			WHERE c.site_id = :site);`

	sweepEmbeddings = `
		DELETE FROM page_embeddings WHERE site_id = :site AND NOT EXISTS (
			SELECT 1 FROM crawl_records c CROSS JOIN crawl_embeddings r ON r.crawl_id = c.id AND r.embedding_id = page_embeddings.id
			WHERE c.site_id = :site);`

	sweepURLs = `
		UPDATE sites SET sweeps = sweeps + 1 WHERE id = :site;
		DELETE FROM urls WHERE site_id = :site AND id NOT IN (
			SELECT url_id FROM page_records WHERE crawl_id IN (SELECT id FROM crawl_records WHERE site_id = :site)
			UNION SELECT url_id FROM queue WHERE crawl_id IN (SELECT id FROM crawl_records WHERE site_id = :site)
			UNION SELECT abs(link.value) FROM blobs b, json_each(b.targets) link WHERE b.site_id = :site);`

	deleteSite = `
		DELETE FROM documents WHERE site = :key;
		DELETE FROM sites WHERE id = :site;`
)

var deletions = map[storage.DeletionScope]string{
	storage.DeleteHTML:  releaseHTML + sweepBlobs,
	storage.DeleteCrawl: deleteCrawls + sweepBlobs + sweepEmbeddings + sweepURLs + sweepTexts,
	storage.DeleteSite:  deleteCrawls + sweepBlobs + sweepEmbeddings + sweepURLs + dropSearch + deleteSite,
}

// Delete implements [storage.Storage]. The file shrinks by what is freed.
func (s *Store) Delete(ctx context.Context, deletion storage.Deletion) error {
	crawl := sql.NullInt64{Int64: deletion.Crawl, Valid: deletion.Scope != storage.DeleteSite}
	return s.write(ctx, func(tx *sql.Tx) error {
		site, err := leasedSite(ctx, tx, deletion.Lease)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, forSite(deletions[deletion.Scope], site.id),
			sql.Named("site", site.id), sql.Named("key", deletion.Lease.Site), sql.Named("crawl", crawl))
		if err != nil {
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

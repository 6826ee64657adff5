package sqlite

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// Documents implements [storage.Storage].
func (s *Store) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	const (
		columns = `SELECT site, key, crawl, version, value FROM documents `
		// Every key with the prefix sorts below the prefix followed by 0xFF, a byte
		// that UTF-8 never has.
		matching = `(site, key) >= (:site, :from) AND key >= :prefix AND key < :prefix || CAST(x'ff' AS TEXT)
			ORDER BY site, key LIMIT :limit`
		allKeys  = columns + `WHERE ` + matching
		allSites = columns + `INDEXED BY documents_by_key WHERE ` + matching
		oneSite  = columns + `WHERE site = :site AND key >= :from AND ` + matching
	)
	site, from, ok := sqlcommon.DocumentStart(query)
	statement := allSites
	switch {
	case !ok:
		return nil, ctx.Err()
	case query.Site != "":
		statement = oneSite
	case query.Prefix == "":
		statement = allKeys
	}
	return list(ctx, s, sqlcommon.ScanDocument, statement,
		sql.Named("site", site), sql.Named("from", from), sql.Named("prefix", query.Prefix), sql.Named("limit", query.Limit))
}

// PutDocuments implements [storage.Storage].
func (s *Store) PutDocuments(ctx context.Context, documents []storage.Document) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		return each(ctx, documents, func(ctx context.Context, document storage.Document) error {
			return putDocument(ctx, tx, document)
		})
	})
}

func putDocument(ctx context.Context, tx *sql.Tx, d storage.Document) error {
	var version int64
	var crawlExists bool
	err := tx.QueryRowContext(ctx, `
		SELECT coalesce((SELECT version FROM documents WHERE site = ?1 AND key = ?2), 0),
			EXISTS (SELECT 1 FROM crawls WHERE site = ?1 AND crawl = ?3)`, d.Site, d.Key, d.Crawl).Scan(&version, &crawlExists)
	switch {
	case err != nil:
		return err
	case version != d.Version:
		return fmt.Errorf("document %s: %w", d.Key, storage.ErrConflict)
	case d.Crawl != 0 && !crawlExists:
		return fmt.Errorf("crawl %d: %w", d.Crawl, storage.ErrNotFound)
	case len(d.Value) == 0:
		_, err = tx.ExecContext(ctx, `DELETE FROM documents WHERE site = ? AND key = ?`, d.Site, d.Key)
	default:
		_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?)`, d.Site, d.Key, d.Crawl, version+1, d.Value)
	}
	return err
}

package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// Documents implements [storage.Storage].
func (s *Store) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	const (
		columns = `SELECT site, key, crawl, version, value FROM {schema}.documents `
		inOrder = ` ORDER BY site, key LIMIT $3`
	)
	site, from, ok := sqlcommon.DocumentStart(query)
	if !ok || !isText(query.Site) || !isText(query.Prefix) {
		return nil, ctx.Err()
	}
	if !isText(site) {
		from = ""
	}
	// A position that cannot be stored is NULL, and is after everything else.
	args := []any{lowerBound(site), lowerBound(from), query.Limit}
	pastAnyKey := strings.Repeat(string(utf8.MaxRune), storage.MaxKeyBytes/utf8.UTFMax+1)
	past := *cmp.Or(pastPrefix(query.Prefix), new(query.Prefix+pastAnyKey))
	switch {
	case query.Site != "":
		return list(ctx, s, sqlcommon.ScanDocument, columns+`WHERE site = $1 AND key >= $2 AND key < $4`+inOrder, append(args, past)...)
	case query.Prefix == "":
		return list(ctx, s, sqlcommon.ScanDocument, columns+`WHERE site >= $1 AND (site > $1 OR key >= $2)`+inOrder, args...)
	}
	return list(ctx, s, sqlcommon.ScanDocument, prefixInEachSite, append(args, query.Prefix, past)...)
}

// prefixInEachSite steps from site to site in the primary key, and stops at the limit, so a whole list costs two
// look-ups a site. The lateral join keeps the order of the steps; an ORDER BY would take them all for every page.
const prefixInEachSite = `
	WITH RECURSIVE step (site) AS (
		(SELECT site FROM {schema}.documents WHERE site >= $1 ORDER BY site LIMIT 1)
		UNION ALL
		SELECT (SELECT site FROM {schema}.documents WHERE site > step.site ORDER BY site LIMIT 1) FROM step WHERE site IS NOT NULL)
	SELECT found.* FROM step, LATERAL (
		SELECT site, key, crawl, version, value FROM {schema}.documents
		WHERE site = step.site AND key >= $4 AND key < $5 AND key >= CASE WHEN step.site = $1 THEN $2 ELSE '' END
		ORDER BY key LIMIT $3) found
	LIMIT $3`

// PutDocuments implements [storage.Storage].
func (s *Store) PutDocuments(ctx context.Context, documents []storage.Document) error {
	// Writers that lock their rows in one order cannot deadlock.
	documents = slices.SortedFunc(slices.Values(documents), func(a, b storage.Document) int {
		return cmp.Or(strings.Compare(a.Site, b.Site), strings.Compare(a.Key, b.Key))
	})
	return s.write(ctx, func(t transaction) error {
		type owner struct {
			site  string
			crawl int64
		}
		locked := map[owner]bool{}
		var batch pgx.Batch
		for _, d := range documents {
			if d.Crawl != 0 && !locked[owner{d.Site, d.Crawl}] {
				if _, err := t.lockCrawl(ctx, d.Site, d.Crawl); err != nil {
					return err
				}
				locked[owner{d.Site, d.Crawl}] = true
			}
			statement, args := compareAndSwap(d)
			batch.Queue(s.sql(statement), args...).Exec(func(result pgconn.CommandTag) error {
				if result.RowsAffected() == 0 {
					return fmt.Errorf("document %s: %w", d.Key, storage.ErrConflict)
				}
				return nil
			})
		}
		return t.tx.SendBatch(ctx, &batch).Close()
	})
}

// compareAndSwap returns the statement that writes a document. It affects a row only if the stored version is the document's.
func compareAndSwap(d storage.Document) (statement string, args []any) {
	const theDocument = ` WHERE site = $1 AND key = $2`
	switch remove := len(d.Value) == 0; {
	case remove && d.Version == 0:
		return `SELECT WHERE NOT EXISTS (SELECT FROM {schema}.documents` + theDocument + `)`, []any{d.Site, d.Key}
	case remove:
		return `DELETE FROM {schema}.documents` + theDocument + ` AND version = $3`, []any{d.Site, d.Key, d.Version}
	case d.Version == 0:
		return `INSERT INTO {schema}.documents (site, key, crawl, version, value) VALUES ($1, $2, $3, 1, $4) ON CONFLICT DO NOTHING`,
			[]any{d.Site, d.Key, d.Crawl, d.Value}
	}
	return `UPDATE {schema}.documents SET crawl = $3, version = version + 1, value = $4` + theDocument + ` AND version = $5`,
		[]any{d.Site, d.Key, d.Crawl, d.Value, d.Version}
}

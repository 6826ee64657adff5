package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// The row ids of the site whose key is $1, and of its crawl with the number $2.
//
// Statements have subqueries where a join would do, and OFFSET 0 keeps one from being turned into a join. Each
// is then a look-up in an index, whatever the statistics say.
const (
	theSite  = `(SELECT id FROM {schema}.sites WHERE key = $1)`
	theCrawl = `(SELECT id FROM {schema}.crawl_records WHERE site_id = ` + theSite + ` AND number = $2)`
)

// blobsByHash is a FROM item for those of a site's blobs whose hashes are in $2. Given "= ANY" and a long list,
// the planner would rather read all the site's blobs than look each up.
func blobsByHash(site string) string {
	return `(SELECT DISTINCT unnest($2::text[])) wanted (name),
		LATERAL (SELECT * FROM {schema}.blobs WHERE site_id = ` + site + ` AND hash = wanted.name OFFSET 0) blobs`
}

// Sites implements [storage.Storage].
func (s *Store) Sites(ctx context.Context, span storage.Range) ([]string, error) {
	return list(ctx, s, sqlcommon.ScanString, `
		SELECT key FROM {schema}.sites s
		WHERE key >= $1 AND EXISTS (SELECT FROM {schema}.crawl_records WHERE site_id = s.id OFFSET 0)
		ORDER BY key LIMIT $2`, lowerBound(span.From), span.Limit)
}

// Crawls implements [storage.Storage].
func (s *Store) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	return list(ctx, s, sqlcommon.ScanCrawl, `
		SELECT (SELECT key FROM {schema}.sites WHERE id = site_id), number, start_url, record
		FROM {schema}.crawl_records WHERE site_id = `+theSite+` AND number <= $2
		ORDER BY number DESC LIMIT $3`, key(site), maxID, limit)
}

// Pages implements [storage.Storage].
func (s *Store) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	return list(ctx, s, sqlcommon.ScanPage, `
		SELECT p.url, coalesce(p.final_url, p.url), `+sqlcommon.PageColumns+`
		FROM {schema}.page_records p
		LEFT JOIN LATERAL (SELECT * FROM {schema}.page_graph WHERE crawl_id = p.crawl_id AND url = p.url OFFSET 0) g ON true
		WHERE p.crawl_id = `+theCrawl+` AND p.url >= $3 ORDER BY p.url LIMIT $4`,
		key(site), crawl, lowerBound(span.From), span.Limit)
}

// Queue implements [storage.Storage].
func (s *Store) Queue(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.QueuedURL, error) {
	return list(ctx, s, sqlcommon.ScanQueued, `
		SELECT url, rest FROM {schema}.queue WHERE crawl_id = `+theCrawl+` AND url >= $3 ORDER BY url LIMIT $4`,
		key(site), crawl, lowerBound(span.From), span.Limit)
}

// Blobs implements [storage.Storage].
func (s *Store) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	return sqlcommon.ByHash(list(ctx, s, sqlcommon.ScanHashed[[]byte],
		`SELECT hash, data FROM `+blobsByHash(theSite), key(site), keys(hashes)))
}

// LinkSources implements [storage.LinkIndex].
func (s *Store) LinkSources(ctx context.Context, site string, crawl int64, targets []string) ([]string, error) {
	return list(ctx, s, sqlcommon.ScanString, `
		SELECT p.url FROM {schema}.page_records p
		WHERE p.crawl_id = `+theCrawl+`
		AND (SELECT targets FROM {schema}.blobs WHERE site_id = `+theSite+` AND hash = p.links_hash) && ARRAY(
			SELECT unnest(ARRAY[id, -id]) FROM {schema}.urls WHERE site_id = `+theSite+` AND url = ANY ($3::text[]))
		ORDER BY p.url`, key(site), crawl, keys(targets))
}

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

// The column page_embeddings.embedding is pgvector's vector or else real[]. The two convert without loss, so
// statements use only real[], and a store that is open goes on working when another changes the type.

// maxDimensions is the most that pgvector takes.
const maxDimensions = 16_000

// PutVectors implements [storage.VectorStore].
func (s *Store) PutVectors(ctx context.Context, site string, crawl int64, model string, vectors []storage.Vector) error {
	// Writers that add their rows in one order cannot deadlock.
	vectors = slices.SortedStableFunc(slices.Values(vectors), func(a, b storage.Vector) int { return cmp.Compare(a.Hash, b.Hash) })
	return s.write(ctx, func(t transaction) error {
		ref, err := t.lockCrawl(ctx, site, crawl)
		if err != nil {
			return err
		}
		// Without the lease another writer may add the same vector, which COPY could not skip.
		insert := s.sql(`
			INSERT INTO {schema}.page_embeddings (site_id, model, hash, embedding, oversized)
			VALUES ($1, $2, $3, $4::real[], $5::real[]) ON CONFLICT DO NOTHING`)
		var batch pgx.Batch
		hashes := make([]string, len(vectors))
		for i, vector := range vectors {
			embedding, oversized := vector.Values, []float32(nil)
			if len(embedding) > maxDimensions {
				embedding, oversized = nil, embedding
			}
			hashes[i] = string(vector.Hash)
			batch.Queue(insert, ref.site, model, hashes[i], embedding, oversized)
		}
		batch.Queue(s.sql(`
			INSERT INTO {schema}.crawl_embeddings (embedding_id, crawl_id)
			SELECT id, $4::bigint FROM {schema}.page_embeddings WHERE site_id = $1 AND model = $2 AND hash = ANY ($3::text[])
			ON CONFLICT DO NOTHING`), ref.site, model, hashes, ref.crawl)
		return t.tx.SendBatch(ctx, &batch).Close()
	})
}

// Vectors implements [storage.VectorStore].
func (s *Store) Vectors(ctx context.Context, site, model string, hashes []storage.Hash) (map[storage.Hash][]float32, error) {
	return sqlcommon.ByHash(list(ctx, s, sqlcommon.ScanHashed[[]float32], `
		SELECT hash, coalesce(embedding::real[], oversized) FROM {schema}.page_embeddings
		WHERE site_id = `+theSite+` AND model = $2 AND hash = ANY ($3::text[])`, key(site), key(model), keys(hashes)))
}

// pendingVectorType returns pgvector's type if the database has it, the embeddings are not yet of it, and this
// session may change that.
const pendingVectorType = `
	SELECT format('%s.vector', e.extnamespace::regnamespace)
	FROM pg_catalog.pg_extension e, pg_catalog.pg_namespace n
	JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = 'page_embeddings'
	JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attname = 'embedding'
	WHERE e.extname = 'vector' AND n.nspname = $1 AND a.atttypid = 'real[]'::regtype
	AND pg_has_role(c.relowner, 'USAGE') AND has_schema_privilege(e.extnamespace, 'USAGE')
	AND current_setting('transaction_read_only') = 'off'`

// adoptPgvector changes the embeddings to pgvector's type. The store works without, so if the table stays busy,
// or a view of the user's depends on the column, that is left to a later [Open].
func (s *Store) adoptPgvector(ctx context.Context) error {
	err := s.transact(ctx, beginMigration+`; SET LOCAL lock_timeout = '2s'`, func(t transaction) error {
		var vector string
		if err := t.row(ctx, pendingVectorType, s.schema).Scan(&vector); err != nil {
			return err
		}
		// If another process has got here first, this changes nothing.
		return t.exec(ctx, `ALTER TABLE {schema}.page_embeddings ALTER embedding TYPE `+vector)
	})
	if code := sqlState(err); err == nil || errors.Is(err, pgx.ErrNoRows) || code == codeLockNotAvailable || code == codeNotSupported {
		return nil
	}
	return fmt.Errorf("converting its embeddings to pgvector: %w", err)
}

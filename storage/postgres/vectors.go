package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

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

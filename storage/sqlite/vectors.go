package sqlite

import (
	"context"
	"database/sql"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// PutVectors implements [storage.VectorStore].
func (s *Store) PutVectors(ctx context.Context, site string, crawl int64, model string, vectors []storage.Vector) error {
	return s.write(ctx, func(tx *sql.Tx) (err error) {
		w := batchWriter{tx: tx, statements: map[string]*sql.Stmt{}}
		if w.site.id, w.crawlID, err = findCrawl(ctx, tx, site, crawl); err != nil {
			return err
		}
		return each(context.WithoutCancel(ctx), vectors, func(ctx context.Context, vector storage.Vector) error {
			_, err := w.exec(ctx, `INSERT OR IGNORE INTO page_embeddings (site_id, model, hash, vector) VALUES (?, ?, ?, ?)`,
				w.site.id, model, string(vector.Hash), codec.Vector(vector.Values))
			if err != nil {
				return err
			}
			_, err = w.exec(ctx, `
				INSERT OR IGNORE INTO crawl_embeddings SELECT ?, id FROM page_embeddings WHERE site_id = ? AND model = ? AND hash = ?`,
				w.crawlID, w.site.id, model, string(vector.Hash))
			return err
		})
	})
}

// Vectors implements [storage.VectorStore].
func (s *Store) Vectors(ctx context.Context, site, model string, hashes []storage.Hash) (map[storage.Hash][]float32, error) {
	return sqlcommon.ByHash(list(ctx, s, scanVector, `
		SELECT e.hash, e.vector FROM sites s CROSS JOIN json_each(?3) wanted
		CROSS JOIN page_embeddings e ON e.site_id = s.id AND e.model = ?2 AND e.hash = wanted.value
		WHERE s.key = ?1`, site, model, jsonText(hashes)))
}

func scanVector(row sqlcommon.Row, vector *sqlcommon.Hashed[[]float32]) error {
	var data sql.RawBytes
	err := row.Scan(&vector.Hash, &data)
	if err != nil {
		return err
	}
	vector.Value, err = codec.ReadVector(data)
	return err
}

package sqlite

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// Sites implements [storage.Storage].
func (s *Store) Sites(ctx context.Context, span storage.Range) ([]string, error) {
	return list(ctx, s, sqlcommon.ScanString, `
		SELECT key FROM sites WHERE key >= ? AND EXISTS (SELECT 1 FROM crawl_records WHERE site_id = sites.id)
		ORDER BY key LIMIT ?`, span.From, span.Limit)
}

// Crawls implements [storage.Storage].
func (s *Store) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	return list(ctx, s, sqlcommon.ScanCrawl,
		`SELECT site, crawl, start_url, record FROM crawls WHERE site = ? AND crawl <= ? ORDER BY crawl DESC LIMIT ?`,
		site, maxID, limit)
}

// A crawl's rows are listed by walking the site's URLs in order and probing for
// each. CROSS JOIN holds SQLite to that plan, which needs no sorting.
const (
	fromCrawlURLs = `
		FROM sites s
		CROSS JOIN crawl_records c ON c.site_id = s.id AND c.number = ?2
		CROSS JOIN urls u ON u.site_id = s.id`
	inURLRange = ` WHERE s.key = ?1 AND u.url >= ?3 ORDER BY u.url LIMIT ?4`
)

// Queue implements [storage.Storage].
func (s *Store) Queue(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.QueuedURL, error) {
	return list(ctx, s, sqlcommon.ScanQueued,
		`SELECT u.url, q.rest`+fromCrawlURLs+` CROSS JOIN queue q ON q.crawl_id = c.id AND q.url_id = u.id`+inURLRange,
		site, crawl, span.From, span.Limit)
}

// These stand around the joins that give a crawl's pages p and their links blobs b.
const (
	fromLinkTargets = `
		SELECT DISTINCT source.url FROM sites s
		CROSS JOIN crawl_records c ON c.site_id = s.id AND c.number = ?2
		CROSS JOIN json_each(?3) wanted
		CROSS JOIN urls target ON target.site_id = s.id AND target.url = wanted.value`
	// instr rules out most pages without parsing their lists.
	toLinkSources = ` AND instr(b.targets, target.id)
		CROSS JOIN json_each(b.targets) link ON abs(link.value) = target.id
		CROSS JOIN urls source ON source.id = p.url_id
		WHERE s.key = ?1 ORDER BY source.url`
)

// LinkSources implements [storage.LinkIndex].
func (s *Store) LinkSources(ctx context.Context, site string, crawl int64, targets []string) ([]string, error) {
	const query = fromLinkTargets + `
		CROSS JOIN page_visits v ON v.crawl_id = c.id
		CROSS JOIN page_contents p ON p.version = v.version AND p.url_id = v.url_id
		CROSS JOIN ` + ages + `
		CROSS JOIN blob_keys k ON k.key = s.id || age.value || substr(p.links_hash, 1, 6)
		CROSS JOIN blobs b ON b.id = k.blob_id AND b.hash = p.links_hash` + toLinkSources
	return inFormat(ctx, s, query, formerLinkSources, func(query string) ([]string, error) {
		return list(ctx, s, sqlcommon.ScanString, query, site, crawl, jsonText(targets))
	})
}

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
	return s.write(ctx, quickWrite, func(t *transaction) {
		for _, d := range documents {
			switch {
			case d.Version != value[int64](t, `SELECT version FROM documents WHERE site = ? AND key = ?`, d.Site, d.Key):
				t.fail(fmt.Errorf("document %s: %w", d.Key, storage.ErrConflict))
			case d.Crawl != 0 && !value[bool](t, `SELECT 1 FROM crawls WHERE site = ? AND crawl = ?`, d.Site, d.Crawl):
				t.fail(fmt.Errorf("crawl %d: %w", d.Crawl, storage.ErrNotFound))
			case len(d.Value) == 0:
				t.exec(`DELETE FROM documents WHERE site = ? AND key = ?`, d.Site, d.Key)
			default:
				t.exec(`INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?)`, d.Site, d.Key, d.Crawl, d.Version+1, d.Value)
			}
		}
	})
}

// PutVectors implements [storage.VectorStore].
func (s *Store) PutVectors(ctx context.Context, site string, crawl int64, model string, vectors []storage.Vector) error {
	return s.write(ctx, bulkyWrite, func(t *transaction) {
		t.findCrawl(site, crawl)
		for _, vector := range vectors {
			t.exec(`INSERT OR IGNORE INTO page_embeddings (site_id, model, hash, vector) VALUES (?, ?, ?, ?)`,
				t.siteID, model, string(vector.Hash), codec.Vector(vector.Values))
			t.exec(`INSERT OR IGNORE INTO crawl_embeddings SELECT ?, id FROM page_embeddings WHERE site_id = ? AND model = ? AND hash = ?`,
				t.crawlID, t.siteID, model, string(vector.Hash))
		}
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
	if err == nil {
		vector.Value, err = codec.ReadVector(data)
	}
	return err
}

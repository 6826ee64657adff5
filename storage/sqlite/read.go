package sqlite

import (
	"context"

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

// Pages implements [storage.Storage].
func (s *Store) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	return listQuick(ctx, s, sqlcommon.ScanPage, `
		SELECT u.url, coalesce(p.final_url, u.url), `+sqlcommon.PageColumns+fromCrawlURLs+`
		CROSS JOIN page_records p ON p.crawl_id = c.id AND p.url_id = u.id
		LEFT JOIN page_graph g ON g.crawl_id = c.id AND g.url_id = u.id`+inURLRange,
		site, crawl, span.From, span.Limit)
}

// Queue implements [storage.Storage].
func (s *Store) Queue(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.QueuedURL, error) {
	return list(ctx, s, sqlcommon.ScanQueued,
		`SELECT u.url, q.rest`+fromCrawlURLs+` CROSS JOIN queue q ON q.crawl_id = c.id AND q.url_id = u.id`+inURLRange,
		site, crawl, span.From, span.Limit)
}

// Blobs implements [storage.Storage].
func (s *Store) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	return sqlcommon.ByHash(listQuick(ctx, s, sqlcommon.ScanHashed[[]byte], `
		SELECT b.hash, b.data FROM sites s CROSS JOIN json_each(?2) wanted
		CROSS JOIN blobs b ON b.site_id = s.id AND b.hash = wanted.value WHERE s.key = ?1`, site, jsonText(hashes)))
}

// LinkSources implements [storage.LinkIndex].
func (s *Store) LinkSources(ctx context.Context, site string, crawl int64, targets []string) ([]string, error) {
	// instr rules out most pages without parsing their lists.
	return list(ctx, s, sqlcommon.ScanString, `
		SELECT DISTINCT source.url FROM sites s
		CROSS JOIN crawl_records c ON c.site_id = s.id AND c.number = ?2
		CROSS JOIN json_each(?3) wanted
		CROSS JOIN urls target ON target.site_id = s.id AND target.url = wanted.value
		CROSS JOIN page_records p ON p.crawl_id = c.id
		CROSS JOIN blobs b ON b.site_id = s.id AND b.hash = p.links_hash AND instr(b.targets, target.id)
		CROSS JOIN json_each(b.targets) link ON abs(link.value) = target.id
		CROSS JOIN urls source ON source.id = p.url_id
		WHERE s.key = ?1 ORDER BY source.url`, site, crawl, jsonText(targets))
}

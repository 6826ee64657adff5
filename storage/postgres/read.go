package postgres

import (
	"context"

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

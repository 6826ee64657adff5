package sqlite

import (
	"context"

	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// A file that cannot be written is not migrated. These queries stand in for those that formats 1 to 3 cannot answer.
const (
	lastFormerFormat = 3

	formerPages = `
		SELECT u.url, coalesce(p.final_url, u.url), ` + sqlcommon.PageColumns + `, NULL, '', NULL` + fromCrawlURLs + `
		CROSS JOIN page_records p ON p.crawl_id = c.id AND p.url_id = u.id
		LEFT JOIN page_graph g ON g.crawl_id = c.id AND g.url_id = u.id` + inURLRange

	formerBlobs = `
		SELECT b.hash, b.data FROM sites s CROSS JOIN json_each(?2) wanted
		CROSS JOIN blobs b INDEXED BY sqlite_autoindex_blobs_1 ON b.site_id = s.id AND b.hash = wanted.value WHERE s.key = ?1`

	formerLinkSources = fromLinkTargets + `
		CROSS JOIN page_records p ON p.crawl_id = c.id
		CROSS JOIN blobs b ON b.site_id = s.id AND b.hash = p.links_hash` + toLinkSources
)

// inFormat runs the query that suits the file. Its owner may migrate it at any time, and the former query then fails.
func inFormat[T any](ctx context.Context, s *Store, present, former string, run func(query string) (T, error)) (T, error) {
	if s.isFormer.Load() {
		result, err := run(former)
		if err == nil || s.checkReadable(ctx) != nil || s.isFormer.Load() {
			return result, err
		}
	}
	return run(present)
}

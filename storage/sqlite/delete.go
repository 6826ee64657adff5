package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// A deletion lists what the crawl refers to, removes the crawl's rows, and frees what is in those lists and has no
// other reference. So its cost does not depend on what stays. A trigger does the same for the contents of pages.
//
// In these statements :site and :crawl are row ids, :key is the site's key and :number the crawl's.
// The lists :blobs, :embeddings and :urls are JSON arrays of row ids.
const (
	unsharedBlobs = `
		SELECT json_group_array(blob_id) FROM crawl_blobs own WHERE crawl_id = :crawl
		AND NOT EXISTS (SELECT 1 FROM crawl_blobs WHERE blob_id = own.blob_id AND crawl_id <> :crawl)`
	isHTML = ` AND (SELECT kind FROM blobs WHERE id = blob_id) = 'html'`

	unsharedEmbeddings = `
		SELECT json_group_array(embedding_id) FROM crawl_embeddings own WHERE crawl_id = :crawl
		AND NOT EXISTS (SELECT 1 FROM crawl_embeddings WHERE embedding_id = own.embedding_id AND crawl_id <> :crawl)`

	linksOfBlobs = `json_each(:blobs) freed CROSS JOIN blobs b ON b.id = freed.value CROSS JOIN json_each(b.targets) link`

	crawlURLs = `
		SELECT json_group_array(url_id) FROM (
			SELECT url_id FROM page_visits WHERE crawl_id = :crawl
			UNION SELECT url_id FROM queue WHERE crawl_id = :crawl
			UNION SELECT abs(link.value) FROM ` + linksOfBlobs + `)`

	freeBlobs = `
		DELETE FROM blob_keys WHERE (key, blob_id) IN (
			SELECT b.site_id || age.value || substr(b.hash, 1, 6), b.id
			FROM json_each(:blobs) freed CROSS JOIN blobs b ON b.id = freed.value CROSS JOIN ` + ages + `);
		DELETE FROM blobs WHERE id IN (SELECT value FROM json_each(:blobs));`

	deleteHTML = `DELETE FROM crawl_blobs WHERE crawl_id = :crawl` + isHTML + `;` + freeBlobs

	deleteCrawl = `
		DELETE FROM documents WHERE site = :key AND crawl = :number AND crawl > 0;
		DELETE FROM crawl_records WHERE id = :crawl;
		DELETE FROM page_embeddings WHERE id IN (SELECT value FROM json_each(:embeddings));

		INSERT INTO url_links SELECT abs(link.value), -count(*) FROM ` + linksOfBlobs + ` GROUP BY 1` + addToLinks + `;
		` + freeBlobs + `
		DELETE FROM url_links WHERE url_id IN (SELECT value FROM json_each(:urls)) AND blobs = 0;
		DELETE FROM urls WHERE id IN (SELECT value FROM json_each(:urls))
			AND NOT EXISTS (SELECT 1 FROM url_links WHERE url_id = urls.id)
			AND NOT EXISTS (SELECT 1 FROM page_contents WHERE url_id = urls.id)
			AND NOT EXISTS (SELECT 1 FROM queue WHERE url_id = urls.id);
		UPDATE sites SET sweeps = sweeps + 1 WHERE id = :site;`

	siteKeys = `blob_keys WHERE key >= :site || 'r' AND key < :site || 't'`

	deleteSite = `
		DELETE FROM documents WHERE site = :key;
		DELETE FROM crawl_records WHERE site_id = :site;
		DELETE FROM page_embeddings WHERE site_id = :site;
		DELETE FROM blobs WHERE id IN (SELECT blob_id FROM ` + siteKeys + `);
		DELETE FROM ` + siteKeys + `;
		DELETE FROM uncounted_blobs WHERE site_id = :site;
		DELETE FROM url_links WHERE url_id IN (SELECT id FROM urls WHERE site_id = :site);
		DELETE FROM urls WHERE site_id = :site;
		DELETE FROM sites WHERE id = :site;`
)

// deleteContents returns the statements that empty the crawls whose row id meets a condition.
func deleteContents(condition string) (statements string) {
	for _, table := range []string{"crawl_blobs", "crawl_embeddings", "queue", "page_graph", "page_visits"} {
		statements += `DELETE FROM ` + table + ` WHERE crawl_id ` + condition + `;`
	}
	return statements
}

// Another process that waits to write tries again every 100 ms, and would seldom hit the moment between two deletions.
// So they pause for longer than that, each time that they have held the lock for a while.
const (
	deletingBeforePause = 2 * time.Second
	deletingPause       = 120 * time.Millisecond
)

// Delete implements [storage.Storage]. The file shrinks by what is freed.
func (s *Store) Delete(ctx context.Context, deletion storage.Deletion) error {
	if time.Duration(s.deleting.Load()) >= deletingBeforePause {
		s.deleting.Store(0)
		time.Sleep(deletingPause)
	}
	began := time.Now()
	defer func() { s.deleting.Add(int64(time.Since(began))) }()
	return s.write(ctx, loneWrite, func(t *transaction) {
		t.findLeased(deletion.Lease)
		t.delete(deletion)
		t.shrink()
	})
}

// shrink hands unused pages back to the file system, one for each row that is read.
func (t *transaction) shrink() {
	t.each(nil, func() {}, `PRAGMA incremental_vacuum`)
}

func (t *transaction) delete(deletion storage.Deletion) {
	crawlID := value[int64](t, `SELECT id FROM crawl_records WHERE site_id = ? AND number = ?`, t.siteID, deletion.Crawl)
	args := []any{
		sql.Named("site", t.siteID), sql.Named("crawl", crawlID),
		sql.Named("key", deletion.Lease.Site), sql.Named("number", deletion.Crawl),
	}
	bind := func(name, query string) { args = append(args, sql.Named(name, value[string](t, query, args...))) }
	switch {
	case deletion.Scope == storage.DeleteSite:
		t.exec(deleteContents(`IN (SELECT id FROM crawl_records WHERE site_id = :site)`)+deleteSite, args...)
	case crawlID == 0:
	case deletion.Scope == storage.DeleteHTML:
		bind("blobs", unsharedBlobs+isHTML)
		t.exec(deleteHTML, args...)
	case deletion.Scope == storage.DeleteCrawl:
		t.countLinks(1)
		bind("blobs", unsharedBlobs)
		bind("urls", crawlURLs)
		bind("embeddings", unsharedEmbeddings)
		t.exec(deleteContents(`= :crawl`)+deleteCrawl, args...)
	default:
		t.fail(fmt.Errorf("a deletion cannot have the scope %q", deletion.Scope))
	}
}

package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	// This decodes numbers in a third of the standard library's time.
	"github.com/segmentio/encoding/json"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

const (
	// prefixLength is how much of a hash blob_keys has.
	prefixLength = 6
	// maxRecentBlobs is how many keys of a site are settled at a time. A batch rewrites most pages of the recent ones,
	// and settling rewrites most pages of the others.
	maxRecentBlobs = 32_000
)

// joinBlob joins b, the blob that has a site's row id and a hash.
func joinBlob(site, hash string) string {
	return `
		CROSS JOIN blob_keys k ON k.site_id = ` + site + ` AND k.settled IN (0, 1) AND k.prefix = substr(` + hash + `, 1, 6)
		CROSS JOIN blobs b ON b.id = k.blob_id AND b.hash = ` + hash
}

var (
	selectBlobIDs = `SELECT b.hash, b.id FROM json_each(?2) wanted` + joinBlob("?1", "wanted.value")
	selectBlobs   = `SELECT b.hash, b.data FROM sites s CROSS JOIN json_each(?2) wanted` + joinBlob("s.id", "wanted.value") + `
		WHERE s.key = ?1`
)

// Blobs implements [storage.Storage].
func (s *Store) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	return sqlcommon.ByHash(inFormat(ctx, s, selectBlobs, formerBlobs, func(query string) ([]sqlcommon.Hashed[[]byte], error) {
		return listQuick(ctx, s, sqlcommon.ScanHashed[[]byte], query, site, jsonText(hashes))
	}))
}

// blobRow is a blob that the site lacks.
type blobRow struct {
	*storage.Blob
	targets sql.NullString
}

// putBlobs stores the blobs that are new, and has the crawl refer to them all. It returns their row ids.
func (w *batchWriter) putBlobs(blobs []storage.Blob) map[storage.Hash]int64 {
	if len(blobs) == 0 {
		return nil
	}
	ids := make(map[storage.Hash]int64, len(blobs))
	hashes := make([]storage.Hash, 0, len(blobs))
	for _, blob := range blobs {
		if _, listed := ids[blob.Hash]; !listed {
			ids[blob.Hash] = 0
			hashes = append(hashes, blob.Hash)
		}
	}
	var found storage.Hash
	var id int64
	w.each([]any{&found, &id}, func() { ids[found] = id }, selectBlobIDs, w.siteID, jsonText(hashes))

	const pending = -1
	var rows []blobRow
	for i, blob := range blobs {
		if ids[blob.Hash] == 0 && len(blob.Data) > 0 {
			ids[blob.Hash] = pending
			rows = append(rows, blobRow{&blobs[i], w.targetIDs(blob.Targets)})
		}
	}
	w.insertBlobs(rows, ids)
	referred := make([]int64, len(hashes))
	for i, hash := range hashes {
		if referred[i] = ids[hash]; referred[i] == 0 {
			w.fail(fmt.Errorf("blob %s: %w", hash, storage.ErrNotFound))
		}
	}
	w.refer(referred)
	return ids
}

func (w *batchWriter) targetIDs(targets []storage.LinkTarget) sql.NullString {
	if len(targets) == 0 {
		return sql.NullString{}
	}
	ids := make([]int64, len(targets))
	for i, target := range targets {
		ids[i] = w.urlID(target.URL)
		if target.Nofollow {
			ids[i] = -ids[i]
		}
	}
	return sql.NullString{String: jsonText(ids), Valid: true}
}

// insertBlobs adds rows, and puts their ids in ids.
func (w *batchWriter) insertBlobs(rows []blobRow, ids map[storage.Hash]int64) {
	if len(rows) == 0 {
		return
	}
	first := value[int64](w.transaction, `SELECT coalesce(max(id), 0) + 1 FROM blobs`)
	prefixes := make([]storage.Hash, len(rows))
	var withTargets []int64
	for i, row := range w.writer.packer.order(rows) {
		id := first + int64(i)
		w.exec(`INSERT INTO blobs VALUES (?, ?, ?, ?, ?, ?)`, id, w.siteID, string(row.Hash), string(row.Kind), row.targets, row.Data)
		ids[row.Hash] = id
		prefixes[i] = row.Hash[:min(len(row.Hash), prefixLength)]
		if row.targets.Valid {
			withTargets = append(withTargets, id)
		}
	}
	// With OR FAIL, SQLite keeps no copies of pages by which to undo the one statement.
	w.exec(`INSERT OR FAIL INTO blob_keys SELECT ?, 0, value, ? + key FROM json_each(?)`, w.siteID, first, jsonText(prefixes))
	if len(withTargets) > 0 {
		w.exec(`INSERT OR FAIL INTO uncounted_blobs SELECT ?, value FROM json_each(?)`, w.siteID, jsonText(withTargets))
	}
	w.recentBlobs += len(rows)
}

// refer has the crawl refer to blobs.
func (w *batchWriter) refer(ids []int64) {
	if len(ids) > 0 {
		slices.Sort(ids)
		w.exec(`INSERT OR IGNORE INTO crawl_blobs SELECT ?, value FROM json_each(?)`, w.crawlID, jsonText(slices.Compact(ids)))
	}
}

// settleKeys moves the site's recent keys among the others.
func (w *batchWriter) settleKeys() {
	w.exec(`UPDATE OR FAIL blob_keys SET settled = 1 WHERE site_id = ? AND settled = 0`, w.siteID)
	w.recentBlobs = 0
}

// addToLinks ends a statement that inserts into url_links.
const addToLinks = ` ON CONFLICT DO UPDATE SET blobs = blobs + excluded.blobs`

// countLinks brings the site's url_links up to date. Pages share most of their targets, so it pays to count many at a time.
func (t *transaction) countLinks() {
	links := map[int64]int64{}
	var list []byte
	var targets []int64
	t.each([]any{&list}, func() {
		t.fail(json.Unmarshal(list, &targets))
		for _, id := range targets {
			links[max(id, -id)]++
		}
	}, `SELECT b.targets FROM uncounted_blobs u CROSS JOIN blobs b ON b.id = u.blob_id WHERE u.site_id = ?`, t.siteID)
	if len(links) > 0 {
		// Without a WHERE, SQLite would take ON for part of a join.
		t.exec(`INSERT INTO url_links SELECT key, value FROM json_each(?) WHERE true`+addToLinks, jsonText(links))
		t.exec(`DELETE FROM uncounted_blobs WHERE site_id = ?`, t.siteID)
	}
}

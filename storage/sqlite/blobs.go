package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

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

// The ages of keys, as blob_keys has them.
const (
	recent  = "r"
	settled = "s"
	ages    = `json_each('["r", "s"]') age`
)

func prefixOf(hash storage.Hash) string { return string(hash[:min(len(hash), prefixLength)]) }

// keysOf lists the keys that blobs may have, without their site.
func keysOf(hashes []storage.Hash) string {
	hashes = slices.Sorted(slices.Values(hashes))
	keys := make([]string, 0, 2*len(hashes))
	for _, age := range []string{recent, settled} {
		for _, hash := range hashes {
			keys = append(keys, age+prefixOf(hash))
		}
	}
	return jsonText(keys)
}

// Blobs implements [storage.Storage].
func (s *Store) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	// IN has the rows read in the table's order.
	const query = `
		SELECT hash, data FROM blobs WHERE id IN (
			SELECT blob_id FROM sites s CROSS JOIN json_each(?3) wanted
			CROSS JOIN blob_keys k ON k.key = s.id || wanted.value WHERE s.key = ?1)
		AND hash IN (SELECT value FROM json_each(?2))`
	return sqlcommon.ByHash(inFormat(ctx, s, query, formerBlobs, func(query string) ([]sqlcommon.Hashed[[]byte], error) {
		return listQuick(ctx, s, scanBlob, query, site, jsonText(hashes), keysOf(hashes))
	}))
}

func scanBlob(row sqlcommon.Row, blob *sqlcommon.Hashed[[]byte]) error {
	return row.Scan((*string)(&blob.Hash), (*uncopied)(&blob.Value))
}

// uncopied keeps the bytes that the driver has allocated for a column, which package sql would copy again.
type uncopied []byte

func (u *uncopied) Scan(column any) error {
	*u, _ = column.([]byte) // The table is strict.
	return nil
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
	var found string
	var id int64
	w.each([]any{&found, &id}, func() { ids[storage.Hash(found)] = id }, `
		SELECT hash, id FROM blobs WHERE id IN (
			SELECT blob_id FROM json_each(?2) wanted CROSS JOIN blob_keys k ON k.key = ?1 || wanted.value)`, w.siteID, keysOf(hashes))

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
	keys := make([]string, len(rows))
	var withTargets []int64
	for i, row := range w.writer.packer.order(rows) {
		id := first + int64(i)
		w.exec(`INSERT INTO blobs VALUES (?, ?, ?, ?, ?, ?)`, id, w.siteID, string(row.Hash), string(row.Kind), row.targets, row.Data)
		ids[row.Hash] = id
		keys[i] = recent + prefixOf(row.Hash)
		if row.targets.Valid {
			withTargets = append(withTargets, id)
		}
	}
	// With OR FAIL, SQLite keeps no copies of pages by which to undo the one statement.
	w.exec(`INSERT OR FAIL INTO blob_keys SELECT ? || value, ? + key FROM json_each(?)`, w.siteID, first, jsonText(keys))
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
	const areRecent = ` FROM blob_keys WHERE key >= ?1 || 'r' AND key < ?1 || 's'`
	w.exec(`INSERT OR FAIL INTO blob_keys SELECT ?1 || 's' || substr(key, length(?1) + 2), blob_id`+areRecent, w.siteID)
	w.exec(`DELETE`+areRecent, w.siteID)
	w.recentBlobs = 0
}

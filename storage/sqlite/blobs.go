package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/sitewalk-go/sitewalk/storage"
)

// addToLinks ends a statement that inserts into url_links.
const addToLinks = ` ON CONFLICT DO UPDATE SET blobs = blobs + excluded.blobs`

// putBlobs stores the blobs that are new, and has the crawl refer to them all.
func (w *batchWriter) putBlobs(ctx context.Context, blobs []storage.Blob) error {
	if len(blobs) == 0 {
		return nil
	}
	hashes := make([]storage.Hash, len(blobs))
	links := map[int64]int{}
	for i, blob := range blobs {
		hashes[i] = blob.Hash
		if err := w.putBlob(ctx, blob, links); err != nil {
			return err
		}
	}
	// Without a WHERE, SQLite would take ON for part of a join.
	_, err := w.exec(ctx, `INSERT INTO url_links SELECT key, value FROM json_each(?) WHERE true`+addToLinks, jsonText(links))
	if err != nil {
		return err
	}
	return w.referToBlobs(ctx, hashes)
}

// putBlob stores a blob unless the site has it. If it is new, it adds one to links for each of its targets.
func (w *batchWriter) putBlob(ctx context.Context, blob storage.Blob, links map[int64]int) (err error) {
	if len(blob.Data) == 0 {
		return nil
	}
	ids := make([]int64, len(blob.Targets)) // negated for nofollow
	for i, target := range blob.Targets {
		if ids[i], err = w.urlID(ctx, target.URL); err != nil {
			return err
		}
		if target.Nofollow {
			ids[i] = -ids[i]
		}
	}
	added, err := w.insert(ctx, `INSERT OR IGNORE INTO blobs (site_id, hash, kind, targets, data) VALUES (?, ?, ?, nullif(?, '[]'), ?)`,
		w.site.id, string(blob.Hash), string(blob.Kind), jsonText(ids), blob.Data)
	if added {
		for _, id := range ids {
			links[max(id, -id)]++
		}
	}
	return err
}

func (w *batchWriter) referToBlobs(ctx context.Context, hashes []storage.Hash) error {
	var missing sql.NullString
	var ids string
	err := w.tx.QueryRowContext(ctx, `
		SELECT json_group_array(b.id), min(wanted.value) FILTER (WHERE b.id IS NULL)
		FROM json_each(?2) wanted LEFT JOIN blobs b ON b.site_id = ?1 AND b.hash = wanted.value`,
		w.site.id, jsonText(hashes)).Scan(&ids, &missing)
	if err != nil {
		return err
	}
	if missing.Valid {
		return fmt.Errorf("blob %s: %w", missing.String, storage.ErrNotFound)
	}
	_, err = w.exec(ctx, `INSERT OR IGNORE INTO crawl_blobs SELECT ?, value FROM json_each(?) ORDER BY value`, w.crawlID, ids)
	return err
}

// jsonText is how a statement is given a list, which it reads with json_each.
func jsonText[T []storage.Hash | []string | []int64 | map[int64]int](list T) string {
	text, _ := json.Marshal(list) // Strings and numbers always marshal.
	return string(text)
}

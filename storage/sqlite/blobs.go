package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk/storage"
)

// blobRow is a row of the table blobs.
type blobRow struct {
	*storage.Blob
	targetIDs []int64
	targets   sql.NullString
	// inLeaf is about how many of its bytes stay in the table's own page, and not in overflow pages.
	inLeaf int
}

// putBlobs stores the blobs that are new, and ties all to the crawl.
func (w *batchWriter) putBlobs(ctx context.Context, blobs []storage.Blob) error {
	var rows []blobRow
	hashes, brought := make([]storage.Hash, len(blobs)), make(map[storage.Hash]bool, len(blobs))
	for i := range blobs {
		blob := &blobs[i]
		if hashes[i] = blob.Hash; len(blob.Data) == 0 || brought[blob.Hash] {
			continue
		}
		row, err := w.rowOf(ctx, blob)
		if err != nil {
			return err
		}
		brought[blob.Hash] = true
		rows = append(rows, row)
	}
	links := map[int64]int{}
	for _, row := range snugly(rows) {
		added, err := w.insert(ctx, `INSERT OR IGNORE INTO blobs (site_id, hash, kind, targets, data) VALUES (?, ?, ?, ?, ?)`,
			w.site.id, string(row.Hash), string(row.Kind), row.targets, row.Data)
		if err != nil {
			return err
		}
		if added {
			for _, id := range row.targetIDs {
				links[id]++
			}
		}
	}
	if err := w.countLinks(ctx, links); err != nil {
		return err
	}
	return w.tieBlobs(ctx, hashes)
}

// addToLinks ends a statement that inserts into url_links.
const addToLinks = ` ON CONFLICT DO UPDATE SET blobs = blobs + excluded.blobs`

// countLinks takes the number of new blobs that link to each URL.
func (w *batchWriter) countLinks(ctx context.Context, links map[int64]int) error {
	if len(links) == 0 {
		return nil
	}
	counts, _ := json.Marshal(links) // They are numbers.
	// Without a WHERE, SQLite would take ON for part of a join.
	_, err := w.exec(ctx, `INSERT INTO url_links SELECT key, value FROM json_each(?) WHERE true`+addToLinks, string(counts))
	return err
}

func (w *batchWriter) tieBlobs(ctx context.Context, hashes []storage.Hash) error {
	if len(hashes) == 0 {
		return nil
	}
	list, _ := json.Marshal(hashes) // They are strings.
	var missing sql.NullString
	var ids string
	err := w.tx.QueryRowContext(ctx, `
		SELECT json_group_array(b.id), min(wanted.value) FILTER (WHERE b.id IS NULL)
		FROM json_each(?2) wanted LEFT JOIN blobs b ON b.site_id = ?1 AND b.hash = wanted.value`, w.site.id, string(list)).Scan(&ids, &missing)
	if err != nil {
		return err
	}
	if missing.Valid {
		return fmt.Errorf("blob %s: %w", missing.String, storage.ErrNotFound)
	}
	_, err = w.exec(ctx, `INSERT OR IGNORE INTO crawl_blobs SELECT ?, value FROM json_each(?) ORDER BY value`, w.crawlID, ids)
	return err
}

func (w *batchWriter) rowOf(ctx context.Context, blob *storage.Blob) (blobRow, error) {
	row := blobRow{Blob: blob, targetIDs: make([]int64, len(blob.Targets))}
	list := make([]byte, 0, 7*len(blob.Targets)+1)
	for i, target := range blob.Targets {
		id, err := w.urlID(ctx, target.URL)
		if err != nil {
			return row, err
		}
		row.targetIDs[i] = id
		if target.Nofollow {
			id = -id
		}
		list = strconv.AppendInt(append(list, ','), id, 10)
	}
	if len(list) > 0 {
		list[0] = '['
		row.targets = sql.NullString{String: string(append(list, ']')), Valid: true}
	}
	row.inLeaf = leafBytes(len(blob.Data) + len(row.targets.String))
	return row, nil
}

// leafBytes follows "B-tree Pages" in SQLite's file format. A wrong guess costs only space.
func leafBytes(values int) int {
	const (
		otherColumns, cell = 40, 12
		most, least        = pageSize - 35, (pageSize-12)*32/255 - 23
	)
	size := values + otherColumns
	if size > most {
		if size = least + (size-least)%(pageSize-4); size > most {
			size = least
		}
	}
	return size + cell
}

// snugly orders rows so that they fill their pages. SQLite starts a new page when the next row does not fit the last,
// and in the order in which they come that leaves a seventh of the table empty.
func snugly(rows []blobRow) []blobRow {
	slices.SortStableFunc(rows, func(a, b blobRow) int { return cmp.Compare(a.inLeaf, b.inLeaf) })
	ordered := make([]blobRow, 0, len(rows))
	for room := 0; len(rows) > 0; {
		fitting, _ := slices.BinarySearchFunc(rows, room+1, func(row blobRow, size int) int { return cmp.Compare(row.inLeaf, size) })
		if fitting == 0 {
			fitting, room = len(rows), pageSize-8
		}
		largest := rows[fitting-1]
		ordered, rows, room = append(ordered, largest), slices.Delete(rows, fitting-1, fitting), room-largest.inLeaf
	}
	return ordered
}

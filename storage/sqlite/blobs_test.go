package sqlite

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/sitewalk-go/sitewalk/storage"
)

// rowsOfSizes returns rows whose hashes are as long as real ones, and ascend.
func rowsOfSizes(sizes []int) (rows []blobRow) {
	for i, size := range sizes {
		blob := &storage.Blob{Hash: storage.Hash(fmt.Sprintf("%022d", i)), Kind: storage.BlobHTML, Data: make([]byte, size)}
		rows = append(rows, blobRow{Blob: blob, inLeaf: leafBytes(size)})
	}
	return rows
}

func randomSizes(count, largest int) (sizes []int) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		sizes = append(sizes, 1+random.IntN(largest))
	}
	return sizes
}

func TestSnuglyKeepsEveryRowOnce(t *testing.T) {
	var aboutAPage []int
	for size := pageSize - 200; size < pageSize+200; size++ {
		aboutAPage = append(aboutAPage, size)
	}
	for name, sizes := range map[string][]int{
		"none": nil, "one": {1}, "all alike": slices.Repeat([]int{3000}, 50), "about a page": aboutAPage, "mixed": randomSizes(1000, 3*pageSize),
	} {
		rows := rowsOfSizes(sizes)
		ordered := snugly(slices.Clone(rows))
		lost := func(row blobRow) bool {
			return !slices.ContainsFunc(ordered, func(other blobRow) bool { return other.Blob == row.Blob })
		}
		if len(ordered) != len(rows) || slices.ContainsFunc(rows, lost) {
			t.Errorf("%s: the %d rows that came back are not the %d given", name, len(ordered), len(rows))
		}
	}
}

// emptyShare inserts rows in order, and returns how much of the table SQLite leaves unused.
func emptyShare(t *testing.T, rows []blobRow) float64 {
	t.Helper()
	path := filepath.Join(t.TempDir(), "blobs.db")
	openStore(t, path)
	db := must(sql.Open("sqlite", path))(t)
	defer db.Close()
	tx := must(db.BeginTx(t.Context(), nil))(t)
	for _, row := range rows {
		must(tx.ExecContext(t.Context(), `INSERT INTO blobs (site_id, hash, kind, data) VALUES (1, ?, ?, ?)`, string(row.Hash), string(row.Kind), row.Data))(t)
	}
	if err := tx.Commit(); err != nil {
		t.Fatal(err)
	}
	return must(strconv.ParseFloat(query(t, path, `SELECT 1.0 * sum(unused) / sum(pgsize) FROM dbstat WHERE name = 'blobs'`)[0], 64))(t)
}

func TestSnuglyFillsPages(t *testing.T) {
	for _, largest := range []int{pageSize, 3 * pageSize} {
		rows := rowsOfSizes(randomSizes(400, largest))
		given := emptyShare(t, rows)
		if snug := emptyShare(t, snugly(rows)); snug > given/2 {
			t.Errorf("rows of up to %d bytes leave %.3f of the table empty, and in the given order %.3f", largest, snug, given)
		}
	}
}

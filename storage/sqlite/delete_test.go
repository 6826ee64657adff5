package sqlite

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"modernc.org/sqlite"

	"github.com/sitewalk-go/sitewalk/internal/testutil/sqltest"
	"github.com/sitewalk-go/sitewalk/storage"
)

// pagesVisited counts how often the store's writes have gone to a page of the file.
func pagesVisited(t *testing.T, store *Store) (visits int) {
	t.Helper()
	conn := must(store.writer.Conn(t.Context()))(t)
	defer conn.Close()
	for _, counter := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
		must(0, conn.Raw(func(driver any) error {
			count, _, err := driver.(sqlite.DBStatus).Status(counter, false)
			visits += count
			return err
		}))(t)
	}
	return visits
}

func TestDeletingCostsWhatIsDeleted(t *testing.T) {
	sqltest.DeletingCostsWhatIsDeleted(t, func() (storage.Storage, func() int) {
		store := openStore(t, filepath.Join(t.TempDir(), "x.db"))
		return store, func() int { return pagesVisited(t, store) }
	})
}

const linkCounts = `SELECT url || ' ' || coalesce(blobs, 0) FROM urls LEFT JOIN url_links ON url_id = id ORDER BY url`

func TestDeletingLeavesNoTrace(t *testing.T) {
	sqltest.DeletingLeavesNoTrace(t, func() (storage.Storage, func() string) {
		path := filepath.Join(t.TempDir(), "x.db")
		store := openStore(t, path)
		sqltest.Lease(t, store)
		return store, func() string {
			rows := query(t, path, linkCounts)
			for _, table := range []string{"url_links", "blobs", "blob_keys", "page_contents", "page_embeddings", "links"} {
				rows = append(rows, table+" "+query(t, path, "SELECT count(*) FROM "+table)[0])
			}
			return strings.Join(rows, "\n")
		}
	})
}

func TestMigratingCountsTheLinksOfFormat1(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	query(t, path, must(migrations())(t)[0]+fmt.Sprintf(`
		PRAGMA application_id = %d; PRAGMA user_version = 1;
		INSERT INTO urls VALUES (1, 1, 'a'), (2, 1, 'b'), (3, 1, 'c');
		INSERT INTO blobs VALUES (1, 1, 'x', 'links', '[1,-2]', x'00'), (2, 1, 'y', 'links', '[2]', x'00'),
			(3, 1, 'z', 'html', NULL, x'00')`,
		applicationID))
	openStore(t, path)
	if got := strings.Join(query(t, path, linkCounts), ", "); got != "a 1, b 2, c 0" {
		t.Errorf("the counts are %s", got)
	}
}

func TestMigratingDropsTheTextIndexOfEverySiteAndShrinksTheFile(t *testing.T) {
	path, fresh := filepath.Join(t.TempDir(), "x.db"), filepath.Join(t.TempDir(), "x.db")
	old := must(sql.Open("sqlite", path))(t)
	must(0, migrate(t.Context(), old, must(migrations())(t)[:2]))(t)
	for site := 1; site <= 30; site++ {
		must(old.ExecContext(t.Context(), fmt.Sprintf(`
			CREATE VIRTUAL TABLE page_search_%[1]d USING fts5(title, h1, body, content = '', contentless_delete = 1);
			INSERT INTO page_search_%[1]d (rowid, body) VALUES (1, hex(randomblob(9000)))`, site)))(t)
	}
	must(0, old.Close())(t)
	before := must(os.Stat(path))(t).Size()
	must(0, must(Open(t.Context(), path))(t).Close())(t)
	openStore(t, fresh)
	const schema = `SELECT name || coalesce(sql, '') FROM sqlite_schema ORDER BY name`
	if diff := cmp.Diff(query(t, fresh, schema), query(t, path, schema)); diff != "" {
		t.Errorf("the schema (-new +migrated):\n%s", diff)
	}
	if after := must(os.Stat(path))(t).Size(); after > before/3 {
		t.Errorf("the file went from %d to %d bytes", before, after)
	}
}

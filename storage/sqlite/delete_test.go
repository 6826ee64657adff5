package sqlite

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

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
			for _, table := range []string{"url_links", "blobs", "page_texts", "page_search_1_docsize", "page_embeddings", "links"} {
				rows = append(rows, table+" "+query(t, path, "SELECT count(*) FROM "+table)[0])
			}
			return strings.Join(rows, "\n")
		}
	})
}

func TestTheTextIndexOfASiteThatIsPrunedStopsGrowing(t *testing.T) {
	const kept = 12
	path := filepath.Join(t.TempDir(), "x.db")
	store := openStore(t, path)
	size := func() int {
		return must(strconv.Atoi(query(t, path, "SELECT sum(length(block)) FROM page_search_1_data")[0]))(t)
	}
	sqltest.AddCrawls(t, store, 1, kept)
	unpruned := size()
	for id := int64(kept + 1); id <= 10*kept; id++ {
		sqltest.AddCrawls(t, store, id, id)
		deletion := storage.Deletion{Lease: sqltest.Lease(t, store), Scope: storage.DeleteCrawl, Crawl: id - kept}
		must(0, store.Delete(t.Context(), deletion))(t)
		if now := size(); now > 2*unpruned {
			t.Fatalf("after crawl %d the index has %d bytes, and the first %d crawls took %d", id, now, kept, unpruned)
		}
	}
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

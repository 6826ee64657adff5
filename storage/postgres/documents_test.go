package postgres

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/storage"
)

// countedStore returns a store, and a way to read one of the server's counters for its documents.
func countedStore(t *testing.T) (store *Store, counter func(column string) int) {
	pool := connect(t, pgtest.URL(t), func(config *pgxpool.Config) { config.MaxConns = 1 })
	return open(t, pool), func(column string) int {
		execute(t, pool, `SELECT pg_stat_force_next_flush()`)
		n, err := strconv.Atoi(query(t, pool, `SELECT `+column+` FROM pg_stat_user_tables WHERE relname = 'documents'`)[0])
		check(t, err)
		return n
	}
}

// A service makes this list every few seconds.
func TestAListAcrossSitesReadsEachSiteAFewTimesHoweverManyThereAre(t *testing.T) {
	const sites = 4000
	store, counter := countedStore(t)
	for _, key := range []string{"before", "wanted", "z"} {
		var documents []storage.Document
		for i := range sites {
			documents = append(documents, storage.Document{Site: fmt.Sprint("site-", i), Key: key, Value: []byte("x")})
		}
		check(t, store.PutDocuments(t.Context(), documents))
	}
	const rowsRead = "idx_tup_fetch + seq_tup_read"
	before, listed := counter(rowsRead), 0
	for next := (storage.DocumentQuery{Prefix: "wanted", Limit: 100}); ; {
		page, err := store.Documents(t.Context(), next)
		check(t, err)
		listed += len(page)
		if len(page) == 0 {
			break
		}
		next.FromSite, next.FromKey = page[len(page)-1].Site, "x"
	}
	if read := counter(rowsRead) - before; listed != sites || read < sites || read > 3*sites {
		t.Errorf("it read %d rows to list %d of %d", read, listed, sites)
	}
}

// A worker stores each site's progress every second.
func TestRewritingADocumentAddsNoIndexEntry(t *testing.T) {
	store, counter := countedStore(t)
	for i := range 11 {
		check(t, storeio.Put(t.Context(), store, site, "progress", 0, &i))
	}
	equal(t, "heap-only updates", counter("n_tup_hot_upd"), 10)
}

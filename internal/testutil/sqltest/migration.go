// Package sqltest holds what the tests of the adapters share, beyond the contract.
package sqltest

import (
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Site is the key of the site that this package writes.
const Site = "example.test"

// Store is a store with vectors of its own.
type Store interface {
	storage.Storage
	storage.VectorStore
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Lease takes the site's lease. It has run out, so it is good until the next is taken.
func Lease(t testing.TB, store storage.Storage) storage.Lease {
	t.Helper()
	lease := storage.Lease{Site: Site, Token: "token", Expires: time.Unix(0, 0)}
	check(t, store.Acquire(t.Context(), lease, time.Now()))
	return lease
}

// WritesStopAfterMigration checks that every kind of write is refused once migrate has set the format to 99.
func WritesStopAfterMigration(t *testing.T, store Store, migrate func()) {
	t.Helper()
	ctx := t.Context()
	lease := Lease(t, store)
	check(t, store.Commit(ctx, storage.Batch{Lease: lease, Crawl: &storage.Crawl{Site: Site, ID: 1}}))
	migrate()
	deletion := func(scope storage.DeletionScope) error {
		return store.Delete(ctx, storage.Deletion{Lease: lease, Scope: scope, Crawl: 1})
	}
	for write, err := range map[string]error{
		"a lease":          store.Acquire(ctx, storage.Lease{Site: "other", Token: "token"}, time.Now()),
		"a renewal":        store.Commit(ctx, storage.Batch{Lease: lease}),
		"a batch":          store.Commit(ctx, storage.Batch{Lease: lease, Crawl: &storage.Crawl{Site: Site, ID: 2}}),
		"a document":       store.PutDocuments(ctx, []storage.Document{{Site: Site, Key: "k", Value: []byte("v")}}),
		"a vector":         store.PutVectors(ctx, Site, 1, "m", []storage.Vector{{Hash: "h", Values: []float32{1}}}),
		"dropping HTML":    deletion(storage.DeleteHTML),
		"deleting a crawl": deletion(storage.DeleteCrawl),
		"deleting a site":  deletion(storage.DeleteSite),
	} {
		if err == nil || !strings.Contains(err.Error(), "format 99, from a newer sitewalk") {
			t.Errorf("%s: got error %v", write, err)
		}
	}
	crawls, err := store.Crawls(ctx, Site, 2, 2)
	check(t, err)
	if len(crawls) != 1 || crawls[0].ID != 1 {
		t.Errorf("the crawls are now %+v", crawls)
	}
}

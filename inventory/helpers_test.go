package inventory_test

import (
	"path/filepath"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

const origin = "https://example.com"

// fixture is a store and its inventory.
type fixture struct {
	*testing.T
	*inventory.Inventory
	store storage.Storage
}

func newFixture(t *testing.T, store storage.Storage) *fixture {
	return &fixture{T: t, Inventory: inventory.New(store, inventory.Config{}), store: store}
}

// onEachStore runs a test on a store that has the optional interfaces, and on one that has none.
func onEachStore(t *testing.T, test func(*fixture)) {
	t.Run("sqlite", func(t *testing.T) { test(newFixture(t, openSQLite(t))) })
	t.Run("plain", func(t *testing.T) { test(newFixture(t, struct{ storage.Storage }{memory.New()})) })
}

func openSQLite(t testing.TB) *sqlite.Store {
	store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// crawl crawls routes as the site at origin.
func (f *fixture) crawl(routes testsite.Routes) *archive.Crawl {
	f.Helper()
	return f.crawlWith(sitewalk.Options{}, routes)
}

func (f *fixture) crawlWith(options sitewalk.Options, routes testsite.Routes) *archive.Crawl {
	f.Helper()
	crawler, err := sitewalk.New(f.store, options)
	f.must(err)
	crawl, err := crawler.With(sitewalk.Wiring{Transport: testsite.New(f.T, routes).Transport()}).Crawl(f.Context(), origin)
	f.must(err)
	return crawl
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

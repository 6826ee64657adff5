package sqlite_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

// The file remembers a crawl, so the next one fetches only what has changed, and a few pages to check that.
func ExampleOpen() {
	ctx := context.Background()
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	for range 2 {
		store, err := sqlite.Open(ctx, filepath.Join(dir, "sitewalk.db"))
		if err != nil {
			panic(err)
		}
		crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
		if err != nil {
			panic(err)
		}
		crawl, err := crawler.Crawl(ctx, site.URL)
		if err != nil {
			panic(err)
		}
		fmt.Printf("crawl %d: %d pages, %d not modified\n", crawl.ID, crawl.Counts.OK, crawl.Counts.NotModified)
		if err := store.Close(); err != nil {
			panic(err)
		}
	}
	// Output:
	// crawl 1: 23 pages, 0 not modified
	// crawl 2: 23 pages, 20 not modified
}

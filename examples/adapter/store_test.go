package main

import (
	"path/filepath"
	"testing"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/storagetest"
)

func TestContract(t *testing.T) {
	storagetest.Run(t, func(t *testing.T) func() storage.Storage {
		db, err := openKV(filepath.Join(t.TempDir(), "crawls.log"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = db.log.Close() })
		// This database serves one process, so every handle is the same.
		return func() storage.Storage { return store{db} }
	})
}

func Example() {
	main()
	// Output:
	// crawl 1: 23 pages, 0 of them reused
	// crawl 2: 23 pages, 20 of them reused
}

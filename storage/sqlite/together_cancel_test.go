package sqlite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

func TestAWriteThatIsCancelledOrRefusedTouchesNoOther(t *testing.T) {
	const sites, batches = 12, 25
	path := filepath.Join(t.TempDir(), "x.db")
	stores := []*Store{openStore(t, path), openStore(t, path)}
	var writing sync.WaitGroup
	for i := range sites {
		store := stores[i/(sites-2)]
		lease := storage.Lease{Site: fmt.Sprint("site", i), Token: "token", Expires: time.Now().Add(time.Hour)}
		must(0, store.Acquire(t.Context(), lease, time.Now()))(t)
		writing.Go(func() {
			for n := range batches {
				url := fmt.Sprint(lease.Site, "/", n)
				links := storage.Blob{Kind: storage.BlobLinks, Hash: storage.Hash(url), Data: []byte(url)}
				links.Targets = []storage.LinkTarget{{URL: url + "/target"}}
				batch := storage.Batch{Lease: lease, Crawl: &storage.Crawl{ID: 1}, Blobs: []storage.Blob{links}}
				batch.Pages = []storage.Page{{URL: url, Blobs: storage.PageBlobs{Links: links.Hash}}}
				spoiled := batch
				if n%5 == i%5 {
					spoiled.Blobs = []storage.Blob{links, {Hash: "absent"}}
				}
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(n*n)*20*time.Microsecond)
				err := store.Commit(ctx, spoiled)
				cancel()
				if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, storage.ErrNotFound) && n%5 == i%5 {
					err = store.Commit(t.Context(), batch)
				}
				if err != nil {
					t.Errorf("the batch of %s: %v", url, err)
				}
			}
		})
	}
	writing.Wait()
	const all = sites * batches
	wantCounts(t, path, map[string]int{"pages": all, "blobs": all, "urls": 2 * all, "links WHERE target = source || '/target'": all})
}

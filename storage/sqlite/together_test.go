package sqlite

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

func TestWritesThatShareATransactionSucceedAndFailAlone(t *testing.T) {
	const sites = 5
	for failing := range sites + 1 { // In the last round none fails.
		synctest.Test(t, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "x.db")
			store := openStore(t, path)
			batches := make([]storage.Batch, sites)
			for i := range batches {
				lease := storage.Lease{Site: fmt.Sprint("site", i), Token: "token", Expires: time.Now().Add(time.Hour)}
				must(0, store.Acquire(t.Context(), lease, time.Now()))(t)
				batches[i] = storage.Batch{Lease: lease, Crawl: &storage.Crawl{ID: 1}, Pages: []storage.Page{{URL: lease.Site + "/"}}}
				if i == failing {
					batches[i].Blobs = []storage.Blob{{Hash: "absent"}}
				}
			}
			var writing sync.WaitGroup
			store.writer.turn <- struct{}{}
			for i, batch := range batches {
				writing.Go(func() {
					var want error
					if i == failing {
						want = storage.ErrNotFound
					}
					if err := store.Commit(t.Context(), batch); !errors.Is(err, want) {
						t.Errorf("with batch %d failing, batch %d gave error %v", failing, i, err)
					}
				})
				synctest.Wait()
			}
			for version, want := range []error{nil, storage.ErrConflict} {
				writing.Go(func() {
					document := storage.Document{Site: "s", Key: fmt.Sprint(version), Version: int64(version), Value: []byte("v")}
					if err := store.PutDocuments(t.Context(), []storage.Document{document}); !errors.Is(err, want) {
						t.Errorf("a document at version %d gave error %v", version, err)
					}
				})
			}
			synctest.Wait()
			<-store.writer.turn
			writing.Wait()
			stored := sites
			if failing < sites {
				stored--
			}
			wantCounts(t, path, map[string]int{"documents": 1, "crawls": stored, "urls": stored, "pages WHERE url = site || '/'": stored})
		})
	}
}

package model

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// gatedStore tells what it is asked for, and answers once it is open.
type gatedStore struct {
	storage.Storage
	asked chan []storage.Hash
	open  chan struct{}
}

func (s gatedStore) Blobs(ctx context.Context, _ string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	s.asked <- hashes
	select {
	case <-s.open:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	blobs := map[storage.Hash][]byte{}
	for _, hash := range hashes {
		blobs[hash] = []byte(hash)
	}
	return blobs, nil
}

func TestReadersShareAFetchAndSurviveItsCancellation(t *testing.T) {
	for _, cancelled := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			store := gatedStore{asked: make(chan []storage.Hash, 3), open: make(chan struct{})}
			cache := newBlobCache(storeio.Crawl{Store: store})
			first, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				if _, err := cache.get(first, []storage.Hash{"a", "a", ""}); (err != nil) != cancelled {
					t.Errorf("the first reader: %v", err)
				}
			}()
			asked := <-store.asked
			go func() {
				if blobs, err := cache.get(t.Context(), []storage.Hash{"a", "b"}); string(blobs["a"])+string(blobs["b"]) != "ab" {
					t.Errorf("the second reader got %q, %v", blobs, err)
				}
			}()
			asked = append(asked, <-store.asked...)
			want := []storage.Hash{"a", "b"}
			if cancelled {
				cancel()
				synctest.Wait()
				want = append(want, "a")
			}
			close(store.open)
			synctest.Wait()
			for len(store.asked) > 0 {
				asked = append(asked, <-store.asked...)
			}
			if !slices.Equal(asked, want) {
				t.Errorf("the store was asked for %q, want %q", asked, want)
			}
		})
	}
}

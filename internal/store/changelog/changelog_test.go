package changelog

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func create(t *testing.T, store storage.Storage, site string) error {
	return Writer{store}.PutDocuments(t.Context(), []storage.Document{{Site: site, Key: "record", Value: []byte("1")}})
}

func wantNext(t *testing.T, r *Reader, store storage.Storage, wantComplete bool, want ...string) {
	t.Helper()
	sites, complete, err := r.Next(t.Context(), store)
	var hashes []string
	for _, site := range want {
		hashes = append(hashes, Hash(site))
	}
	slices.Sort(sites)
	slices.Sort(hashes)
	if err != nil || complete != wantComplete || complete && !slices.Equal(sites, hashes) {
		t.Fatalf("got %v, %v, %v; want %v, %v", sites, complete, err, want, wantComplete)
	}
}

func TestEachReaderHearsOnceOfEveryWriteThatLands(t *testing.T) {
	store := memory.New()
	var first, second Reader
	wantNext(t, &first, store, false)
	wantNext(t, &second, store, false)
	var sites []string
	var writers sync.WaitGroup
	for i := range partLength {
		site := fmt.Sprintf("site%02d", i)
		sites = append(sites, site)
		writers.Go(func() {
			if err := create(t, store, site); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	wantNext(t, &first, store, true, sites...)
	if err := create(t, store, sites[0]); !errors.Is(err, storage.ErrConflict) {
		t.Errorf("a stale write: %v", err)
	}
	wantNext(t, &first, store, true)
	wantNext(t, &second, store, true, sites...)
}

func TestAReaderKnowsWhenItHasMissedSome(t *testing.T) {
	store := memory.New()
	var r Reader
	wantNext(t, &r, store, false)
	for i := range parts*partLength + 1 {
		if err := create(t, store, fmt.Sprint("site", i)); err != nil {
			t.Fatal(err)
		}
	}
	wantNext(t, &r, store, false)
	if err := create(t, store, "last"); err != nil {
		t.Fatal(err)
	}
	wantNext(t, &r, store, true, "last")
	wantNext(t, &r, memory.New(), false) // As after a restore from a backup.
}

package storeio_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// strictSites lists site keys, and refuses a key past the contract's limit.
type strictSites struct {
	storage.Storage
	keys []string
}

func (s strictSites) Sites(_ context.Context, span storage.Range) ([]string, error) {
	if len(span.From) > storage.MaxSiteBytes {
		return nil, fmt.Errorf("a key of %d bytes", len(span.From))
	}
	first, _ := slices.BinarySearch(s.keys, span.From)
	return s.keys[first:min(first+span.Limit, len(s.keys))], nil
}

func TestPagingKeepsToTheLimitOnKeys(t *testing.T) {
	var want, got []string
	for i := range 600 {
		want = append(want, fmt.Sprintf("%0*d", storage.MaxSiteBytes, i))
	}
	for key, err := range storeio.SitesFrom(t.Context(), strictSites{keys: want}, "") {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, key)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %d keys, want all %d in order", len(got), len(want))
	}
}

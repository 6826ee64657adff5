package storeio_test

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/sqltest"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// countingStore counts the documents that are read.
type countingStore struct {
	storage.Storage
	read int
}

func (s *countingStore) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	documents, err := s.Storage.Documents(ctx, query)
	s.read += len(documents)
	return documents, err
}

func deleteCrawls(t *testing.T, store storage.Storage, ids ...int64) {
	t.Helper()
	err := journal.Try(t.Context(), store, sqltest.Site, func(j *journal.Journal) error {
		_, err := j.DeleteAll(ids)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// libraryKeys lists the documents of the site, but for the one that numbers its crawls.
func libraryKeys(t *testing.T, store storage.Storage) (keys []string) {
	t.Helper()
	documents, err := store.Documents(t.Context(), storage.DocumentQuery{Site: sqltest.Site, Limit: 10_000})
	if err != nil {
		t.Fatal(err)
	}
	for _, document := range documents {
		if document.Key != "sitewalk/deleted-crawl" {
			keys = append(keys, document.Key)
		}
	}
	return keys
}

func TestSweepFreesWhatOnlyDeletedCrawlsClaimedAlsoAfterAnInterruption(t *testing.T) {
	store := memory.New()
	sqltest.AddCrawls(t, store, 1, 6)
	// One process was killed after it had deleted crawl 1, and another before it could delete crawl 6.
	for _, id := range []int64{1, 6} {
		if err := storeio.Release(t.Context(), store, sqltest.Site, id); err != nil {
			t.Fatal(err)
		}
	}
	err := store.Delete(t.Context(), storage.Deletion{Lease: sqltest.Lease(t, store), Scope: storage.DeleteCrawl, Crawl: 1})
	if err != nil {
		t.Fatal(err)
	}
	deleteCrawls(t, store, 4, 3, 2)

	fresh := memory.New()
	sqltest.AddCrawls(t, fresh, 5, 6)
	if diff := cmp.Diff(libraryKeys(t, fresh), libraryKeys(t, store)); diff != "" {
		t.Errorf("documents (-want +got):\n%s", diff)
	}
}

func TestDeletingManyCrawlsReadsDocumentsInProportion(t *testing.T) {
	readPerCrawl := func(crawls int64) int {
		store := &countingStore{Storage: memory.New()}
		sqltest.AddCrawls(t, store, 1, 2*crawls)
		var ids []int64
		for id := range crawls {
			ids = append(ids, crawls-id)
		}
		store.read = 0
		deleteCrawls(t, store, ids...)
		return store.read / len(ids)
	}
	few := readPerCrawl(6)
	if many := readPerCrawl(48); few == 0 || many > 2*few {
		t.Errorf("each of 6 deletions read %d documents, and each of 48 read %d", few, many)
	}
}

package main

import (
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

func TestItFindsWhatTheOtherStoresFind(t *testing.T) {
	db, err := openKV(filepath.Join(t.TempDir(), "crawls.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.log.Close()
	file, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "crawls.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()
	want := searchDemo(t, store{db}, site.URL)
	for name, other := range map[string]storage.Storage{"memory": memory.New(), "sqlite": file} {
		if diff := cmp.Diff(want, searchDemo(t, other, site.URL)); diff != "" {
			t.Errorf("(-this adapter +%s):\n%s", name, diff)
		}
	}
}

type found struct {
	Pages    []inventory.Hit
	Passages []inventory.PassageHit
}

// searchDemo uses a new inventory for each search, so that all but the first read the index from the store.
func searchDemo(t *testing.T, store storage.Storage, url string) (all []found) {
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true, Gap: sitewalk.NoLimit})
	if err != nil {
		t.Fatal(err)
	}
	crawl, err := crawler.Crawl(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"how do I mend a puncture", `"city bike" price`, "punctrue"} {
		query := inventory.Query{Text: text}
		pages, err := inventory.New(store, inventory.Config{}).Search(t.Context(), crawl, query)
		if err != nil {
			t.Fatal(err)
		}
		passages, err := inventory.New(store, inventory.Config{}).SearchPassages(t.Context(), crawl, query)
		if err != nil || len(passages) == 0 {
			t.Fatalf("%s finds no passages: %v", text, err)
		}
		all = append(all, found{pages, passages})
	}
	return all
}

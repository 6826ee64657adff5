// Package sqltest holds what the tests of the adapters share, beyond the contract.
package sqltest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Site is the key of the site that this package writes.
const Site = "example.test"

// Store is a store with vectors of its own.
type Store interface {
	storage.Storage
	storage.VectorStore
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Lease takes the site's lease. It has run out, so it is good until the next is taken.
func Lease(t testing.TB, store storage.Storage) storage.Lease {
	t.Helper()
	lease := storage.Lease{Site: Site, Token: "token", Expires: time.Unix(0, 0)}
	check(t, store.Acquire(t.Context(), lease, time.Now()))
	return lease
}

// WritesStopAfterMigration checks that every kind of write is refused once migrate has set the format to 99.
func WritesStopAfterMigration(t *testing.T, store Store, migrate func()) {
	t.Helper()
	ctx := t.Context()
	lease := Lease(t, store)
	check(t, store.Commit(ctx, storage.Batch{Lease: lease, Crawl: &storage.Crawl{Site: Site, ID: 1}}))
	migrate()
	deletion := func(scope storage.DeletionScope) error {
		return store.Delete(ctx, storage.Deletion{Lease: lease, Scope: scope, Crawl: 1})
	}
	for write, err := range map[string]error{
		"a lease":          store.Acquire(ctx, storage.Lease{Site: "other", Token: "token"}, time.Now()),
		"a renewal":        store.Commit(ctx, storage.Batch{Lease: lease}),
		"a batch":          store.Commit(ctx, storage.Batch{Lease: lease, Crawl: &storage.Crawl{Site: Site, ID: 2}}),
		"a document":       store.PutDocuments(ctx, []storage.Document{{Site: Site, Key: "k", Value: []byte("v")}}),
		"a vector":         store.PutVectors(ctx, Site, 1, "m", []storage.Vector{{Hash: "h", Values: []float32{1}}}),
		"dropping HTML":    deletion(storage.DeleteHTML),
		"deleting a crawl": deletion(storage.DeleteCrawl),
		"deleting a site":  deletion(storage.DeleteSite),
	} {
		if err == nil || !strings.Contains(err.Error(), "format 99, from a newer sitewalk") {
			t.Errorf("%s: got error %v", write, err)
		}
	}
	crawls, err := store.Crawls(ctx, Site, 2, 2)
	check(t, err)
	if len(crawls) != 1 || crawls[0].ID != 1 {
		t.Errorf("the crawls are now %+v", crawls)
	}
}

const historyPages = 30

// AddCrawls stores the crawls from first to last of a site of 30 pages. Ten never change, ten change now and then, and
// ten each time, with their links. Each crawl also has a page twice over, a queue, vectors, a shared value and a document.
func AddCrawls(t testing.TB, store storage.Storage, first, last int64) {
	t.Helper()
	lease := Lease(t, store)
	for id := first; id <= last; id++ {
		crawl := &storage.Crawl{Site: Site, ID: id, State: storage.CrawlFinished, Complete: true}
		crawl.Counts.OK = historyPages
		batch := storage.Batch{Lease: lease, Crawl: crawl}
		addPage(&batch, 0, -id)
		check(t, store.Commit(t.Context(), batch))

		batch = storage.Batch{Lease: lease, Crawl: crawl}
		batch.Queued = []storage.QueuedURL{{URL: pageURL(int(historyPages + id/2))}}
		var vectors []storage.Vector
		for page := range historyPages {
			edition := []int64{0, id / 3, id}[page%3]
			addPage(&batch, page, edition)
			vectors = append(vectors, storage.Vector{Hash: batch.Pages[page].Blobs.Text, Values: []float32{1, 2}})
		}
		check(t, store.Commit(t.Context(), batch))
		check(t, storeio.Vectors(store).PutVectors(t.Context(), Site, id, "model", vectors))
		check(t, storeio.Share(t.Context(), store, Site, id, map[string][]byte{fmt.Sprint("model/", id/2): []byte("weights")}))
		check(t, storeio.Put(t.Context(), store, Site, storeio.CrawlKey("audit", id), id, &id))
	}
}

func pageURL(page int) string { return fmt.Sprintf("https://%s/%d", Site, page) }

func addPage(batch *storage.Batch, page int, edition int64) {
	random := rand.New(rand.NewPCG(uint64(page), uint64(edition)))
	var text strings.Builder
	for range 200 {
		fmt.Fprintf(&text, "word%d ", random.IntN(5000))
	}
	blob := func(kind storage.BlobKind) storage.Blob {
		hash := storage.Hash(fmt.Sprint(kind, page, "-", edition))
		return storage.Blob{Hash: hash, Kind: kind, Data: []byte(text.String())}
	}
	html := blob(storage.BlobHTML)
	words := blob(storage.BlobText)
	words.Text = text.String()
	links := blob(storage.BlobLinks)
	links.Targets = []storage.LinkTarget{{URL: fmt.Sprint("https://other.test/", edition), Nofollow: page%2 == 0}}
	for target := range historyPages / 2 {
		links.Targets = append(links.Targets, storage.LinkTarget{URL: pageURL(target)})
	}
	blobs := storage.PageBlobs{HTML: html.Hash, Text: words.Hash, Links: links.Hash}
	batch.Blobs = append(batch.Blobs, html, words, links)
	batch.Pages = append(batch.Pages, storage.Page{URL: pageURL(page), Outcome: storage.OutcomeOK, Title: "Page", Blobs: blobs})
}

// DeletingCostsWhatIsDeleted compares the work of some deletions in a short history and in one 16 times as long.
// Each call of open gives an empty store, and a count of the work that it has done so far.
func DeletingCostsWhatIsDeleted(t *testing.T, open func() (storage.Storage, func() int)) {
	t.Helper()
	costs := func(crawls int64) map[storage.DeletionScope]int {
		store, work := open()
		AddCrawls(t, store, 1, crawls)
		lease := Lease(t, store)
		costs := map[storage.DeletionScope]int{}
		for _, id := range []int64{1, crawls / 2, crawls} {
			for _, scope := range []storage.DeletionScope{storage.DeleteHTML, storage.DeleteCrawl} {
				before := work()
				check(t, store.Delete(t.Context(), storage.Deletion{Lease: lease, Scope: scope, Crawl: id}))
				costs[scope] += work() - before
			}
		}
		return costs
	}
	short := costs(8)
	for scope, long := range costs(128) {
		t.Logf("%s: %d among 8 crawls, %d among 128", scope, short[scope], long)
		if long == 0 || long > 4*short[scope] { // Larger trees are deeper.
			t.Errorf("deletions of the scope %s cost %d among 8 crawls and %d among 128", scope, short[scope], long)
		}
	}
}

// DeletingLeavesNoTrace deletes crawls in a random order. After each, the store must hold what a new one
// does that was given only the others. Each call of open gives an empty store, and a description of its rows.
func DeletingLeavesNoTrace(t *testing.T, open func() (storage.Storage, func() string)) {
	t.Helper()
	const crawls = 7
	store, rows := open()
	AddCrawls(t, store, 1, crawls)
	order := rand.New(rand.NewPCG(1, 2)).Perm(crawls)
	for i, deleted := range order {
		deletion := storage.Deletion{Lease: Lease(t, store), Scope: storage.DeleteCrawl, Crawl: int64(deleted + 1)}
		check(t, store.Delete(t.Context(), deletion))
		fresh, freshRows := open()
		for _, kept := range order[i+1:] {
			AddCrawls(t, fresh, int64(kept+1), int64(kept+1))
		}
		if got, want := rows(), freshRows(); got != want {
			t.Fatalf("after deleting crawl %d it has\n%s\nwant\n%s", deletion.Crawl, got, want)
		}
	}
}

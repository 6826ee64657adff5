package inventory_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// index runs the pass as another process would.
func (f *fixture) index(crawl *archive.Crawl) inventory.Indexing {
	f.Helper()
	indexing, err := inventory.New(f.store, inventory.Config{}).Index(f.Context(), crawl)
	f.must(err)
	return indexing
}

// stored returns the "manifests" or the "parts" of the indexes in the store.
func (f *fixture) stored(kind string) []storage.Document {
	f.Helper()
	documents, err := f.store.Documents(f.Context(), storage.DocumentQuery{Prefix: "sitewalk/shared/search/" + kind, Limit: 1000})
	f.must(err)
	return documents
}

func TestAnUnchangedRecrawlSharesTheIndexUntilBothAreDeleted(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		first, second := f.crawl(workshop().routes()), f.crawl(workshop().routes())
		built, reused := f.index(first), f.index(second)
		if !built.Built || built.Pages != 4 || built.Passages != 6 || built.Bytes == 0 || reused.Built {
			f.Errorf("the passes gave %+v and %+v", built, reused)
		}
		f.must(archive.New(f.store).DeleteCrawl(f.Context(), first.Site, first.ID))
		if f.index(second).Built {
			f.Error("the index went with the crawl that it was built for")
		}
		f.must(archive.New(f.store).DeleteCrawl(f.Context(), second.Site, second.ID))
		if left := f.stored(""); len(left) > 0 {
			f.Errorf("%d documents are left", len(left))
		}
	})
}

func TestOldIndexesDoNotPileUp(t *testing.T) {
	f := newFixture(t, memory.New())
	var crawls []*archive.Crawl
	for i := range 5 {
		crawls = append(crawls, f.crawl(listed{"/news": fmt.Sprint("issue", i)}.routes()))
		f.index(crawls[i])
	}
	if manifests, parts := len(f.stored("manifests")), len(f.stored("parts")); manifests != 2 || parts != 4 {
		t.Errorf("the store has %d manifests and %d parts", manifests, parts)
	}
	f.wantHits(crawls[0], inventory.SearchText, "issue0", "/news")
	if f.index(crawls[4]).Built {
		t.Error("searching an old crawl displaced the index of the newest")
	}
}

func TestADamagedIndexIsBuiltAgain(t *testing.T) {
	for _, value := range [][]byte{nil, []byte("\x00junk")} {
		for damaged := range 3 {
			f := newFixture(t, memory.New())
			crawl := f.crawl(workshop().routes())
			f.index(crawl)
			document := f.stored("")[damaged]
			document.Value = value
			f.must(f.store.PutDocuments(t.Context(), []storage.Document{document}))
			f.wantHits(crawl, inventory.SearchText, "rain", "/manual")
			if f.index(crawl).Built || len(f.stored("")) != 3 {
				t.Errorf("with %q in %s, the index was not replaced", value, document.Key)
			}
		}
	}
}

func TestProcessesThatBuildAtOnceStoreOneIndex(t *testing.T) {
	f := newFixture(t, openSQLite(t))
	crawl := f.crawl(workshop().routes())
	var processes sync.WaitGroup
	for range 4 {
		processes.Go(func() {
			if _, err := inventory.New(f.store, inventory.Config{}).Index(t.Context(), crawl); err != nil {
				t.Error(err)
			}
		})
	}
	processes.Wait()
	if f.index(crawl).Built || len(f.stored("")) != 3 {
		t.Errorf("the store has %d documents of indexes", len(f.stored("")))
	}
}

func TestAnIndexThatCannotBeStoredServesFromMemory(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(workshop().routes())
	f.Inventory = inventory.New(unwritable{f.store}, inventory.Config{})
	f.wantHits(crawl, inventory.SearchText, "rain", "/manual")
	if _, err := f.Index(t.Context(), crawl); err == nil {
		t.Error("the pass did not fail")
	}
}

// watched is a store that reports what is read from it.
type watched struct {
	storage.Storage
	onBlobs    func()
	onDocument func(key string)
}

func (w watched) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	if w.onBlobs != nil {
		w.onBlobs()
	}
	return w.Storage.Blobs(ctx, site, hashes)
}

func (w watched) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	if w.onDocument != nil {
		w.onDocument(query.Prefix)
	}
	return w.Storage.Documents(ctx, query)
}

// reopened returns a crawl that has read nothing yet, with a fixture on a store.
func (f *fixture) reopened(crawl *archive.Crawl, store storage.Storage) (*fixture, *archive.Crawl) {
	crawl, err := archive.New(store).Crawl(f.Context(), crawl.Site, crawl.ID)
	f.must(err)
	return newFixture(f.T, store), crawl
}

func glossary(pages, words int) listed {
	site := listed{}
	for page := range pages {
		var text strings.Builder
		for word := range words {
			fmt.Fprintf(&text, "w%dp%d ", word, page)
		}
		site[fmt.Sprint("/p", page)] = text.String()
	}
	return site
}

func TestAColdQueryReadsFewParts(t *testing.T) {
	f, read := newFixture(t, memory.New()), 0
	crawl := f.crawl(glossary(40, 1000).routes())
	f.index(crawl)
	countPart := func(key string) { read += strings.Count(key, "search/parts/") }
	cold, crawl := f.reopened(crawl, watched{Storage: f.store, onDocument: countPart})
	cold.wantHits(crawl, inventory.SearchText, "w500p7", "/p7")
	if parts := len(f.stored("parts")); read != 2 || parts < 6 {
		t.Errorf("it read %d of %d parts", read, parts)
	}
}

func TestBuildsThatAreAlwaysCancelledStillFinish(t *testing.T) {
	const patience = 8 // reads of blobs; a build needs one for each 64 pages
	f := newFixture(t, memory.New())
	var afterRead func()
	slow, crawl := f.reopened(f.crawl(glossary(1200, 2).routes()), watched{Storage: f.store, onBlobs: func() { afterRead() }})
	for attempt := 1; ; attempt++ {
		ctx, cancel := context.WithCancel(t.Context())
		var reads atomic.Int32 // Several workers read at once.
		afterRead = func() {
			if reads.Add(1) == patience {
				cancel()
			}
		}
		indexing, err := slow.Index(ctx, crawl)
		cancel()
		if err == nil && attempt > 1 && indexing.Pages == 1201 {
			break
		}
		if !errors.Is(err, context.Canceled) || attempt == 20 {
			t.Fatalf("attempt %d gave %+v and %v", attempt, indexing, err)
		}
	}
	f.wantHits(crawl, inventory.SearchText, "w0p0 w1p999", "/p0", "/p999")
}

// withoutLayouts is a store whose pages are as format 1 has them.
type withoutLayouts struct{ storage.Storage }

func (w withoutLayouts) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	pages, err := w.Storage.Pages(ctx, site, crawl, span)
	for i := range pages {
		pages[i].Blobs.Layout = ""
	}
	return pages, err
}

func TestTextThatIsReadAgainFromHTMLIsNotSaidToBeCut(t *testing.T) {
	f := newFixture(t, withoutLayouts{memory.New()})
	crawl := f.crawlWith(sitewalk.Options{MaxTextBytes: 1024}, listed{"/long": strings.Repeat("felt ", 300) + "zeppelin"}.routes())
	for _, hasHTML := range []bool{true, false} {
		said, err := f.Unsearched(t.Context(), crawl, inventory.Query{Text: "zeppelin"})
		f.must(err)
		if hits := f.search(crawl, inventory.SearchText, "zeppelin"); (len(hits) > 0) != hasHTML || (said == "") != hasHTML {
			t.Errorf("with HTML %t, the search finds %q and says %q", hasHTML, hitPaths(hits), said)
		}
		f.must(archive.New(f.store).DropHTML(t.Context(), crawl.Site, crawl.ID))
		f, crawl = f.reopened(crawl, f.store)
	}
}

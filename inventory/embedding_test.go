package inventory_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// catalogue is a site of n pages that share a footer.
func catalogue(n int, footer string) listed {
	site := listed{}
	for i := range n {
		site[fmt.Sprint("/p", i)] = fmt.Sprintf("<title>Item%d</title><p>Made of stuff%d and part%d.<p>%s", i, i%7, i%11, footer)
	}
	return site
}

// using returns a new inventory of the fixture's store, as another process would have.
func (f *fixture) using(embedder embed.Embedder) *fixture {
	return &fixture{T: f.T, store: f.store, Inventory: inventory.New(f.store, inventory.Config{Embedder: embedder})}
}

func (f *fixture) wantEmbedded(crawl *archive.Crawl, want int) inventory.Embedding {
	f.Helper()
	got, err := f.Embed(f.Context(), crawl)
	f.must(err)
	if got.Embedded != want {
		f.Errorf("crawl %d: got %+v, want %d embedded", crawl.ID, got, want)
	}
	return got
}

func TestAProviderIsSentOnlyWhatChanged(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		api := &embedtest.Server{}
		client := api.Client(f.T, embed.Config{})
		first := f.crawl(catalogue(20, "Monday").routes())
		if got := f.using(client).wantEmbedded(first, 20); got.Pages != 20 || got.Dimensions != 1536 || got.Model != client.Model() {
			f.Errorf("the first pass gave %+v", got)
		}
		site := catalogue(20, "Tuesday")
		site["/p3"], site["/moved"], site["/copy"] = "<title>Item3</title>Now in leather.", site["/p4"], site["/p5"]
		delete(site, "/p4")
		second := f.crawl(site.routes())
		f.using(client).wantEmbedded(second, 1)
		f.must(archive.New(f.store).DeleteCrawl(f.Context(), first.Site, first.ID))
		f.using(client).wantHits(second, inventory.SearchSemantic, "leather", "/p3")
		if sent := api.Inputs()[20:]; len(sent) != 2 || !strings.Contains(sent[0], "Now in leather.") || sent[1] != "leather" {
			f.Errorf("after the first crawl it was sent %q", sent)
		}
		f.using(api.Client(f.T, embed.Config{Dimensions: 256})).wantEmbedded(second, 20)
		f.using(client).wantEmbedded(second, 0)
	})
}

func TestWhatSomePagesShareIsEmbedded(t *testing.T) {
	f, site := newFixture(t, memory.New()), catalogue(100, "Our shop is in Leeds.")
	for i := range 12 {
		site[fmt.Sprint("/p", i)] += "<p>Contains peanuts."
	}
	site["/p9"] = `<html lang="fr">` + site["/p9"] // The last to have it is alone in its language.
	api := &embedtest.Server{Dimensions: 8}
	f.using(api.Client(t, embed.Config{})).wantEmbedded(f.crawl(site.routes()), 100)
	if sent := strings.Join(api.Inputs(), " "); strings.Count(sent, "peanuts") != 12 || strings.Contains(sent, "Leeds") {
		t.Errorf("it was sent %q", sent)
	}
}

func TestAnOutageKeepsWhatWasEmbedded(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		api, crawl := &embedtest.Server{Dimensions: 64}, f.crawl(catalogue(100, "").routes())
		f = f.using(api.Client(f.T, embed.Config{}))
		api.FailNext(embedtest.Failure{}, embedtest.NoQuota)
		if _, err := f.Embed(f.Context(), crawl); err == nil || !strings.Contains(err.Error(), "quota") {
			f.Errorf("the pass gave %v", err)
		}
		f.wantHits(crawl, inventory.SearchText, "item7", "/p7")
		f.wantEmbedded(crawl, 100-64)
	})
}

func TestQueriesAtOnceEmbedACrawlOnce(t *testing.T) {
	f, api := newFixture(t, memory.New()), &embedtest.Server{}
	crawl := f.crawl(catalogue(10, "").routes())
	f = f.using(api.Client(t, embed.Config{}))
	var queries sync.WaitGroup
	for range 8 {
		queries.Go(func() {
			if hits, err := f.Search(t.Context(), crawl, inventory.Query{Text: "item7", Mode: inventory.SearchHybrid}); len(hits) == 0 {
				t.Errorf("no hits, and the error %v", err)
			}
		})
	}
	queries.Wait()
	if len(api.Inputs()) != 10+8 {
		t.Errorf("it was sent %d texts, want 10 pages and 8 queries", len(api.Inputs()))
	}
}

func TestTheBuiltInModelIsFittedAgainOnlyWhenItMustBe(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		site := catalogue(30, "")
		recrawl := func(embedded int) string { return f.using(nil).wantEmbedded(f.crawl(site.routes()), embedded).Model }
		first := recrawl(30)
		unchanged := recrawl(0)
		site["/p1"] = "<title>Item1</title>Made of stuff3."
		edited := recrawl(1)
		site["/p1"] = "<title>Item1</title>Made of stuff0 stuff1 stuff2 stuff3 stuff4 stuff5 part0 part1 part2 and wicker."
		crawl := f.crawl(site.routes())
		f.wantEmbedded(crawl, 1)
		f.wantHits(crawl, inventory.SearchSemantic, "wicker", "/p1")
		if unchanged != first || edited != first {
			f.Errorf("the models are %s, %s and %s", first, unchanged, edited)
		}
		site["/p2"] = "<title>Zeppelins</title>Made of stuff3."
		recrawl(30)
		for i := range 3 {
			site[fmt.Sprint("/p1", i)] = fmt.Sprintf("<title>Item1%d</title>Made of part2.", i)
			recrawl(1)
		}
		site["/p20"] = "<title>Item20</title>Made of part2."
		recrawl(30)
	})
}

func TestDeletingCrawlsLeavesNoVectorOrModel(t *testing.T) {
	f := newFixture(t, memory.New())
	crawls := []*archive.Crawl{f.crawl(catalogue(5, "").routes()), f.crawl(catalogue(5, "").routes())}
	f.wantEmbedded(crawls[0], 5)
	f.wantEmbedded(crawls[1], 0)
	for i, want := range []int{5 + 1, 0} {
		f.must(archive.New(f.store).DeleteCrawl(t.Context(), crawls[i].Site, crawls[i].ID))
		left, err := f.store.Documents(t.Context(), storage.DocumentQuery{Prefix: "sitewalk/shared/", Limit: 100})
		if err != nil || len(left) != want {
			t.Errorf("after deleting crawl %d there are %d shared values, want %d; %v", i+1, len(left), want, err)
		}
	}
}

// unwritable is a store that refuses documents.
type unwritable struct{ storage.Storage }

func (unwritable) PutDocuments(context.Context, []storage.Document) error {
	return errors.New("it is read-only")
}

func TestAQueryIsAnsweredThoughItsVectorsCannotBeStored(t *testing.T) {
	f, log := newFixture(t, memory.New()), &bytes.Buffer{}
	crawl := f.crawl(bookshelf().routes())
	f.Inventory = inventory.New(unwritable{f.store}, inventory.Config{Logger: slog.New(slog.NewTextHandler(log, nil))})
	f.wantHits(crawl, inventory.SearchSemantic, "oranges", "/c")
	if _, err := f.Embed(t.Context(), crawl); err == nil || strings.Count(log.String(), "the embeddings could not be stored") != 1 {
		t.Errorf("the pass gave %v, and the log has %q", err, log)
	}
}

// fixedEmbedder gives the same answer to everything.
type fixedEmbedder struct {
	documents [][]float32
	query     []float32
}

func (fixedEmbedder) Model() string { return "fixed" }

func (e fixedEmbedder) EmbedDocuments(context.Context, []string) ([][]float32, error) {
	return e.documents, nil
}

func (e fixedEmbedder) EmbedQuery(context.Context, string) ([]float32, error) { return e.query, nil }

func TestBadVectorsAreRefusedAndNotKept(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(listed{"/a": "bell", "/b": "lamp"}.routes())
	for _, c := range []struct {
		embedder fixedEmbedder
		want     string
	}{
		{fixedEmbedder{documents: [][]float32{{1}}}, "1 vectors for 2 texts"},
		{fixedEmbedder{documents: [][]float32{{}, {}}}, "empty vector"},
		{fixedEmbedder{documents: [][]float32{{1}, {1, 2}}}, "both 1 and 2 dimensions"},
		{fixedEmbedder{documents: [][]float32{{1}, {float32(math.NaN())}}}, "not a finite number"},
		{fixedEmbedder{documents: [][]float32{{0, 3}, {2, 0}}, query: []float32{1}}, "both 2 and 1 dimensions"},
	} {
		_, err := f.using(c.embedder).Search(t.Context(), crawl, inventory.Query{Text: "x", Mode: inventory.SearchSemantic})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	hits := f.using(fixedEmbedder{query: []float32{5, 0}}).search(crawl, inventory.SearchSemantic, "x")
	if len(hits) != 1 || hits[0].URL != origin+"/b" || hits[0].Score != 1 {
		t.Errorf("the hits are %+v", hits)
	}
}

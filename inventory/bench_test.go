package inventory_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const benchPages = 10_000

// madeUp returns the nth word of a language without meaning.
func madeUp(n uint64) (word string) {
	for n += 100; n > 0; n /= 60 {
		word += string("bdfgklmnprtv"[n%12]) + string("aeiou"[n/12%5])
	}
	return word
}

// generatedSite serves page N at /N: 800 words with the frequencies of natural text, a third of them on one of
// fifty subjects, and 30 links. No two such sites share a page's text.
type generatedSite uint64

func (e generatedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var n uint64
	if _, err := fmt.Sscanf(r.URL.Path, "/%d", &n); err != nil && r.URL.Path != "/" {
		http.NotFound(w, r)
		return
	}
	random := rand.New(rand.NewPCG(n, uint64(e)))
	general, special := rand.NewZipf(random, 1.1, 2, 50_000), rand.NewZipf(random, 1.1, 2, 400)
	onSubject := func() string { return madeUp(1000 + n%50*400 + special.Uint64()) }
	var page strings.Builder
	fmt.Fprintf(&page, "<!doctype html><title>%s %s %s</title><main>", onSubject(), onSubject(), onSubject())
	for i := range 800 {
		if i%50 == 0 {
			page.WriteString(".<p>")
		}
		if i%3 == 0 {
			page.WriteString(" " + onSubject())
		} else {
			page.WriteString(" " + madeUp(general.Uint64()))
		}
	}
	for i := range uint64(30) {
		fmt.Fprintf(&page, `<p><a href="/%d">%s</a>`, (30*n+i)%(benchPages-1)+1, onSubject())
	}
	fmt.Fprint(w, page.String())
}

func crawlGenerated(b *testing.B, store storage.Storage, site generatedSite) *archive.Crawl {
	crawler, err := sitewalk.New(store, sitewalk.Options{})
	if err != nil {
		b.Fatal(err)
	}
	crawl, err := crawler.With(sitewalk.Wiring{Transport: pipes.Serve(b, site)}).Crawl(b.Context(), origin)
	if err != nil || crawl.Counts.OK != benchPages {
		b.Fatalf("the crawl gave %v and %+v", err, crawl)
	}
	return crawl
}

// BenchmarkInventory runs each question on a crawl of 10,000 pages: "first" on a new inventory, as the command
// does, and "again" on one that is kept, as a service or an MCP server does.
func BenchmarkInventory(b *testing.B) {
	for _, kind := range []struct {
		name string
		open func(*testing.B) storage.Storage
	}{
		{"sqlite", func(b *testing.B) storage.Storage { return openSQLite(b) }},
		{"memory", func(*testing.B) storage.Storage { return memory.New() }},
	} {
		b.Run(kind.name, func(b *testing.B) {
			b.Run("embedding pass", func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					store := kind.open(b)
					crawl := crawlGenerated(b, store, 1)
					b.StartTimer()
					if done, err := inventory.New(store, inventory.Config{}).Embed(b.Context(), crawl); done.Embedded != benchPages {
						b.Fatalf("the pass gave %+v and %v", done, err)
					}
				}
			})
			benchmarkQuestions(b, kind.open(b))
		})
	}
}

func benchmarkQuestions(b *testing.B, store storage.Storage) {
	crawlGenerated(b, store, 1) // An index has the earlier crawls' pages too.
	ctx, crawl, kept := b.Context(), crawlGenerated(b, store, 2), inventory.New(store, inventory.Config{})
	search := func(mode inventory.SearchMode, text string) func(*inventory.Inventory) error {
		return func(inv *inventory.Inventory) error {
			hits, err := inv.Search(ctx, crawl, inventory.Query{Text: text, Mode: mode})
			if err == nil && len(hits) != 10 {
				err = fmt.Errorf("%d hits", len(hits))
			}
			return err
		}
	}
	usual := madeUp(40) + " " + madeUp(1403) + " " + madeUp(1420)
	everywhere := madeUp(0) + " " + madeUp(1) + " " + madeUp(2)
	for _, question := range []struct {
		name string
		ask  func(*inventory.Inventory) error
	}{
		{"text", search(inventory.SearchText, usual)},
		{"text on every page", search(inventory.SearchText, everywhere)},
		{"phrase", search(inventory.SearchText, `"`+madeUp(0)+" "+madeUp(1)+`"`)},
		{"semantic", search(inventory.SearchSemantic, usual)},
		{"hybrid", search(inventory.SearchHybrid, usual)},
		{"hybrid on every page", search(inventory.SearchHybrid, everywhere)},
		{"similar", func(inv *inventory.Inventory) error {
			return errorOf(inv.Similar(ctx, crawl, "/7", inventory.SimilarOptions{}))
		}},
		{"inbound links", func(inv *inventory.Inventory) error {
			return errorOf(inv.InboundLinks(ctx, crawl, "/7", inventory.LinkOptions{}))
		}},
		{"facts", func(inv *inventory.Inventory) error { return errorOf(inv.Facts(ctx, crawl, inventory.FactOptions{})) }},
		{"anchors", func(inv *inventory.Inventory) error {
			return errorOf(inv.Anchors(ctx, crawl, inventory.AnchorOptions{}))
		}},
		{"topics", func(inv *inventory.Inventory) error { return errorOf(inv.Topics(ctx, crawl, inventory.TopicOptions{})) }},
		{"suggestions", func(inv *inventory.Inventory) error {
			return errorOf(inv.SuggestLinks(ctx, crawl, inventory.SuggestOptions{}))
		}},
	} {
		measure := func(name string, inv func() *inventory.Inventory) {
			b.Run(question.name+"/"+name, func(b *testing.B) {
				err := question.ask(kept) // The passes have run before either is timed.
				for b.Loop() {
					err = errors.Join(err, question.ask(inv()))
				}
				if err != nil {
					b.Fatal(err)
				}
			})
		}
		measure("first", func() *inventory.Inventory {
			reopened, err := archive.New(store).Crawl(b.Context(), crawl.Site, crawl.ID)
			if err != nil {
				b.Error(err)
			}
			crawl = reopened // The old value would still have its model.
			return inventory.New(store, inventory.Config{})
		})
		measure("again", func() *inventory.Inventory { return kept })
	}
}

func errorOf[T any](_ T, err error) error { return err }

package inventory_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func Example() {
	ctx, store := context.Background(), memory.New()
	crawl := demotest.Crawl(ctx, store)

	inv := inventory.New(store, inventory.Config{})
	hits, err := inv.Search(ctx, crawl, inventory.Query{Text: "how do I mend a puncture?", Mode: inventory.SearchHybrid})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits[0].Title)

	links, err := inv.SuggestLinks(ctx, crawl, inventory.SuggestOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, link := range links.Suggestions {
		fmt.Printf("%s: link %q on %s\n", link.Need, link.Anchor, link.Source.Title)
	}
	// Output:
	// How to fix a puncture | Millrace Cycles
	// orphan: link "spring service offer" on Repairs and servicing | Millrace Cycles
}

func ExampleInventory_Similar() {
	ctx, store := context.Background(), memory.New()
	inv := inventory.New(store, inventory.Config{})
	hits, err := inv.Similar(ctx, demotest.Crawl(ctx, store), "/guides/fix-a-puncture",
		inventory.SimilarOptions{Window: inventory.Window{Limit: 1}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits[0].Title)
	// Output: Repairs and servicing | Millrace Cycles
}

func ExampleInventory_Facts() {
	ctx, store := context.Background(), memory.New()
	inv := inventory.New(store, inventory.Config{})
	sheet, err := inv.Facts(ctx, demotest.Crawl(ctx, store), inventory.FactOptions{Kinds: []inventory.FactKind{inventory.FactHours}})
	if err != nil {
		log.Fatal(err)
	}
	for _, fact := range sheet.Facts {
		fmt.Printf("%s: %s\n", fact.Kind, fact.Value)
	}
	// Output: hours: Tu-Sa 09:00-17:30
}

func ExampleInventory_Orphans() {
	ctx, store := context.Background(), memory.New()
	inv := inventory.New(store, inventory.Config{})
	report, err := inv.Orphans(ctx, demotest.Crawl(ctx, store), inventory.OrphanOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, orphan := range report.Orphans {
		fmt.Printf("%s, found by %s\n", orphan.Title, orphan.FoundBy)
	}
	// Output: Spring service offer | Millrace Cycles, found by sitemap
}

func ExampleInventory_Topics() {
	ctx, store := context.Background(), memory.New()
	inv := inventory.New(store, inventory.Config{})
	topics, err := inv.Topics(ctx, demotest.Crawl(ctx, store), inventory.TopicOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, topic := range topics.Topics {
		fmt.Printf("%s: %d pages\n", topic.Label, len(topic.Pages))
	}
	// Output:
	// Our bicycles: 5 pages
	// A tandem from 1938: 4 pages
	// Guides: 3 pages
	// Spring service offer: 2 pages
}

func ExampleInventory_Changes() {
	ctx, store := context.Background(), memory.New()
	crawlWith := func(text string) *archive.Crawl {
		return demotest.CrawlHandler(ctx, store, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/" {
				http.NotFound(w, r)
				return
			}
			fmt.Fprintf(w, "<!doctype html><title>Returns</title><p>%s", text)
		}))
	}
	before, after := crawlWith("We take goods back within thirty days."), crawlWith("We take goods back within fourteen days.")

	changes, err := inventory.New(store, inventory.Config{}).Changes(ctx, before, after)
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range changes.Entries {
		fmt.Printf("%s: %s\n", change.Kind, change.Summary)
	}
	// Output: text: / changed text: “…goods back within thirty days.” became “…goods back within fourteen days.”
}

func ExampleInventory_ContentSince() {
	ctx, store := context.Background(), memory.New()
	inv := inventory.New(store, inventory.Config{})
	index := map[string]string{}
	var inStepWith *archive.Crawl // An empty index is in step with no crawl.

	crawl := demotest.Crawl(ctx, store)
	for page, err := range inv.ContentSince(ctx, inStepWith, crawl) {
		switch {
		case err != nil:
			log.Fatal(err)
		case page.Change == inventory.DeltaRemoved:
			delete(index, page.Content.URL)
		default:
			index[page.Content.URL] = page.Content.Markdown
		}
	}
	fmt.Println(len(index), "pages as of crawl", crawl.ID)
	// Output: 20 pages as of crawl 1
}

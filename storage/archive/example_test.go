package archive_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// crawledStore returns a store with three crawls of the demo site, under the key "workshop".
func crawledStore(ctx context.Context) storage.Storage {
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()
	store := memory.New()
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	for range 3 {
		if _, err := crawler.CrawlAs(ctx, "workshop", site.URL); err != nil {
			panic(err)
		}
	}
	return store
}

func ExampleArchive_Latest() {
	ctx := context.Background()
	crawl, err := archive.New(crawledStore(ctx)).Latest(ctx, "workshop")
	if err != nil {
		panic(err)
	}
	page, err := crawl.Page(ctx, "/shop/touring-bike")
	if err != nil {
		panic(err)
	}
	fmt.Printf("crawl %d: %q at depth %d\n", crawl.ID, page.H1, *page.Graph.Depth)
	// Output: crawl 3: "The touring bike" at depth 1
}

func ExampleCrawl_InboundLinks() {
	ctx := context.Background()
	crawl, err := archive.New(crawledStore(ctx)).Latest(ctx, "workshop")
	if err != nil {
		panic(err)
	}
	page, err := crawl.Page(ctx, "/shop/touring-bike")
	if err != nil {
		panic(err)
	}
	for link, err := range crawl.InboundLinks(ctx, page) {
		if err != nil {
			panic(err)
		}
		fmt.Printf("%q in %s\n", link.Anchor, link.Region)
	}
	// Output:
	// "touring bike" in main
	// "touring bike" in main
	// "Touring bike" in main
}

func ExampleArchive_Prune() {
	ctx := context.Background()
	pruned, err := archive.New(crawledStore(ctx)).Prune(ctx, "workshop", archive.Policy{KeepCrawls: 2, KeepHTML: 1})
	if err != nil {
		panic(err)
	}
	fmt.Println("deleted", pruned.Deleted, "and dropped the HTML of", pruned.HTMLDropped)
	// Output: deleted [1] and dropped the HTML of [2]
}

// A command or a chat bot turns what its user typed into a crawl.
func ExampleArchive_Choose() {
	ctx := context.Background()
	crawls := archive.New(crawledStore(ctx))
	site, err := crawls.FindSite(ctx, archive.SiteQuery{Pages: []string{"/shop/"}})
	if err != nil {
		panic(err)
	}
	latest, err := crawls.Choose(ctx, site, archive.CrawlQuery{WithText: true})
	if err != nil {
		panic(err)
	}
	baseline, err := crawls.Choose(ctx, site, archive.CrawlQuery{BaselineOf: latest.Crawl})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s: crawl %d against crawl %d\n", site, latest.Crawl.ID, baseline.Crawl.ID)
	// Output: workshop: crawl 3 against crawl 2
}

func ExampleCrawl_MainContent() {
	ctx := context.Background()
	crawl, err := archive.New(crawledStore(ctx)).LatestWithText(ctx, "workshop")
	if err != nil {
		panic(err)
	}
	page, err := crawl.Page(ctx, "/shop/touring-bike")
	if err != nil {
		panic(err)
	}
	content, err := crawl.MainContent(ctx, page)
	if err != nil {
		panic(err)
	}
	fmt.Println(content.Passages[0].Headings)
	// Output: [The touring bike]
}

func ExampleCrawl_AllMainContent() {
	ctx := context.Background()
	crawl, err := archive.New(crawledStore(ctx)).LatestWithText(ctx, "workshop")
	if err != nil {
		panic(err)
	}
	for content, err := range crawl.AllMainContent(ctx) {
		if err != nil {
			panic(err)
		}
		if strings.Contains(content.Markdown, "# How to fix") {
			fmt.Println(content.Title)
		}
	}
	// Output: How to fix a puncture | Millrace Cycles
}

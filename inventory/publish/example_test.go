package publish_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/inventory/publish"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func Example() {
	ctx, store := context.Background(), memory.New()
	crawl := demotest.Crawl(ctx, store)

	sitemap, err := publish.NewSitemap(ctx, store, crawl, publish.SitemapOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for name := range sitemap.Files() { // The second value is the file's content.
		fmt.Println(name, "lists", len(sitemap.Entries), "pages")
	}

	guide, err := publish.NewLLMsTxt(ctx, store, crawl, publish.LLMsOptions{MaxLinks: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(guide.Markdown())
	// Output:
	// sitemap.xml lists 19 pages
	// # Millrace Cycles
	//
	// > A small workshop that repairs any bicycle and builds a few of its own.
	//
	// ## Pages
	//
	// - [Millrace Cycles](http://localhost/): A small workshop that repairs any bicycle and builds a few of its own.
	//
	// ## Guides
	//
	// - [Guides](http://localhost/guides/): Short guides to looking after a bicycle yourself.
}

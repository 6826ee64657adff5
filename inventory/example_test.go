package inventory_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func Example() {
	ctx, store, site := context.Background(), memory.New(), httptest.NewServer(demo.Handler())
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		log.Fatal(err)
	}
	crawl, err := crawler.Crawl(ctx, site.URL)
	if site.Close(); err != nil {
		log.Fatal(err)
	}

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

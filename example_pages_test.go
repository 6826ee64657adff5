package sitewalk_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleCrawler_Pages() {
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	for page, err := range crawler.Pages(context.Background(), site.URL) {
		if err != nil {
			panic(err)
		}
		heading, _, _ := strings.Cut(page.Markdown(), "\n")
		fmt.Println(heading)
		if page.Page.URL != site.URL+"/" {
			break // The crawl finishes, as incomplete.
		}
	}
	// Output:
	// # Bicycles mended, and a few made
	// # Repairs and servicing
}

// OnPage takes the pages that have changed since the last crawl, and ErrStop ends a crawl early.
func ExampleWiring_onPage() {
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawler = crawler.With(sitewalk.Wiring{OnPage: func(_ context.Context, page *sitewalk.PageContent) error {
		fmt.Println("changed:", page.Changed)
		return sitewalk.ErrStop
	}})
	for range 2 {
		crawl, err := crawler.Crawl(context.Background(), site.URL)
		if err != nil {
			panic(err)
		}
		fmt.Println(crawl.State, crawl.Counts.OK, crawl.Incomplete)
	}
	// Output:
	// changed: true
	// finished 1 [cancelled]
	// changed: false
	// finished 1 [cancelled]
}

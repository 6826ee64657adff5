package memory_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleNew() {
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawl, err := crawler.Crawl(context.Background(), site.URL)
	if err != nil {
		panic(err)
	}
	fmt.Println(crawl.Counts.OK, "pages,", crawl.Counts.Broken, "broken URLs")
	// Output: 23 pages, 3 broken URLs
}

package vitals_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func Example() {
	// A site and a stand-in for Google, both on loopback. With Google, leave BaseURL empty.
	site := httptest.NewServer(testsite.Links("/", "/about"))
	defer site.Close()
	api := httptest.NewServer(&cruxtest.Server{
		Key:     "my-key",
		URLs:    map[string]cruxtest.Record{site.URL + "/": {LCP: 2100}},
		Origins: map[string]cruxtest.Record{site.URL: {LCP: 2900}},
	})
	defer api.Close()

	ctx, store := context.Background(), memory.New()
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		log.Panic(err)
	}
	crawl, err := crawler.Crawl(ctx, site.URL)
	if err != nil {
		log.Panic(err)
	}

	client, err := vitals.New(vitals.Config{Key: "my-key", BaseURL: api.URL})
	if err != nil {
		log.Panic(err)
	}
	survey, err := client.Measure(ctx, store, crawl)
	if err != nil {
		log.Panic(err)
	}
	for _, page := range survey.Pages {
		if page.LCP != nil {
			fmt.Printf("%s: LCP %d ms (%s)\n", strings.TrimPrefix(page.URL, site.URL), *page.LCP, page.Level)
		}
	}
	// Output:
	// /: LCP 2100 ms (page)
	// /about: LCP 2900 ms (origin)
}

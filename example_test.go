package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func Example() {
	ctx := context.Background()
	site := httptest.NewServer(demosite.Handler()) // On loopback, which is why private addresses are allowed.
	defer site.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{MaxPages: 500, AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawl, err := crawler.Crawl(ctx, site.URL)
	if err != nil {
		panic(err)
	}
	for page, err := range crawl.Pages(ctx) {
		if err != nil {
			panic(err)
		}
		if page.Outcome == storage.OutcomeBroken {
			fmt.Println(strings.TrimPrefix(page.URL, site.URL), page.Reason)
		}
	}
	// Output:
	// /delivery-and-returns http_4xx
	// /guides/choosing-tyres http_4xx
	// /hire redirect_loop
}

// A service gives each customer's site a key of its own, and may follow the crawl as it goes.
func ExampleCrawler_CrawlAs() {
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{MaxPages: 3, AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawler = crawler.With(sitewalk.Wiring{Progress: func(progress sitewalk.Progress) {
		if progress.Page != nil && progress.Page.Outcome == storage.OutcomeOK {
			fmt.Println(progress.Site, "has", progress.Counts.OK, "and expects", progress.Remaining, "more")
		}
	}})
	crawl, err := crawler.CrawlAs(context.Background(), "customer-7", site.URL)
	if err != nil {
		panic(err)
	}
	fmt.Println(crawl.State, crawl.Incomplete)
	// Output:
	// customer-7 has 1 and expects 2 more
	// customer-7 has 2 and expects 1 more
	// customer-7 has 3 and expects 0 more
	// finished [max_pages]
}

// Ending a crawl's context only interrupts it. Cancel ends it for good, running or not.
func ExampleCancel() {
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()

	store := memory.New()
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	crawl, err := crawler.With(sitewalk.Wiring{Progress: func(progress sitewalk.Progress) {
		if progress.Page != nil {
			interrupt()
		}
	}}).Crawl(ctx, site.URL)
	fmt.Println(crawl.State, errors.Is(err, context.Canceled))

	crawl, err = sitewalk.Cancel(context.Background(), store, crawl.Site)
	if err != nil {
		panic(err)
	}
	fmt.Println(crawl.State, crawl.Incomplete)
	// Output:
	// interrupted true
	// finished [cancelled]
}

func ExampleNewExtractor() {
	ctx := context.Background()
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()

	mentions := sitewalk.NewExtractor("mentions", func(_ context.Context, page *sitewalk.PageContent) (*int, error) {
		return new(strings.Count(page.Text, "bike")), nil
	})
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawl, err := crawler.With(sitewalk.Wiring{Extractors: []sitewalk.Extractor{mentions}}).Crawl(ctx, site.URL)
	if err != nil {
		panic(err)
	}
	page, err := crawl.Page(ctx, "/shop/")
	if err != nil {
		panic(err)
	}
	for _, extracted := range page.Extracted {
		fmt.Printf("%s: %s\n", extracted.Name, extracted.Value) // The value is JSON.
	}
	// Output: mentions: 3
}

func ExampleExtractor_WithInputs() {
	ctx := context.Background()
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	if _, err := crawler.Crawl(ctx, site.URL); err != nil {
		panic(err)
	}

	// It is added after the first crawl, so for a page that answers 304 it runs over the stored HTML.
	opening := sitewalk.NewExtractor("opening", func(_ context.Context, page *sitewalk.PageContent) (*string, error) {
		for _, block := range page.Blocks() {
			if block.Kind == storage.BlockHeading && block.Region == storage.RegionMain {
				return new(page.Text[block.Text.Start:block.Text.End]), nil
			}
		}
		return nil, nil
	}).WithVersion(1).WithInputs(sitewalk.Inputs{HTML: true, Text: true})
	crawl, err := crawler.With(sitewalk.Wiring{Extractors: []sitewalk.Extractor{opening}}).Crawl(ctx, site.URL)
	if err != nil {
		panic(err)
	}
	page, err := crawl.Page(ctx, "/shop/")
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s, compared with crawl %d\n", page.Extracted[0].Value, crawl.Assessment.Reference)
	// Output: "Our bicycles", compared with crawl 1
}

func ExampleOptions_Resolve() {
	options, err := sitewalk.Options{Profile: sitewalk.ProfileInventory, MaxDepth: sitewalk.NoLimit}.Resolve()
	fmt.Println(options.MaxPages, options.MaxDepth, options.Gap, err)

	_, err = sitewalk.Options{Scope: "world"}.Resolve()
	fmt.Println(err)
	// Output:
	// 1000 -1 200ms <nil>
	// invalid option Scope: "world" is not one of ["domain" "host"]
}

func ExampleSiteKey() {
	fmt.Println(sitewalk.SiteKey("https://www.example.com/shop/"))
	fmt.Println(sitewalk.SiteKey("staging.example.com:8443"))
	// Output:
	// example.com <nil>
	// staging.example.com:8443 <nil>
}

func ExampleNewSitemapReader() {
	file := strings.NewReader(`<urlset><url><loc>https://example.com/about</loc><lastmod>2025-03-03</lastmod></url></urlset>`)
	for entry, err := range sitewalk.NewSitemapReader(file, "https://example.com/sitemap.xml").Entries() {
		if err != nil {
			panic(err)
		}
		fmt.Println(entry.URL, entry.LastModified.Format(time.DateOnly))
	}
	// Output: https://example.com/about 2025-03-03
}

func ExampleLinkGraph() {
	pages := []sitewalk.GraphPage{
		{URL: "home", Links: []sitewalk.GraphLink{{URL: "old"}}},
		{URL: "old", RedirectsTo: "new"},
		{URL: "new"},
	}
	for _, node := range sitewalk.LinkGraph("home", slices.Values(pages)) {
		fmt.Printf("%s: depth %d, score %.0f\n", node.URL, *node.Depth, node.LinkScore)
	}
	// Output:
	// home: depth 0, score 54
	// new: depth 1, score 100
}

func ExampleNearDuplicates() {
	fmt.Println(sitewalk.NearDuplicates([]sitewalk.SignedPage{
		{URL: "/a", Signature: sitewalk.Sign("Free delivery on every order.")},
		{URL: "/b", Signature: sitewalk.Sign("Returns within thirty days.")},
		{URL: "/c", Signature: sitewalk.Sign("FREE delivery on every order!")},
	}))
	// Output: [[/a /c]]
}

func ExampleParseRobots() {
	robots := sitewalk.ParseRobots([]byte("User-agent: *\nDisallow: /*.pdf$\n"))
	verdict := robots.Check("Googlebot", "https://example.com/prices.pdf")
	fmt.Println(verdict.Allowed, verdict.Line.Number, verdict.Line.Text)
	// Output: false 2 Disallow: /*.pdf$
}

func ExampleNormalizeURL() {
	fmt.Println(sitewalk.NormalizeURL("HTTPS://Example.com:443/a/../Shop/?utm_source=mail&size=9#top"))
	// Output: https://example.com/Shop/?size=9 <nil>
}

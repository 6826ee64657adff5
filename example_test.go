package sitewalk_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func Example() {
	ctx := context.Background()
	site, err := demo.Start(ctx) // A site on loopback, which is why private addresses are allowed.
	if err != nil {
		log.Fatal(err)
	}

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{MaxPages: 500, AllowPrivate: true})
	if err != nil {
		log.Fatal(err)
	}
	crawl, err := crawler.Crawl(ctx, site.URL)
	if err != nil {
		log.Fatal(err)
	}
	for page, err := range crawl.Pages(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		if page.Outcome == storage.OutcomeBroken {
			fmt.Println(strings.TrimPrefix(page.URL, site.URL), page.Reason)
		}
	}
	if err := site.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// delivery-and-returns http_4xx
	// guides/choosing-tyres http_4xx
	// hire redirect_loop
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

package agent_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// A service's login puts the customer's site keys in each request's context, and the scope reads them there.
func ExampleScope() {
	type sitesKey struct{}
	tools := agent.New(memory.New(), agent.Config{
		Scope: func(ctx context.Context) ([]string, error) {
			keys, _ := ctx.Value(sitesKey{}).([]string)
			return keys, nil
		},
		HowToCrawl: "Ask the user to add a site under Settings.",
	})
	http.NewServeMux().Handle("/mcp", tools.Handler())

	ctx := context.WithValue(context.Background(), sitesKey{}, []string{"customer-7/example.com"})
	_, err := tools.SearchSiteContent(ctx, agent.SearchInput{Query: "opening hours"})
	fmt.Println(err)
	// Output: There is no crawl yet. Ask the user to add a site under Settings.
}

// Each tool is also a method.
func Example() {
	ctx, store := context.Background(), memory.New()
	demotest.Crawl(ctx, store)

	result, err := agent.New(store, agent.Config{}).SearchSiteContent(ctx, agent.SearchInput{Query: "puncture"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Site, result.Hits[0].Title)
	// Output: shop.example How to fix a puncture | Millrace Cycles
}

package audit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func Example() {
	ctx, store := context.Background(), memory.New()
	site, err := demo.Start(ctx)
	if err != nil {
		log.Fatal(err)
	}
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		log.Fatal(err)
	}
	crawl, err := crawler.Crawl(ctx, site.URL)
	if _ = site.Close(); err != nil { // The audit needs only the store.
		log.Fatal(err)
	}

	auditor, err := audit.New(store, audit.Options{Disable: []string{"social.*"}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := auditor.Audit(ctx, crawl)
	if err != nil {
		log.Fatal(err)
	}
	for _, cause := range result.Causes {
		if cause.Severity == audit.Error {
			fmt.Printf("%2d  %s\n", cause.URLs, cause.Summary)
		}
	}
	// Output:
	// 18  Links to /delivery-and-returns, which answers HTTP 404 Not Found
	//  2  /hire redirects in a loop
	//  1  Has no title
	//  1  Links to /guides/choosing-tyres, which answers HTTP 404 Not Found
}

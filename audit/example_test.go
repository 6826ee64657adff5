package audit_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func Example() {
	ctx, store := context.Background(), memory.New()
	auditor, err := audit.New(store, audit.Options{Disable: []string{"social.*"}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := auditor.Audit(ctx, demotest.Crawl(ctx, store))
	if err != nil {
		log.Fatal(err)
	}
	for _, cause := range result.Causes {
		if cause.Severity == audit.Error {
			fmt.Printf("%2d  %s\n", cause.URLs, cause.Summary)
		}
	}
	// Output:
	// 20  Links to /delivery-and-returns, which answers HTTP 404 Not Found, in the footer of every page
	//  2  /hire redirects in a loop
	//  1  Has no title
	//  1  Links to /guides/choosing-tyres, which answers HTTP 404 Not Found
	//  1  Has almost no text until JavaScript runs
}

// A rule of your own runs beside the built-in ones.
func ExampleRule() {
	ctx, store := context.Background(), memory.New()
	priced := audit.Rule{
		ID: "repairs.price", Severity: audit.Warning, Title: "Repairs without a price", Local: true,
		Check: func(pass *audit.Pass) {
			pass.EachIndexable(func(page *audit.Page) {
				if strings.Contains(page.URL, "/repairs/") && !strings.Contains(page.Text, "£") {
					pass.Report(audit.Fault{URL: page.URL, Message: "Names no price"})
				}
			})
		},
	}
	auditor, err := audit.New(store, audit.Options{}, priced)
	if err != nil {
		log.Fatal(err)
	}
	result, err := auditor.Audit(ctx, demotest.Crawl(ctx, store))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Rule("repairs.price").Status, result.Rule("repairs.price").Findings)
	// Output: failed 1
}

// A fix is marked by each later crawl. Here nobody has corrected the page.
func ExampleOpenFix() {
	ctx, store := context.Background(), memory.New()
	auditor, err := audit.New(store, audit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := auditor.Audit(ctx, demotest.Crawl(ctx, store))
	if err != nil {
		log.Fatal(err)
	}
	fix, err := audit.OpenFix(ctx, store, result, "title.missing", "Sam is on it")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fix.State)

	later := demotest.Crawl(ctx, store)
	if _, err := auditor.Audit(ctx, later); err != nil {
		log.Fatal(err)
	}
	fixes, err := auditor.CheckFixes(ctx, later)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fixes[0].State)
	// Output:
	// open
	// still_there
}

func ExampleWaive() {
	ctx, store := context.Background(), memory.New()
	auditor, err := audit.New(store, audit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	crawl := demotest.Crawl(ctx, store)
	before, err := auditor.Audit(ctx, crawl)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := audit.Waive(ctx, store, before, "link.broken", "the new site replaces these", time.Now().AddDate(0, 1, 0)); err != nil {
		log.Fatal(err)
	}
	after, err := audit.Load(ctx, store, crawl)
	if err != nil {
		log.Fatal(err)
	}
	were, _ := before.Count(audit.Error)
	are, _ := after.Count(audit.Error)
	fmt.Println(were, "errors, and now", are)
	// Output: 25 errors, and now 3
}

// Rule adds two rules of its own to the audit, switches some built-in ones off and changes a
// threshold. It audits a built-in demo site.
//
//	go run ./examples/rule
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// noPrice judges each page by itself, so it is Local: a recheck can tell when it is fixed.
var noPrice = audit.Rule{
	ID: "shop.no-price", Severity: audit.Error, Title: "Products without a price", Local: true,
	When: "A product's page shows no price.",
	Why:  "Few people ask what it costs; most go elsewhere.",
	Fix:  "Show the price under the heading.",
	Check: func(pass *audit.Pass) {
		pass.EachIndexable(func(page *audit.Page) {
			_, product, _ := strings.Cut(page.URL, "/shop/")
			if product != "" && !strings.Contains(page.Text, "£") {
				pass.Report(audit.Fault{Message: "Shows no price", Evidence: page.H1})
			}
		})
	},
}

// notFeatured judges pages against each other, so it waits until it has seen them all.
var notFeatured = audit.Rule{
	ID: "shop.not-featured", Severity: audit.Warning, Title: "Products that the homepage leaves out",
	When: "The homepage does not link to a product.",
	Why:  "Most sales start there.",
	Fix:  "Add the product to the homepage's list.",
	Check: func(pass *audit.Pass) {
		featured := map[*audit.Record]bool{}
		pass.EachPage(func(page *audit.Page) {
			for _, link := range page.Links {
				if page.URL == pass.Crawl().Home && link.Target != nil {
					featured[link.Target.Final()] = true
				}
			}
		})
		pass.Finally(func() {
			for record := range pass.Records() {
				if _, product, _ := strings.Cut(record.URL, "/shop/"); product != "" && record.Indexable && !featured[record] {
					pass.Report(audit.Fault{URL: record.URL, Message: "Is not linked from the homepage", Evidence: record.H1})
				}
			}
		})
	},
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()

	store := memory.New()
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		return err
	}
	crawl, err := crawler.Crawl(ctx, site.URL)
	if err != nil {
		return err
	}
	options := audit.Options{Disable: []string{"business.*", "schema.required"}, Thresholds: audit.Thresholds{DeepClicks: 5}}
	auditor, err := audit.New(store, options, noPrice, notFeatured)
	if err != nil {
		return err
	}
	result, err := auditor.Audit(ctx, crawl)
	if err != nil {
		return err
	}
	for _, cause := range result.Causes {
		if cause.Severity.AtLeast(audit.Warning) {
			fmt.Fprintf(out, "%-8s %-23s %2d  %s\n", cause.Severity, cause.Rule, cause.URLs, cause.Summary)
		}
	}
	return nil
}

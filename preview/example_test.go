package preview_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/preview"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleOpen() {
	staging := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Shop</title><meta name="robots" content="noindex"><h1>Shop</h1>`)
	}))
	defer staging.Close()
	ctx, store := context.Background(), memory.New()
	crawler, _ := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	crawl, _ := crawler.Crawl(ctx, staging.URL)

	view, err := preview.Open(ctx, store, crawl, preview.Live{URL: "https://example.com/"})
	if err != nil {
		log.Print(err)
		return
	}
	auditor, _ := audit.New(view.Store, audit.Options{})
	result, _ := auditor.AuditAgainst(ctx, view.Crawl, view.Baseline)
	fmt.Println(view.Crawl.Home, result.Preview.SetAside, result.Rule("index.noindex-home").Status)
	// Output: https://example.com/ [noindex sitemap] passed
}

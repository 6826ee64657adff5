package redirects_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleSuggest() {
	withGuideAt := func(path string) http.Handler {
		site := http.NewServeMux()
		site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "<html><a href=%s>Our guide</a>", path) })
		site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<html><title>Fix a puncture</title><p>Take the wheel off, find the hole, and patch the tube.")
		})
		return site
	}
	ctx, store := context.Background(), memory.New()
	demotest.CrawlHandler(ctx, store, withGuideAt("/post-12.html"))
	crawl := demotest.CrawlHandler(ctx, store, withGuideAt("/guides/punctures"))

	plan, err := redirects.Suggest(ctx, store, crawl, redirects.SuggestOptions{})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := redirects.Write(os.Stdout, plan.Suggestions, redirects.WriteOptions{Format: redirects.FormatNginx}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// # Include this file in the server block of the old URLs' host.
	// location = /post-12.html { return 301 "/guides/punctures$is_args$args"; }
}

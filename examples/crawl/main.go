// Crawl is the reference crawl: it crawls a site into memory and prints its pages.
// Given no URL, it crawls a built-in demo site.
//
//	go run ./examples/crawl [URL]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/signal"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func main() {
	flag.Usage = func() { fmt.Fprintln(os.Stderr, "usage: crawl [URL]") }
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, args []string) error {
	if len(args) == 0 {
		site := httptest.NewServer(demosite.Handler())
		defer site.Close()
		args = []string{site.URL}
	}
	// Whoever runs this program chooses the URL, so it may be on their own network. A
	// service that takes URLs from others must leave AllowPrivate off.
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		return err
	}
	crawl, err := crawler.Crawl(ctx, args[0])
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "DEPTH  SCORE  OUTCOME     URL")
	for page, err := range crawl.Pages(ctx) {
		if err != nil {
			return err
		}
		depth, score := "-", "-"
		if page.Graph.Depth != nil {
			depth = fmt.Sprint(*page.Graph.Depth)
		}
		if page.Outcome == storage.OutcomeOK {
			score = fmt.Sprintf("%.1f", page.Graph.LinkScore)
		}
		fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("%5s  %5s  %-10s  %s  %s", depth, score, page.Outcome, page.URL, page.Reason), " "))
	}
	fmt.Fprintf(out, "\n%d pages, %d broken link targets, %d near-duplicates; complete: %t\n",
		crawl.Counts.OK, crawl.Summary.BrokenTargets, crawl.Summary.DuplicatePages, crawl.Complete)
	return nil
}

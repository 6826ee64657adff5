// Ingest keeps a folder of Markdown in step with a site. Each run crawls the site, and writes or deletes the files of
// only the pages whose main content changed. Given no arguments, it fills a temporary folder from a built-in demo site.
//
//	go run ./examples/ingest [URL FOLDER]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/signal"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

const usage = "usage: ingest [URL FOLDER]"

func main() {
	flag.Usage = func() { fmt.Fprintln(os.Stderr, usage) }
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, args []string) error {
	switch len(args) {
	case 0:
		site := httptest.NewServer(demosite.Handler())
		defer site.Close()
		dir, err := os.MkdirTemp("", "ingest")
		if err != nil {
			return err
		}
		return ingest(ctx, out, site.URL, folder(dir))
	case 2:
		return ingest(ctx, out, args[0], folder(args[1]))
	}
	return errors.New(usage)
}

func ingest(ctx context.Context, out io.Writer, url string, dir folder) error {
	if err := os.MkdirAll(dir.state(""), 0o777); err != nil {
		return err
	}
	store, err := sqlite.Open(ctx, dir.state("crawls.db"))
	if err != nil {
		return err
	}
	defer store.Close()
	// Whoever runs this program chooses the URL, so it may be on their own network. A
	// service that takes URLs from others must leave AllowPrivate off.
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		return err
	}
	crawl, err := crawler.CrawlAs(ctx, nameOf(url), url) // A crawl that was killed is resumed.
	if err != nil {
		return err
	}
	if err := catchUp(ctx, out, store, crawl.Site, dir); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s is in step with crawl %d.\n", dir, crawl.ID)
	if missed := crawl.Assessment.Missed; missed != "" {
		fmt.Fprintf(out, "Pages that it could not see were left as they were: %q\n", missed)
	}
	_, err = archive.New(store).Prune(ctx, crawl.Site, archive.Policy{KeepCrawls: 3})
	return err
}

// catchUp applies each crawl that the folder has not had, in turn. A run that was killed may have applied a part of one,
// so that is applied again and not skipped: the next crawl knows nothing of a page that came and went meanwhile.
func catchUp(ctx context.Context, out io.Writer, store storage.Storage, site string, dir folder) error {
	last, err := dir.lastCrawl(site)
	if err != nil {
		return err
	}
	since, pending, err := crawlsAfter(ctx, store, site, last)
	if err != nil {
		return err
	}
	inv := inventory.New(store, inventory.Config{})
	for _, crawl := range pending {
		for page, err := range inv.ContentSince(ctx, since, crawl) {
			if err == nil {
				err = apply(out, dir, page)
			}
			if err != nil {
				return err
			}
		}
		if err := dir.setLastCrawl(site, crawl.ID); err != nil {
			return err
		}
		since = crawl
	}
	return nil
}

// crawlsAfter returns the crawl with an ID, or nil for 0, and the finished ones after it, oldest first.
func crawlsAfter(ctx context.Context, store storage.Storage, site string, id int64) (*archive.Crawl, []*archive.Crawl, error) {
	var later []*archive.Crawl
	for crawl, err := range archive.New(store).Crawls(ctx, site) {
		if err != nil || crawl.ID == id {
			return crawl, later, err
		}
		if crawl.State == storage.CrawlFinished {
			later = slices.Insert(later, 0, crawl)
		}
	}
	return nil, later, nil
}

// apply keeps only the pages that a search engine would: none that says noindex, or names another as its canonical.
func apply(out io.Writer, dir folder, page inventory.PageDelta) error {
	if page.NotIndexable != "" {
		fmt.Fprintf(out, "%-8s %s (%s)\n", "skipped", page.Content.URL, page.NotIndexable)
		return dir.remove(page.Content.URL)
	}
	fmt.Fprintf(out, "%-8s %s\n", page.Change, page.Content.URL)
	if page.Change == inventory.DeltaRemoved {
		return dir.remove(page.Content.URL)
	}
	return dir.put(page.Content)
}

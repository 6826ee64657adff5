// Adapter is a complete storage adapter, written with nothing but package storage.
// store.go is the adapter and store_test.go checks it. This program crawls the demo
// site into it twice, closing it in between.
//
//	go run ./examples/adapter
//	go test ./examples/adapter
package main

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "adapter")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()
	for range 2 {
		if err := crawl(ctx, filepath.Join(dir, "crawls.log"), site.URL); err != nil {
			return err
		}
	}
	return nil
}

func crawl(ctx context.Context, path, url string) error {
	db, err := openKV(path)
	if err != nil {
		return err
	}
	defer db.log.Close()
	crawler, err := sitewalk.New(store{db}, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		return err
	}
	crawl, err := crawler.Crawl(ctx, url)
	if err != nil {
		return err
	}
	fmt.Printf("crawl %d: %d pages, %d of them reused\n", crawl.ID, crawl.Counts.OK, crawl.Counts.NotModified)
	return nil
}

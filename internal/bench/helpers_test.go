//go:build unix

package main

import (
	"context"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func auditWithSitewalk(ctx context.Context, store storage.Storage, site string) (*archive.Crawl, *audit.Result, error) {
	auditor, err := audit.New(store, audit.Options{})
	if err != nil {
		return nil, nil, err
	}
	crawl, err := crawlWithSitewalk(ctx, store, site)
	if err != nil {
		return nil, nil, err
	}
	result, err := auditor.Audit(ctx, crawl)
	return crawl, result, err
}

func crawlWithSitewalk(ctx context.Context, store storage.Storage, site string) (*archive.Crawl, error) {
	crawler, err := sitewalk.New(store, sitewalk.Options{MaxPages: maxPages, MaxPerHost: inFlight, AllowPrivate: true})
	if err != nil {
		return nil, err
	}
	return crawler.Crawl(ctx, site)
}

package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/gocolly/colly/v2"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

const (
	inFlight = 4
	maxPages = 20_000
)

type crawler struct {
	name  string
	crawl func(ctx context.Context, site string) (pages int, err error)
}

// The first is the baseline.
var crawlers = []crawler{
	{"colly", readWithColly},
	{"sitewalk-sqlite", intoSQLite(countPages)},
	{"sitewalk-sqlite-audit", intoSQLite(countAuditedPages)},
	{"sitewalk-memory", func(ctx context.Context, site string) (int, error) { return countPages(ctx, memory.New(), site) }},
}

// readWithColly reads each page's title, description, headings, text and anchors, and
// stores nothing.
func readWithColly(ctx context.Context, site string) (int, error) {
	collector := colly.NewCollector(colly.Async(), colly.AllowedDomains(urls.Hostname(site)), colly.StdlibContext(ctx), colly.MaxRequests(2*maxPages))
	collector.IgnoreRobotsTxt = false
	if err := collector.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: inFlight}); err != nil {
		return 0, err
	}
	var pages, read atomic.Int64
	collector.OnHTML("html", func(page *colly.HTMLElement) {
		pages.Add(1)
		read.Add(int64(len(page.ChildText("title")) + len(page.ChildAttr(`meta[name="description"]`, "content")) +
			len(page.ChildTexts("h1, h2, h3, h4, h5, h6")) + len(page.ChildText("body"))))
	})
	origin := urls.Origin(site) + "/"
	collector.OnHTML("a[href]", func(link *colly.HTMLElement) {
		read.Add(int64(len(link.Text)))
		// Without their fragments, or colly would fetch a page once for each.
		if url, _, _ := strings.Cut(link.Request.AbsoluteURL(link.Attr("href")), "#"); strings.HasPrefix(url, origin) {
			_ = collector.Visit(url) // Most have been visited, which colly reports as an error.
		}
	})
	err := collector.Visit(site)
	collector.Wait()
	return int(pages.Load()), err
}

func intoSQLite(work func(context.Context, storage.Storage, string) (int, error)) func(context.Context, string) (int, error) {
	return func(ctx context.Context, site string) (pages int, err error) {
		dir, err := os.MkdirTemp("", "sitewalk-bench")
		if err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
		store, err := sqlite.Open(ctx, filepath.Join(dir, "bench.db"))
		if err != nil {
			return 0, err
		}
		pages, err = work(ctx, store, site)
		return pages, errors.Join(err, store.Close())
	}
}

func countPages(ctx context.Context, store storage.Storage, site string) (int, error) {
	crawl, err := crawlWithSitewalk(ctx, store, site)
	if err != nil {
		return 0, err
	}
	return crawl.Counts.OK, nil
}

func countAuditedPages(ctx context.Context, store storage.Storage, site string) (int, error) {
	crawl, _, err := auditWithSitewalk(ctx, store, site)
	if err != nil {
		return 0, err
	}
	return crawl.Counts.OK, nil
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

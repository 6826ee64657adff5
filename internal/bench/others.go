//go:build unix

package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gocolly/colly/v2"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// All the crawlers have these limits.
const (
	inFlight = 4
	maxPages = 20_000
)

// readWithColly reads each page's title, description, headings, text and anchors, and
// stores nothing. If shallow, it follows only the links of the homepage.
func readWithColly(ctx context.Context, site string, shallow bool) (int, error) {
	collector := colly.NewCollector(colly.Async(), colly.AllowedDomains(urls.Hostname(site)),
		colly.StdlibContext(ctx), colly.MaxRequests(2*maxPages))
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
		url, _, _ := strings.Cut(link.Request.AbsoluteURL(link.Attr("href")), "#")
		if strings.HasPrefix(url, origin) && (!shallow || link.Request.URL.Path == "/") {
			_ = collector.Visit(url) // Most have been visited, which colly reports as an error.
		}
	})
	err := collector.Visit(site)
	collector.Wait()
	return int(pages.Load()), err
}

// mirrorJob has wget2 save a site's pages as files. It requests no other host, and no asset.
func (b *bench) mirrorJob(site string) job {
	return job{"wget2 --mirror", func(ctx context.Context) (measured result, err error) {
		folder := filepath.Join(b.folder, "mirror")
		defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
		measured, err = measure(exec.CommandContext(ctx, "wget2", "--mirror", "--follow-tags=a/href", "--no-config", "--no-proxy", "--quiet",
			"--max-threads", strconv.Itoa(inFlight), "--directory-prefix", folder, site), nil)
		const brokenLinks = 8
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != brokenLinks) {
			return measured, err
		}
		err = filepath.Walk(folder, func(path string, file fs.FileInfo, err error) error {
			if err == nil && filepath.Ext(path) == ".html" {
				measured.Pages++
				measured.fileBytes += file.Size()
			}
			return err
		})
		return measured, err
	}}
}

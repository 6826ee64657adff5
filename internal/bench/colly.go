//go:build unix

package main

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/gocolly/colly/v2"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Both crawlers have these limits.
const (
	inFlight = 4
	maxPages = 20_000
)

// readWithColly reads each page's title, description, headings, text and anchors, and
// stores nothing.
func readWithColly(ctx context.Context, site string) (int, error) {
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
		if url, _, _ := strings.Cut(link.Request.AbsoluteURL(link.Attr("href")), "#"); strings.HasPrefix(url, origin) {
			_ = collector.Visit(url) // Most have been visited, which colly reports as an error.
		}
	})
	err := collector.Visit(site)
	collector.Wait()
	return int(pages.Load()), err
}

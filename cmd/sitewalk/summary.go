package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// maxDepthRows is how many rows the chart of click depths has; the last takes the rest.
const maxDepthRows = 8

// shortfalls says in words why a crawl can be incomplete.
var shortfalls = map[storage.Reason]string{
	storage.ReasonMaxPages:          "it reached the page limit (--max-pages)",
	storage.ReasonMaxDepth:          "some pages lie past the depth limit (--max-depth)",
	storage.ReasonMaxURLs:           "it found more URLs than it keeps track of (ten for each page of --max-pages)",
	storage.ReasonMaxHosts:          "the site has too many subdomains (try --scope host)",
	storage.ReasonMaxLinks:          "some pages have too many links to keep",
	storage.ReasonMaxSitemaps:       "there are too many sitemaps to read",
	storage.ReasonMaxQueryVariants:  "a path has too many combinations of parameters (--max-query-variants)",
	storage.ReasonMaxBytes:          "some pages are too large to read",
	storage.ReasonSecretInURL:       "some URLs have a secret in them",
	storage.ReasonCrawlDelay:        "robots.txt asks for too long a Crawl-delay",
	storage.ReasonCancelled:         "it was cancelled",
	storage.ReasonThrottled:         "the server throttled the crawler (try --gap)",
	storage.ReasonChallenge:         "a firewall challenged the crawler",
	storage.ReasonHostGivenUp:       "a host kept refusing and was given up on",
	storage.ReasonRobotsUnreadable:  "a robots.txt could not be read",
	storage.ReasonSitemapUnreadable: "a sitemap could not be read",
	storage.ReasonPrivateAddress:    "a host has a private address (--allow-private)",
	storage.ReasonURLList:           "it read only the listed URLs",
}

// summary describes a finished crawl.
func summary(crawl *archive.Crawl, elapsed time.Duration) string {
	var out strings.Builder
	row := func(label, text string) { fmt.Fprintf(&out, "%-17s%s\n", label, printable(text)) }
	path := func(url string) string {
		if crawl.Home != "" && urls.Origin(url) == urls.Origin(crawl.Home) {
			return urls.RequestURI(url)
		}
		return url
	}
	fmt.Fprintf(&out, "Crawl %d of %s: %s in %.1f s\n", crawl.ID, printable(crawl.Site), count(crawl.Counts.OK, "page"), elapsed.Seconds())
	for _, reason := range crawl.Incomplete {
		fmt.Fprintf(&out, "Incomplete: %s\n", cmp.Or(shortfalls[reason], string(reason)))
	}
	out.WriteString("\n")
	if crawl.Counts.NotModified > 0 {
		row("Unchanged", count(crawl.Counts.NotModified, "page"))
	}
	row("Other URLs", otherURLs(crawl.Counts))
	s := crawl.Summary
	if crawl.Counts.OK == 0 {
		return out.String()
	}
	row("Sitemaps", sitemaps(crawl.Sitemaps))

	found := func(label string, n int, text string) {
		if n == 0 && !crawl.Complete {
			row(label, "none in what was read")
		} else {
			row(label, orNone(n, text))
		}
	}
	found("Broken links", s.BrokenTargets, count(s.BrokenTargets, "target")+", linked from "+count(s.PagesWithBrokenLinks, "page"))
	for _, target := range s.MostLinkedBroken {
		row("", fmt.Sprintf("%s (from %s)", path(target.URL), count(target.Inbound, "page")))
	}
	found("Redirect chains", s.RedirectChains, number(s.RedirectChains))
	switch {
	case s.Orphans != nil:
		row("Orphans", orNone(*s.Orphans, count(*s.Orphans, "page")))
	case crawl.Complete:
		row("Orphans", count(s.Unlinked, "page")+", unless linked from a URL that was disallowed or left out")
	default:
		row("Orphans", "unknown, as the crawl is incomplete")
	}
	found("Near-duplicates", s.DuplicateGroups, count(s.DuplicatePages, "page")+" in "+count(s.DuplicateGroups, "group"))

	out.WriteString("\n")
	label := "Click depth"
	for _, line := range depthChart(s) {
		row(label, line)
		label = ""
	}
	label = "Link score"
	for _, page := range s.BestLinked {
		row(label, fmt.Sprintf("%5.1f  %s", page.LinkScore, path(page.URL)))
		label = ""
	}
	return out.String()
}

func otherURLs(counts storage.Counts) string {
	var parts []string
	for _, kind := range []struct {
		n    int
		name string
	}{
		{counts.Redirect, "redirected"}, {counts.Broken, "broken"}, {counts.NotHTML, "not HTML"}, {counts.Disallowed, "disallowed"},
		{counts.Refused, "refused"}, {counts.TooLarge, "too large"}, {counts.Skipped, "skipped"},
	} {
		if kind.n > 0 {
			parts = append(parts, number(kind.n)+" "+kind.name)
		}
	}
	return orNone(len(parts), strings.Join(parts, ", "))
}

func sitemaps(files []storage.SitemapFile) string {
	read, listed, failed := 0, 0, 0
	for _, file := range files {
		if listed += file.URLs; file.Reason == "" {
			read++
		} else if file.NamedBy != "" || file.Size > 0 && file.Reason != storage.ReasonNotSitemap {
			failed++
		}
	}
	switch text := count(listed, "URL") + " in " + count(read+failed, "file"); {
	case len(files) == 0:
		return "not looked for"
	case failed > 0:
		return text + ", of which " + number(failed) + " could not be read"
	case read == 0:
		return "none found"
	default:
		return text
	}
}

func depthChart(s *storage.Summary) []string {
	var labels []string
	var pages []int
	for depth, n := range s.PagesByDepth {
		if last := maxDepthRows - 1; depth > last {
			labels[last], pages[last] = strconv.Itoa(last)+"+", pages[last]+n
		} else {
			labels, pages = append(labels, strconv.Itoa(depth)), append(pages, n)
		}
	}
	if s.Unreachable > 0 {
		labels, pages = append(labels, "none"), append(pages, s.Unreachable)
	}
	lines, most := make([]string, len(pages)), slices.Max(pages)
	for i, n := range pages {
		lines[i] = fmt.Sprintf("%5s  %s %s", labels[i], strings.Repeat("■", (n*barWidth+most-1)/most), number(n))
	}
	return lines
}

func orNone(n int, text string) string {
	if n == 0 {
		return "none"
	}
	return text
}

// number writes a count with commas between its thousands.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

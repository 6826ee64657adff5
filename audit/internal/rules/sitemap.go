package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/sitemaps"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The sitemap protocol's limits.
const (
	maxSitemapURLs  = 50_000
	maxSitemapBytes = 50 << 20
)

func sitemapRules() []Rule {
	return []Rule{{
		ID: "sitemap.missing", Severity: Warning, Title: "No sitemap, or none in robots.txt", Minimal: true,
		When:  "The site has no sitemap or an empty one, or its robots.txt does not name it.",
		Why:   "Engines find new and changed pages later, and unlinked ones never.",
		Fix:   "Publish a sitemap, and name it in a Sitemap line of robots.txt.",
		Check: checkSitemapMissing,
	}, {
		ID: "sitemap.unreadable", Severity: Error, Title: "Sitemaps that cannot be read", Minimal: true,
		When:  "A sitemap cannot be fetched, is no sitemap or is malformed XML. A lesser fault, such as a bad date, warns.",
		Why:   "Engines lose some or all of its URLs.",
		Fix:   "Mend the file, or the line that names it.",
		Check: perSitemap(checkSitemapReadable),
	}, {
		ID: "sitemap.too-big", Severity: Error, Title: "Sitemaps over the limit", Minimal: true,
		When:  "A sitemap has over 50,000 entries or 50 MB.",
		Why:   "Engines may reject the whole file.",
		Fix:   "Split it, and list the parts in a sitemap index.",
		Check: perSitemap(checkSitemapSize),
	}, {
		ID: "sitemap.bad-url", Severity: Warning, Title: "Sitemap entries that cannot be indexed", Minimal: true,
		When:  "A sitemap lists a URL that fails, redirects, is noindex, is disallowed or has another canonical.",
		Why:   "It sends crawlers to the wrong place, and they come to trust it less.",
		Fix:   "List only the final, canonical URLs of indexable pages.",
		Check: checkListedURLs, FixedAtSource: func(p *Pass, r *Record, _ string) bool {
			return !r.Graph.InSitemap && sitemaps.AllRead(p.Crawl())
		},
	}, {
		ID: "sitemap.page-absent", Severity: Notice, Title: "Pages missing from the sitemap", Minimal: true,
		When:  "An indexable page is in none of the sitemaps that its host has, and is not a later page of a list.",
		Why:   "Engines learn of changes to it later.",
		Fix:   "Add it, or mark it noindex if it is not worth finding.",
		Check: checkUnlistedPages,
	}, {
		ID: "sitemap.out-of-scope", Severity: Warning, Title: "Sitemap entries for another host", Minimal: true,
		When:  "A sitemap lists URLs with another scheme, host or port than its own or that of the robots.txt that names it.",
		Why:   "Engines ignore those entries. It is often a staging address that went live.",
		Fix:   "Correct the site's address where the sitemap is generated.",
		Check: perSitemap(checkSitemapScope),
	}}
}

func perSitemap(check func(*Pass, *storage.SitemapFile)) func(*Pass) {
	return func(p *Pass) {
		if needsSitemaps(p) {
			for i := range p.Crawl().Sitemaps {
				check(p, &p.Crawl().Sitemaps[i])
			}
		}
	}
}

func checkSitemapMissing(p *Pass) {
	if !needsSitemaps(p) {
		return
	}
	robots := robotsFor(p, p.Home)
	i := slices.IndexFunc(p.Crawl().Sitemaps, func(file storage.SitemapFile) bool { return file.Origin == urls.Origin(p.Home) })
	if i < 0 {
		return
	}
	listsPages := slices.ContainsFunc(p.Crawl().Sitemaps, func(file storage.SitemapFile) bool { return file.URLs > 0 })
	switch file := &p.Crawl().Sitemaps[i]; {
	case !sitemaps.IsAbsent(file) && sitemaps.AllRead(p.Crawl()) && !listsPages:
		p.Report(Fault{URL: robots.URL, Message: "The sitemap lists no page", Evidence: short(p, file.URL)})
	case len(robots.Sitemaps) > 0:
	case isUnreachable(robots.RobotsFile):
		p.Unknown("robots.txt could not be read")
	case sitemaps.IsAbsent(file):
		p.Report(Fault{URL: robots.URL, Message: "No sitemap was found", Evidence: "robots.txt names none; /sitemap.xml: " + file.Detail})
	case file.Reason == "":
		p.Report(Fault{URL: robots.URL, Message: "/sitemap.xml is not named in robots.txt"})
	}
}

func checkSitemapReadable(p *Pass, file *storage.SitemapFile) {
	name, namedBy := short(p, file.URL), ""
	if file.NamedBy != "" {
		namedBy = "named by " + short(p, file.NamedBy)
	}
	switch outcome := (&fetch.Failure{Reason: file.Reason}).Outcome(); {
	case file.Reason == "" || sitemaps.IsAbsent(file) || file.Reason == storage.ReasonMaxBytes:
	case outcome == storage.OutcomeBroken || file.Reason == storage.ReasonRobots:
		p.Report(Fault{URL: file.URL, Message: name + " could not be read: " + file.Detail, Evidence: namedBy, Cause: file.URL})
	default:
		p.Unknown("the crawl was refused a sitemap, or it lies outside the site", file.URL)
	}
	for _, warning := range file.Warnings {
		p.Report(Fault{
			URL: file.URL, Message: "In " + name + ", " + warning, Evidence: namedBy, Subject: warning, Cause: file.URL,
			Severity: errorIf(strings.HasPrefix(warning, "malformed XML")),
		})
	}
}

func checkSitemapSize(p *Pass, file *storage.SitemapFile) {
	switch abandoned := file.Reason == storage.ReasonMaxBytes; {
	case file.URLs+file.Sitemaps > maxSitemapURLs:
		p.Report(Fault{
			URL: file.URL, Message: short(p, file.URL) + " has more than 50,000 entries",
			Evidence: textutil.Number(file.URLs+file.Sitemaps) + " were read", Cause: file.URL,
		})
	case file.Size > maxSitemapBytes || abandoned && p.Options.MaxSitemapBytes >= maxSitemapBytes:
		p.Report(Fault{URL: file.URL, Message: short(p, file.URL) + " is larger than 50 MB", Cause: file.URL})
	case abandoned:
		p.Unknown("the crawl gave up on a sitemap at a size below the protocol's limit", file.URL)
	}
}

func checkSitemapScope(p *Pass, file *storage.SitemapFile) {
	report := func(url, origin, evidence string) {
		message := "A sitemap of " + file.Origin + " lists URLs on " + origin
		p.Report(Fault{URL: url, Message: message, Evidence: evidence, Subject: origin, Cause: origin})
	}
	for origin, foreign := range engine.Shared(p, readSitemaps).foreign[file] {
		report(file.URL, origin, textutil.Plural(foreign.count, "URL")+", such as "+foreign.first)
	}
	// A robots.txt may name a sitemap on any host, but an index may not.
	if file.Reason == storage.ReasonOutOfScope && file.FinalURL == "" &&
		file.NamedBy != "" && !strings.HasSuffix(file.NamedBy, "/robots.txt") {
		report(file.NamedBy, urls.Origin(file.URL), "the sitemap "+file.URL)
	}
}

func checkListedURLs(p *Pass) {
	if !needsSitemaps(p) {
		return
	}
	eachRecord(p, func(r *Record) {
		file := listingOf(p, r).file
		if file == nil || !mayList(file, r.URL) {
			return
		}
		kind, detail := knownFlaw(p, r)
		if kind == "" {
			return
		}
		fault := Fault{
			URL:      r.URL,
			Message:  "A sitemap lists a URL that " + string(kind),
			Evidence: fmt.Sprintf("%s lists %s, which %s", short(p, file.URL), short(p, r.URL), detail),
		}
		fault.Cause, fault.PartOf = flawCause(p, r, kind)
		p.Report(fault)
	})
}

func checkUnlistedPages(p *Pass) {
	if !needsSitemaps(p) || !needsAllSitemaps(p) {
		return
	}
	// Where a sitemap lists nothing of its own origin, that is the fault.
	lists := map[string]bool{}
	for r := range p.Records() {
		if r.Graph.InSitemap {
			lists[urls.Origin(r.URL)] = true
		}
	}
	withDuplicates(p, func(d *duplicates) {
		listed := map[*Record]bool{}
		for r, first := range d.original {
			listed[first] = listed[first] || r.Graph.InSitemap
		}
		for r := range p.Records() {
			if r.Judged() && !usageOf(p, r).continuesList && !r.Graph.InSitemap && lists[urls.Origin(r.URL)] && !listed[d.original[r]] {
				p.Report(Fault{URL: r.URL, Message: "Is indexable, but in no sitemap", Evidence: linkedFrom(p, r)})
			}
		}
	})
}

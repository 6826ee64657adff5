package rules

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/sitemaps"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// The sitemap protocol's limits.
const (
	maxSitemapURLs  = 50_000
	maxSitemapBytes = 50 << 20
)

func sitemapRules() []Rule {
	return []Rule{{
		ID: "sitemap.missing", Severity: Warning, Title: "No sitemap, or none in robots.txt", Minimal: true,
		NeedsLive: LiveSitemaps | LiveRobots,
		When: "The site has no sitemap or an empty one, or its robots.txt does not name it. " +
			"One in the start page's folder need not be named.",
		Why:   "Engines find new and changed pages later, and unlinked ones never.",
		Fix:   "Publish a sitemap, and name it in a Sitemap line of robots.txt.",
		Check: given(needsSitemaps, checkSitemapMissing),
	}, {
		ID: "sitemap.unreadable", Severity: Error, Title: "Sitemaps that cannot be read", Minimal: true, NeedsLive: LiveSitemaps,
		When: "A sitemap cannot be fetched, is no sitemap or is malformed XML. A lesser fault, such as a bad date, warns.",
		Why:  "Engines lose some or all of its URLs.",
		Fix:  "Mend the file, or the line that names it.",
		Check: perSitemap(func(p *Pass, file *storage.SitemapFile) {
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
		}),
	}, {
		ID: "sitemap.too-big", Severity: Error, Title: "Sitemaps over the limit", Minimal: true, NeedsLive: LiveSitemaps,
		When: "A sitemap has over 50,000 entries or 50 MB.",
		Why:  "Engines may reject the whole file.",
		Fix:  "Split it, and list the parts in a sitemap index.",
		Check: perSitemap(func(p *Pass, file *storage.SitemapFile) {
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
		}),
	}, {
		ID: "sitemap.bad-url", Severity: Warning, Title: "Sitemap entries that cannot be indexed", Minimal: true, NeedsLive: LiveSitemaps,
		When:  "A sitemap lists a URL that fails, redirects, is noindex, is disallowed or has another canonical.",
		Why:   "It sends crawlers to the wrong place, and they come to trust it less.",
		Fix:   "List only the final, canonical URLs of indexable pages.",
		Check: given(needsSitemaps, perRecord(checkListedURLs)), FixedAtSource: func(p *Pass, r *Record, _ string) bool {
			return !r.Graph.InSitemap && sitemaps.AllRead(p.Crawl())
		},
	}, {
		ID: "sitemap.page-absent", Severity: Notice, Title: "Pages missing from the sitemap", Minimal: true, NeedsLive: LiveSitemaps,
		When: "An indexable page is in none of the sitemaps that its host has. Later pages of a list do not count, " +
			"nor do thin archives and kinds of archive that no sitemap has.",
		Why:   "Engines learn of changes to it later.",
		Fix:   "Add it, or mark it noindex if it is not worth finding.",
		Check: given(needsSitemaps, given(needsAllSitemaps, withDuplicates(checkAbsentPages))),
	}, {
		ID: "sitemap.out-of-scope", Severity: Warning, Title: "Sitemap entries for another host or folder", Minimal: true,
		NeedsLive: LiveSitemaps,
		When: "A sitemap lists URLs with another scheme, host or port than its own or that of the robots.txt that names it. " +
			"One in a folder, if nothing names it, may list only that folder.",
		Why: "Engines ignore those entries. It is often a staging address that went live.",
		Fix: "Correct the site's address where the sitemap is generated.",
		Check: perSitemap(func(p *Pass, file *storage.SitemapFile) {
			report := func(url, origin, evidence string) {
				message := "A sitemap of " + file.Origin + " lists URLs on " + origin
				if folder := sitemaps.Folder(file); folder != "" && origin == urls.Origin(folder) {
					message = "A sitemap lists URLs outside its folder, " + short(p, folder) + ", and robots.txt does not name it"
				}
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
		}),
	}, {
		ID: "sitemap.lastmod-uniform", Severity: Notice, Title: "Sitemaps with one date for all", Minimal: true, NeedsLive: LiveSitemaps,
		When:  "{uniform_urls} or more entries of a sitemap have a lastmod, and share at most {uniform_dates} dates.",
		Why:   "It is likely the date of the build, and engines ignore a lastmod that proves inaccurate.",
		Fix:   "Give each entry the date on which its content last changed, or leave lastmod out.",
		Check: perSitemap(checkUniformDates),
	}, {
		ID: "sitemap.lastmod-drift", Severity: Notice, Title: "Sitemap dates that disagree with the page", Minimal: true,
		NeedsLive: LiveSitemaps,
		When:      "A lastmod is over {lastmod_ahead_days} days after, or over {lastmod_behind_days} days before, the page's own dateModified.",
		Why:       "Engines ignore a lastmod that proves inaccurate.",
		Fix:       "Take both dates from the same field.",
		Check: given(needsSitemaps, perIndexable(func(p *Pass, page *Page) {
			listed := listingOf(p, page.Record).lastModified
			if listed.IsZero() {
				return
			}
			own := schemaOf(p, page).Modified()
			if own.IsZero() {
				own = schema.ParseDate(metaTag(page, "article:modified_time"))
			}
			if own.IsZero() && isMinimal(p) {
				p.Unknown("the crawl did not keep the pages' meta tags", page.URL)
			}
			if own.IsZero() {
				return
			}
			if days := int(listed.Sub(own) / day); days > p.Thresholds.LastmodAheadDays || -days > p.Thresholds.LastmodBehindDays {
				p.Report(Fault{
					Message:  "Its lastmod is far from the date that the page gives",
					Evidence: fmt.Sprintf("the sitemap says %s, and the page %s", listed.Format(time.DateOnly), own.Format(time.DateOnly)),
				})
			}
		})),
	}, {
		ID: "sitemap.lastmod-stale", Severity: Notice, Title: "Sitemap dates that missed a change", NeedsLive: LiveSitemaps,
		When:  "A page's main text changed since the crawl before, and its lastmod did not.",
		Why:   "Engines take the page to be unchanged, and come back for it late.",
		Fix:   "Update lastmod whenever the content changes.",
		Check: given(needsSitemaps, given(needsBaseline, checkStaleDates)), Event: true,
	}}
}

func perSitemap(check func(*Pass, *storage.SitemapFile)) func(*Pass) {
	return given(needsSitemaps, func(p *Pass) {
		for i := range p.Crawl().Sitemaps {
			check(p, &p.Crawl().Sitemaps[i])
		}
	})
}

func checkSitemapMissing(p *Pass) {
	robots := robotsFor(p, p.Home)
	i := slices.IndexFunc(p.Crawl().Sitemaps, func(file storage.SitemapFile) bool { return file.Origin == urls.Origin(p.Home) })
	if i < 0 {
		return
	}
	listsPages := slices.ContainsFunc(p.Crawl().Sitemaps, func(file storage.SitemapFile) bool { return file.URLs > 0 })
	// Whoever has a site in a folder seldom has a say in robots.txt.
	isInFolder := func(file storage.SitemapFile) bool { return sitemaps.Folder(&file) != "" && !sitemaps.IsAbsent(&file) }
	switch file := &p.Crawl().Sitemaps[i]; {
	case !sitemaps.IsAbsent(file) && sitemaps.AllRead(p.Crawl()) && !listsPages:
		p.Report(Fault{URL: robots.URL, Message: "The sitemap lists no page", Evidence: short(p, file.URL)})
	case len(robots.Sitemaps) > 0 || slices.ContainsFunc(p.Crawl().Sitemaps, isInFolder):
	case isUnreachable(robots.RobotsFile):
		p.Unknown("robots.txt could not be read")
	case sitemaps.IsAbsent(file):
		p.Report(Fault{URL: robots.URL, Message: "No sitemap was found", Evidence: "robots.txt names none; /sitemap.xml: " + file.Detail})
	case file.Reason == "":
		p.Report(Fault{URL: robots.URL, Message: "/sitemap.xml is not named in robots.txt"})
	}
}

func checkAbsentPages(p *Pass, d *duplicates) {
	origins, templates := map[string]bool{}, map[string]bool{}
	for r := range p.Records() {
		if r.Graph.InSitemap {
			origins[urls.Origin(r.URL)] = true
			templates[r.Graph.Template] = true
		}
	}
	listed := map[*Record]bool{}
	for r, first := range d.original {
		listed[first] = listed[first] || r.Graph.InSitemap
	}
	for r := range p.Records() {
		if !r.Judged() || !pagekind.Competes(r.Page) || r.Graph.InSitemap || listed[d.original[r]] {
			continue
		}
		// Where a sitemap lists nothing of its own origin, that is the fault.
		if origins[urls.Origin(r.URL)] && (!r.Graph.Archive || templates[r.Graph.Template]) && sitemaps.Answerable(p.Crawl(), r.URL) {
			p.Report(Fault{URL: r.URL, Message: "Is indexable, but in no sitemap", Evidence: linkedFrom(p, r)})
		}
	}
}

func checkListedURLs(p *Pass, r *Record) {
	file := listingOf(p, r).file
	if file == nil || !mayList(file, r.URL) {
		return
	}
	unknownIfKeptOut(p, r)
	kind, detail := flawOf(p, r)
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
}

// sitemapFacts is what one reading of all entries shows. The entries themselves can be millions, and
// are not kept: each record has one listing.
type sitemapFacts struct {
	// foreign counts, for each file, the URLs that it may not list, by their origin.
	foreign map[*storage.SitemapFile]map[string]*tally
	// dates counts each file's entries by the day of their lastmod.
	dates    map[*storage.SitemapFile]map[time.Time]int
	listings map[*Record]listing
}

type tally struct {
	count int
	first string
}

// listing is a URL's entry in the first sitemap that has it, or zero.
type listing struct {
	file         *storage.SitemapFile
	lastModified time.Time
}

func listingOf(p *Pass, r *Record) listing { return engine.Shared(p, readSitemaps).listings[r] }

// listedPages yields the pages that a crawl's sitemaps list.
func listedPages(p *Pass, crawl *archive.Crawl) iter.Seq2[*storage.SitemapFile, storage.SitemapEntry] {
	return func(yield func(*storage.SitemapFile, storage.SitemapEntry) bool) {
		for i, file := range crawl.Sitemaps {
			for entry := range p.SitemapEntries(file) {
				if !entry.IsSitemap && !yield(&crawl.Sitemaps[i], entry) {
					return
				}
			}
		}
	}
}

// needsSitemaps reports whether the crawl looked for sitemaps, and makes the rule unknown if not.
func needsSitemaps(p *Pass) bool {
	return require(p, len(p.Crawl().Sitemaps) > 0 && p.Options.Order != sitewalk.OrderLinksOnly, assess.NoSitemaps)
}

func needsAllSitemaps(p *Pass) bool {
	return require(p, sitemaps.AllRead(p.Crawl()), "not every sitemap could be read")
}

func readSitemaps(p *Pass) *sitemapFacts {
	facts := &sitemapFacts{foreign: map[*storage.SitemapFile]map[string]*tally{}, dates: map[*storage.SitemapFile]map[time.Time]int{}}
	facts.listings = map[*Record]listing{}
	for file, entry := range listedPages(p, p.Crawl()) {
		if facts.dates[file] == nil {
			facts.dates[file] = map[time.Time]int{}
			facts.foreign[file] = map[string]*tally{}
		}
		if !entry.LastModified.IsZero() {
			facts.dates[file][entry.LastModified.Truncate(day)]++
		}
		if origin := urls.Origin(entry.URL); !mayList(file, entry.URL) {
			if facts.foreign[file][origin] == nil {
				facts.foreign[file][origin] = &tally{first: entry.URL}
			}
			facts.foreign[file][origin].count++
		}
		if r := p.Record(entry.URL); r != nil && r.Outcome != storage.OutcomeSkipped && facts.listings[r].file == nil {
			facts.listings[r] = listing{file, entry.LastModified}
		}
	}
	return facts
}

const day = 24 * time.Hour

// mayList reports whether a URL is on a sitemap's own origin and in any folder that confines it, or on that whose robots.txt names it.
func mayList(file *storage.SitemapFile, url string) bool {
	if folder := sitemaps.Folder(file); folder != "" {
		return sitemaps.InFolder(url, folder)
	}
	origin := urls.Origin(url)
	return origin == file.Origin || origin == urls.Origin(file.URL) || file.FinalURL != "" && origin == urls.Origin(file.FinalURL)
}

func checkUniformDates(p *Pass, file *storage.SitemapFile) {
	dates, dated := engine.Shared(p, readSitemaps).dates[file], 0
	for _, count := range dates {
		dated += count
	}
	if dated < p.Thresholds.UniformURLs || len(dates) > p.Thresholds.UniformDates {
		return
	}
	var days []string
	for _, date := range slices.SortedFunc(maps.Keys(dates), time.Time.Compare) {
		days = append(days, date.Format(time.DateOnly))
	}
	p.Report(Fault{
		URL:      file.URL,
		Message:  fmt.Sprintf("%s entries of %s share %s", textutil.Number(dated), short(p, file.URL), textutil.Plural(len(days), "date")),
		Evidence: textutil.List(days),
	})
}

func checkStaleDates(p *Pass) {
	// A date without a time cannot show a second change on the same day.
	sameDate := map[*Record]bool{}
	for _, entry := range listedPages(p, p.Baseline) {
		if r := p.Record(entry.URL); r != nil && !entry.LastModified.IsZero() && entry.LastModified.Equal(listingOf(p, r).lastModified) {
			sameDate[r] = entry.LastModified.Add(day).Before(p.Baseline.StartedAt)
		}
	}
	limit := storeio.TextLimitOf(&p.Crawl().Crawl)
	changed := map[*Record]*storage.Page{}
	for before := range p.BaselinePages() {
		if r := p.Record(before.URL); sameDate[r] && (before.Blobs.Text != r.Blobs.Text || !codec.SameSignature(before.Blobs, r.Blobs)) {
			changed[r] = before
		}
	}
	p.EachIndexable(func(page *Page) {
		before, isChanged := changed[page.Record]
		if !isChanged {
			return
		}
		text, details := p.Content(before)
		if pagekind.MainText(text, &details) != pagekind.MainText(page.Text, &page.Details) {
			p.Report(Fault{
				Message:  "Its text changed since the last crawl, but its lastmod did not",
				Evidence: "the sitemap still says " + listingOf(p, page.Record).lastModified.Format(time.DateOnly),
			})
		} else if limit.Cuts(page.Text) {
			p.Unknown(reasonTextCut, page.URL)
		}
	})
}

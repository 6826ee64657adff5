package rules

import (
	"iter"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/sitemaps"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// sitemapFacts is what one reading of all entries shows. The entries themselves can be millions, and
// are not kept: each record has one listing.
type sitemapFacts struct {
	// foreign counts, for each file, the URLs that it may not list, by their origin.
	foreign map[*storage.SitemapFile]map[string]*tally
	// dates counts each file's entries by the day of their lastmod.
	dates    map[*storage.SitemapFile]map[time.Time]int
	listings []listing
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

func listingOf(p *Pass, r *Record) listing { return engine.Shared(p, readSitemaps).listings[r.Index()] }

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
	facts := &sitemapFacts{map[*storage.SitemapFile]map[string]*tally{}, map[*storage.SitemapFile]map[time.Time]int{}, byIndex[listing](p)}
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
		if r := p.Record(entry.URL); r != nil && r.Outcome != storage.OutcomeSkipped && facts.listings[r.Index()].file == nil {
			facts.listings[r.Index()] = listing{file, entry.LastModified}
		}
	}
	return facts
}

const day = 24 * time.Hour

// mayList reports whether a URL is on a sitemap's own origin, or on that whose robots.txt names it.
func mayList(file *storage.SitemapFile, url string) bool {
	origin := urls.Origin(url)
	return origin == file.Origin || origin == urls.Origin(file.URL) || file.FinalURL != "" && origin == urls.Origin(file.FinalURL)
}

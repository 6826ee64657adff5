package audit

import (
	"iter"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// sitemapFacts is what one reading of all entries shows. The entries themselves can be millions, and
// are not kept: each record gets its own.
type sitemapFacts struct {
	// foreign counts, for each file, the URLs that it may not list, by their origin.
	foreign map[*storage.SitemapFile]map[string]*tally
	// dates counts each file's entries by the day of their lastmod.
	dates map[*storage.SitemapFile]map[time.Time]int
}

type tally struct {
	count int
	first string
}

// entries yields the pages that a crawl's sitemaps list. A failure ends the audit.
func (s *site) entries(crawl *archive.Crawl) iter.Seq2[*storage.SitemapFile, storage.SitemapEntry] {
	return func(yield func(*storage.SitemapFile, storage.SitemapEntry) bool) {
		for i := range crawl.Sitemaps {
			entries, err := model.Fetch(s.ctx, s.model, crawl.Sitemaps[i].Entries, codec.ReadSitemap)
			if err != nil {
				s.err = err
				return
			}
			for entry := range entries.All() {
				if !entry.IsSitemap && !yield(&crawl.Sitemaps[i], entry) {
					return
				}
			}
		}
	}
}

const reasonNoSitemaps = assess.NoSitemaps

// needsSitemaps is [site.readSitemaps] for a rule. If the crawl did not look for
// sitemaps, it makes the rule unknown and returns nil.
func (p *Pass) needsSitemaps() *sitemapFacts {
	if len(p.crawl.Sitemaps) == 0 || p.options.Order == sitewalk.OrderLinksOnly {
		p.Unknown(reasonNoSitemaps)
		return nil
	}
	return p.readSitemaps()
}

// hasSitemapHreflang reports whether a crawl's sitemaps have hreflang links.
func hasSitemapHreflang(crawl *archive.Crawl) bool {
	return slices.ContainsFunc(crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.Translated > 0 })
}

// readSitemaps returns the facts, having given each record its listing.
func (s *site) readSitemaps() *sitemapFacts {
	if s.sitemaps != nil {
		return s.sitemaps
	}
	facts := &sitemapFacts{foreign: map[*storage.SitemapFile]map[string]*tally{}, dates: map[*storage.SitemapFile]map[time.Time]int{}}
	for file, entry := range s.entries(s.crawl) {
		if facts.dates[file] == nil {
			facts.dates[file], facts.foreign[file] = map[time.Time]int{}, map[string]*tally{}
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
		record := s.record(entry.URL)
		if record == nil || record.Outcome == storage.OutcomeSkipped {
			continue
		}
		if record.listing == nil {
			record.listing = &listing{file: file, lastModified: entry.LastModified}
		}
		if record.listing.translations == nil { // A site may list a page plainly, and again with its translations.
			record.listing.translations = entry.Translations
		}
	}
	s.sitemaps = facts
	return facts
}

const day = 24 * time.Hour

// mayList reports whether a URL is on a sitemap's own origin, or on that whose robots.txt vouches for it.
func mayList(file *storage.SitemapFile, url string) bool {
	origin := urls.Origin(url)
	return origin == file.Origin || origin == urls.Origin(file.URL) || file.FinalURL != "" && origin == urls.Origin(file.FinalURL)
}

// isAbsent reports whether a sitemap is just the guess at /sitemap.xml, and is not there.
func isAbsent(file *storage.SitemapFile) bool {
	switch file.Reason {
	case storage.ReasonClientError, storage.ReasonNotSitemap, storage.ReasonRobots, storage.ReasonOutOfScope, storage.ReasonAsset:
		return file.NamedBy == ""
	default:
		return false
	}
}

// readAllSitemaps reports whether a crawl knows all that the site's sitemaps list.
func readAllSitemaps(crawl *archive.Crawl) bool {
	for i := range crawl.Sitemaps {
		if file := &crawl.Sitemaps[i]; file.Reason != "" && !isAbsent(file) {
			return false
		}
	}
	for _, reason := range crawl.Incomplete {
		if reason == storage.ReasonMaxSitemaps || reason == storage.ReasonCancelled {
			return false
		}
	}
	return len(crawl.Sitemaps) > 0
}

// missedSitemap reports whether a crawl looked for sitemaps, and could not read them all.
func missedSitemap(crawl *archive.Crawl) bool {
	return len(crawl.Sitemaps) > 0 && !readAllSitemaps(crawl)
}

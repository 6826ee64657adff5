package publish

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"iter"
	"time"

	"github.com/sitewalk-go/sitewalk/inventory/internal/delta"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// SitemapOptions choose what a sitemap lists. Every field is optional.
type SitemapOptions struct {
	// Base is the URL or the path of the folder that will serve the files. The protocol lets them list only the pages under
	// it, so each subdomain needs its own. Default: the root of the homepage's host.
	Base string `json:"base,omitempty"`
	// AllowIncomplete takes a crawl that missed pages, as at a limit or in an outage, with a warning. Default: [ErrIncomplete].
	AllowIncomplete bool `json:"allow_incomplete,omitempty"`
}

// Sitemap is a site's indexable canonical pages.
type Sitemap struct {
	Source
	// Entries are in order of URL. The LastModified of each is when the kept crawls show its main content to have changed
	// or the page to have appeared, and is zero if they show neither.
	Entries []storage.SitemapEntry `json:"entries"`
}

// NewSitemap returns the sitemap of a crawl, dated by the crawls before it.
func NewSitemap(ctx context.Context, store storage.Storage, crawl *archive.Crawl, options SitemapOptions) (*Sitemap, error) {
	s, err := open(ctx, store, crawl, options.Base)
	if err != nil {
		return nil, err
	}
	if missed := s.missed(); missed != "" && !options.AllowIncomplete {
		return nil, fmt.Errorf("%w: %s", ErrIncomplete, missed)
	}
	dates, err := delta.LastChanged(ctx, s.Snapshot, s.pages)
	if err != nil {
		return nil, fmt.Errorf("dating the pages of crawl %d: %w", crawl.ID, err)
	}
	sitemap := &Sitemap{Source: s.source, Entries: make([]storage.SitemapEntry, len(s.pages))}
	for i, page := range s.pages {
		sitemap.Entries[i].URL = location(page.URL)
		if !s.Report.IsStandIn(page.URL) {
			sitemap.Entries[i].LastModified = dates[i].UTC().Truncate(time.Second)
		}
	}
	return sitemap, nil
}

// SitemapName is the name of the file to give to search engines: the only one, or else the index.
const SitemapName = "sitemap.xml"

// The protocol's limits for a file.
const (
	maxEntries   = 50_000
	maxFileBytes = 50 << 20
)

// Files yields the name and the content of each file to serve from Base. If one cannot hold the entries, these are
// sitemap-1.xml and so on, and then their index. The last is always [SitemapName], so that files which are written in
// this order never name one that is missing. Without entries there are none.
func (s *Sitemap) Files() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		var parts []storage.SitemapEntry
		for rest := s.Entries; len(rest) > 0; {
			content, held := writeEntries("urlset", "url", rest)
			if held == len(s.Entries) {
				yield(SitemapName, content)
				return
			}
			name := fmt.Sprintf("sitemap-%d.xml", len(parts)+1)
			if !yield(name, content) {
				return
			}
			parts = append(parts, storage.SitemapEntry{URL: location(s.Base + name)})
			rest = rest[held:]
		}
		if parts != nil {
			index, _ := writeEntries("sitemapindex", "sitemap", parts)
			yield(SitemapName, index)
		}
	}
}

// writeEntries returns a file with as many of some entries as it can hold, and how many that is.
func writeEntries(root, element string, entries []storage.SitemapEntry) (content []byte, held int) {
	var file bytes.Buffer
	fmt.Fprintln(&file, `<?xml version="1.0" encoding="UTF-8"?>`)
	fmt.Fprintf(&file, "<%s xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n", root)
	end := "</" + root + ">\n"
	for _, entry := range entries[:min(len(entries), maxEntries)] {
		fields := "<loc>" + html.EscapeString(entry.URL) + "</loc>"
		if !entry.LastModified.IsZero() {
			fields += "<lastmod>" + entry.LastModified.Format(time.RFC3339) + "</lastmod>"
		}
		line := "  <" + element + ">" + fields + "</" + element + ">\n"
		if held > 0 && file.Len()+len(line)+len(end) > maxFileBytes {
			break
		}
		file.WriteString(line)
		held++
	}
	file.WriteString(end)
	return file.Bytes(), held
}

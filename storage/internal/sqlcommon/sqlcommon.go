// Package sqlcommon is what the SQL adapters agree on: which fields have columns, and how formats are numbered.
package sqlcommon

import (
	"fmt"
	"io/fs"
	"net/http"
	"slices"

	// This decodes pages in half the standard library's time.
	"github.com/segmentio/encoding/json"

	"github.com/sitewalk-go/sitewalk/storage"
)

// PageColumns is what [ScanPage] reads, after the URL and the final URL. The page's row is p, and g that of its graph, if any.
const PageColumns = `p.outcome, p.reason, p.status, p.content_type, p.size, p.content_hash,
	p.title, p.description, p.h1, p.word_count, p.language, p.canonical, p.indexable, p.links_hash, p.rest,
	coalesce(g.in_sitemap, false), g.depth, coalesce(g.inbound, 0), coalesce(g.outbound, 0),
	coalesce(g.link_score, 0), coalesce(g.duplicate_group, 0), g.rest`

// Row is a row of a query's result, from either driver.
type Row interface{ Scan(columns ...any) error }

// ScanPage reads a page from its URL, its final URL and the [PageColumns].
func ScanPage(row Row, page *storage.Page) error {
	return ScanPageWith(row, page, func(rest []byte) ([]byte, error) { return rest, nil })
}

// ScanPageWith is [ScanPage] for a row with more columns, from which and from p.rest whole makes the page's JSON.
func ScanPageWith(row Row, page *storage.Page, whole func(rest []byte) ([]byte, error), more ...any) error {
	var graph storage.Graph
	var rest, graphRest []byte
	err := row.Scan(slices.Concat([]any{
		&page.URL, &page.FinalURL, &page.Outcome, &page.Reason, &page.Status,
		&page.ContentType, &page.Size, &page.ContentHash, &page.Title, &page.Description, &page.H1, &page.WordCount,
		&page.Language, &page.Canonical, &page.Indexable, &page.Blobs.Links, &rest,
		&graph.InSitemap, &graph.Depth, &graph.Inbound, &graph.Outbound,
		&graph.LinkScore, &graph.DuplicateGroup, &graphRest,
	}, more)...)
	if err != nil {
		return err
	}
	pageRest, err := whole(rest)
	if err != nil {
		return err
	}
	page.Header = http.Header{} // The decoder would make room for 64 fields.
	if err := json.Unmarshal(pageRest, page); err != nil {
		return err
	}
	if len(page.Header) == 0 {
		page.Header = nil
	}
	// The decoder gives every list room for ten, which would double what a page holds.
	page.Extracted = slices.Clone(page.Extracted)
	page.Redirects = slices.Clone(page.Redirects)
	page.Robots = slices.Clone(page.Robots)
	page.SchemaTypes = slices.Clone(page.SchemaTypes)
	if graphRest == nil {
		return nil
	}
	page.Graph = &graph
	return json.Unmarshal(graphRest, page.Graph)
}

// ScanQueued reads a queued URL from its URL and its rest.
func ScanQueued(row Row, queued *storage.QueuedURL) error {
	var rest []byte
	if err := row.Scan(&queued.URL, &rest); err != nil {
		return err
	}
	return json.Unmarshal(rest, queued)
}

// ScanCrawl reads a crawl from its site, number, start URL and JSON form. A damaged one is read as a crawl that
// failed, so that it holds up no other and can be deleted.
func ScanCrawl(row Row, crawl *storage.Crawl) error {
	damaged := storage.Crawl{State: storage.CrawlFailed, Error: "its record in the database is damaged"}
	var record []byte
	if err := row.Scan(&damaged.Site, &damaged.ID, &damaged.StartURL, &record); err != nil {
		return err
	}
	if err := json.Unmarshal(record, crawl); err != nil || crawl.ID != damaged.ID {
		*crawl = damaged
	}
	return nil
}

// ScanDocument reads a document from its site, key, crawl, version and value.
func ScanDocument(row Row, d *storage.Document) error {
	return row.Scan(&d.Site, &d.Key, &d.Crawl, &d.Version, &d.Value)
}

// Hashed is a blob's data or a vector's values, with its hash.
type Hashed[V any] struct {
	Hash  storage.Hash
	Value V
}

// ScanHashed reads a hash and its value.
func ScanHashed[V any](row Row, item *Hashed[V]) error { return row.Scan(&item.Hash, &item.Value) }

// ByHash turns the result of a query into a map.
func ByHash[V any](items []Hashed[V], err error) (map[storage.Hash]V, error) {
	found := make(map[storage.Hash]V, len(items))
	for _, item := range items {
		found[item.Hash] = item.Value
	}
	return found, err
}

// ScanString reads a row of one column.
func ScanString(row Row, value *string) error { return row.Scan(value) }

// DocumentStart returns the first position that a query can match. There is none if it starts past its one site.
func DocumentStart(query storage.DocumentQuery) (site, key string, ok bool) {
	switch {
	case query.Site == "":
		return query.FromSite, query.FromKey, true
	case query.FromSite == query.Site:
		return query.Site, max(query.FromKey, query.Prefix), true
	}
	return query.Site, query.Prefix, query.FromSite < query.Site
}

// Migrations returns the scripts in the folder "migrations", in order of name. Format n is the result of the
// first n. A script that has been released is never edited.
func Migrations(files fs.FS) ([]string, error) {
	names, err := fs.Glob(files, "migrations/*.sql")
	if err != nil {
		return nil, err
	}
	scripts := make([]string, len(names))
	for i, name := range names {
		script, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		scripts[i] = string(script)
	}
	return scripts, nil
}

// CheckFormat refuses a format that is newer than the latest known.
func CheckFormat(format, latest int) error {
	if format > latest {
		return fmt.Errorf("it has format %d, from a newer sitewalk; this one reads up to format %d", format, latest)
	}
	return nil
}

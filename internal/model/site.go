// Package model is one crawl in memory. The assessment, the link graph, the audit, the report and the inventory
// all read through it, so that between them they read the crawl from its store once.
//
// Goroutines share a [Site]. Nothing in it may be changed, or handed to a user who might change it.
package model

import (
	"context"
	"hash/maphash"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Site is the records of a crawl, and the way to their blobs.
type Site struct {
	// Rows has every URL, whatever its outcome, and Pages the ok pages. Both are in order of URL.
	Rows  []*Row
	Pages []*Row

	contents storeio.Crawl
	byURL    urlIndex
	headers  [][]*headerField // by PageID
	// unrequested has the records that URLs share if they were not requested.
	unrequested map[unrequestedKey]*storage.Page
	// blobs and earlier are shared with the models that [Site.Earlier] returns, so that those form no chain.
	blobs       *blobCache
	earlier     *pool.Lazy[Site]
	boilerplate pool.Lazy[Boilerplate]
	linkTable   pool.Lazy[LinkTable]
	mentions    [][]Mention
}

// Row is what a crawl knows of one URL.
type Row struct {
	// ID is its index in [Site.Rows], and PageID that in [Site.Pages], or -1.
	ID     int
	PageID int
	URL    string
	// Page has no Header, and always has a Graph. Its other parts may be shared with other rows. URLs that were not requested
	// can be a million, so those with the same reason share one, whose URL and FinalURL are empty.
	*storage.Page
	// Final is where its redirects end: itself if it has none, and nil if that has no row.
	Final *Row
}

type unrequestedKey struct {
	outcome   storage.Outcome
	reason    storage.Reason
	detail    string
	inSitemap bool
	family    string
}

// Load reads the records of a crawl that has no more to fetch.
func Load(ctx context.Context, contents storeio.Crawl) (*Site, error) {
	site, err := load(ctx, contents, newBlobCache(contents), new(pool.Lazy[Site]))
	if err != nil {
		return nil, err
	}
	site.blobs.addRoom(memoryBudget - bytesPerPage*len(site.Pages))
	return site, nil
}

func load(ctx context.Context, contents storeio.Crawl, blobs *blobCache, earlier *pool.Lazy[Site]) (*Site, error) {
	s := &Site{
		contents:    contents,
		unrequested: map[unrequestedKey]*storage.Page{},
		blobs:       blobs,
		earlier:     earlier,
	}
	var packer packer
	for page, err := range storeio.Each(contents.Pages(ctx)) {
		if err != nil {
			return nil, err
		}
		s.add(&page, &packer)
	}
	s.byURL = newURLIndex(s.Rows)
	for _, row := range s.Rows {
		row.Final = row
		if row.Outcome == storage.OutcomeRedirect {
			row.Final = s.Row(row.FinalURL)
		}
		// A site that changed during the crawl can leave a redirect where a chain ended.
		if row.Final != nil && row.Final.Outcome == storage.OutcomeRedirect {
			row.Final = nil
		}
	}
	return s, nil
}

func (s *Site) add(page *storage.Page, packer *packer) {
	row := &Row{ID: len(s.Rows), PageID: -1}
	if page.Graph == nil {
		page.Graph = new(storage.Graph)
	}
	if isUnrequested(page) {
		row.URL, row.Page = strings.Clone(page.URL), s.sharedRecord(page, *page.Graph)
	} else {
		row.Page = packer.pack(page)
		row.URL = row.Page.URL
	}
	s.Rows = append(s.Rows, row)
	if row.OK() {
		row.PageID = len(s.Pages)
		s.Pages = append(s.Pages, row)
		s.headers = append(s.headers, packer.header(page.Header))
	}
}

func isUnrequested(page *storage.Page) bool {
	return page.Outcome == storage.OutcomeSkipped || page.Outcome == storage.OutcomeDisallowed
}

func (s *Site) sharedRecord(page *storage.Page, graph storage.Graph) *storage.Page {
	key := unrequestedKey{page.Outcome, page.Reason, page.Detail, graph.InSitemap, graph.Family}
	if s.unrequested[key] == nil {
		shared := &storage.Graph{InSitemap: graph.InSitemap, Family: graph.Family}
		s.unrequested[key] = &storage.Page{Outcome: page.Outcome, Reason: page.Reason, Detail: page.Detail, Graph: shared}
	}
	return s.unrequested[key]
}

// Row returns the row of a normalised URL, or nil.
func (s *Site) Row(url string) *Row { return findRow(&s.byURL, s.Rows, url, maphash.String) }

// RowOfBytes is [Site.Row] for a URL of which no string has been made.
func (s *Site) RowOfBytes(url []byte) *Row { return findRow(&s.byURL, s.Rows, url, maphash.Bytes) }

// Landing returns the ok page that a normalised URL has or redirects to, or nil. One that [Row.Wanders] has none.
func (s *Site) Landing(url string) *Row {
	if row := s.Row(url); row != nil && row.Final.OK() && !row.Wanders() {
		return row.Final
	}
	return nil
}

// SetGraph gives a row its place in the link graph. It is for the analysis, before the site is shared.
func (s *Site) SetGraph(row *Row, graph storage.Graph) {
	if isUnrequested(row.Page) {
		row.Page = s.sharedRecord(row.Page, graph)
		return
	}
	*row.Graph = graph
}

// Earlier returns the model of another ended crawl of the site. It keeps the last one asked for, as the assessment, the
// audit and the report mostly compare with the same. The two crawls share the blobs that they have in common.
func (s *Site) Earlier(ctx context.Context, id int64) (*Site, error) {
	return s.earlier.Update(ctx, func(last *Site) (*Site, error) {
		if last != nil && last.contents.ID == id {
			return last, nil
		}
		contents := s.contents
		contents.ID = id
		return load(ctx, contents, s.blobs, s.earlier)
	})
}

// OK reports whether there is a row, and it is an ok page.
func (r *Row) OK() bool { return r != nil && r.Outcome == storage.OutcomeOK }

// Utility reports whether there is a row, and it belongs to a [storage.Family].
func (r *Row) Utility() bool { return r != nil && r.Graph.Family != "" }

// Wanders reports whether the row is a utility URL that redirects to content for now, as a wiki's "Random page" does.
// A link to it is no link to the page that the crawl happened to get.
func (r *Row) Wanders() bool {
	return r.Utility() && fetch.RedirectsForNow(r.Page) && r.Final.IsContent()
}

// Header returns a copy of the header with which an ok page answered, or nil.
func (s *Site) Header(page *Row) http.Header {
	fields := s.headers[page.PageID]
	if len(fields) == 0 {
		return nil
	}
	header, values := make(http.Header, len(fields)), make([]string, len(fields))
	first := 0 // of those with one name, which are together
	for i, field := range fields {
		if field.name != fields[first].name {
			first = i
		}
		values[i] = field.value
		header[field.name] = values[first : i+1 : i+1]
	}
	return header
}

package inventory

import (
	"context"
	"fmt"
	"iter"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// snapshot is what is kept in memory of a finished crawl. Goroutines share it, so nothing in it is changed
// or handed to a caller. A page is known by its index in pages.
type snapshot struct {
	crawl    *archive.Crawl
	contents storeio.Crawl
	report   *assess.Report
	// pages are the ok pages in order of URL, less their headers. Each has a Graph.
	pages []storage.Page
	// landing has the page that each URL leads to: its own, or the one that it redirects to.
	landing map[string]int
	// original has for each page the one that stands for all with the same title, H1 and text; mostly itself.
	// copies counts the others of each, and copyCount those of all.
	original  []int
	copies    map[int]int
	copyCount int

	furniture lazy[furniture]
	cut       lazy[string]
	space     lazy[space]
	topics    lazy[TopicMap]
	// textIndex is for a store that has none.
	textIndex lazy[fulltext.Index]

	facts       lazy[factsDocument]
	linkTable   lazy[linkTable]
	lastChanges lazy[keptChanges]
	anchorIndex lazy[anchorIndex]
	linkLeads   lazy[linkLeads]
}

func readSnapshot(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*snapshot, error) {
	s := &snapshot{
		crawl: crawl, contents: storeio.Crawl{Store: store, Site: crawl.Site, ID: crawl.ID},
		pages: make([]storage.Page, 0, crawl.Counts.OK), landing: make(map[string]int, crawl.Counts.OK),
	}
	var err error
	if s.report, err = assessed.Report(ctx, store, crawl); err != nil {
		return nil, err
	}
	redirects := map[string]string{}
	for page, err := range storeio.Each(s.contents.Pages(ctx)) {
		switch {
		case err != nil:
			return nil, err
		case page.Outcome == storage.OutcomeOK && page.Graph != nil:
			page.Header, page.TLS = nil, nil
			s.landing[page.URL], s.pages = len(s.pages), append(s.pages, page)
		case page.Outcome == storage.OutcomeRedirect:
			redirects[page.URL] = page.FinalURL
		}
	}
	for from, to := range redirects {
		if page, ok := s.pageAt(to); ok {
			s.landing[from] = page
		}
	}
	s.findCopies()
	return s, nil
}

// pageAt returns the ok page that is at a URL itself.
func (s *snapshot) pageAt(url string) (int, bool) {
	page, ok := s.landing[url]
	return page, ok && s.pages[page].URL == url
}

// find returns the ok page that a caller means by a URL or a path.
func (s *snapshot) find(ctx context.Context, typed string) (int, error) {
	found, err := locate.Page(ctx, s.contents.Store, s.crawl, typed)
	if err != nil {
		return 0, err
	}
	return s.landing[found.URL], nil // A finished crawl's ok pages all have a Graph.
}

// parts names the blobs of a page that a reader wants.
type parts struct{ text, links, details bool }

// content is a page with the parts that were asked for.
type content struct {
	*storage.Page
	index   int
	text    string
	links   []storage.Link
	details storage.Details
}

// contentBatch is how many pages' blobs are fetched at once.
const contentBatch = 128

// all returns the index of every page.
func (s *snapshot) all() []int {
	pages := make([]int, len(s.pages))
	for i := range pages {
		pages[i] = i
	}
	return pages
}

// read yields the content of some pages, in the order given.
func (s *snapshot) read(ctx context.Context, pages []int, wanted parts) iter.Seq2[*content, error] {
	return storeio.Each(func(yield func([]*content, error) bool) {
		for from := 0; from < len(pages); from += contentBatch {
			if !yield(s.readBatch(ctx, pages[from:min(from+contentBatch, len(pages))], wanted)) {
				return
			}
		}
	})
}

func (s *snapshot) readBatch(ctx context.Context, pages []int, wanted parts) ([]*content, error) {
	var hashes []storage.Hash
	for _, page := range pages {
		named := wanted.of(s.pages[page].Blobs)
		hashes = append(hashes, named.Text, named.Links, named.Details)
	}
	blobs, err := s.contents.Blobs(ctx, hashes...)
	if err != nil {
		return nil, err
	}
	batch := make([]*content, len(pages))
	for i, page := range pages {
		batch[i] = &content{Page: &s.pages[page], index: page}
		if err := batch[i].unpack(blobs, wanted.of(s.pages[page].Blobs)); err != nil {
			return nil, fmt.Errorf("%s in crawl %d: %w", s.pages[page].URL, s.crawl.ID, err)
		}
	}
	return batch, nil
}

func (p parts) of(blobs storage.PageBlobs) (named storage.PageBlobs) {
	if p.text {
		named.Text = blobs.Text
	}
	if p.links {
		named.Links = blobs.Links
	}
	if p.details {
		named.Details = blobs.Details
	}
	return named
}

func (c *content) unpack(blobs storeio.Blobs, named storage.PageBlobs) error {
	text, err := storeio.Read(blobs, named.Text, storeio.Bytes)
	if err != nil {
		return err
	}
	c.text = string(text)
	if c.links, err = storeio.Read(blobs, named.Links, codec.ReadLinks); err != nil {
		return err
	}
	c.details, err = storeio.Read(blobs, named.Details, codec.ReadDetails)
	return err
}

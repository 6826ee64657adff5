package aligned

import (
	"context"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

// view is a store in which some pages of one crawl have other records. It is only read.
type view struct {
	storage.Storage
	crawl int64
	// pages have neither headers nor a graph, and groups has their [storage.Graph.DuplicateGroup].
	pages  map[string]storage.Page
	groups map[string]int
	// blobs are those that the store may lack.
	blobs map[storage.Hash][]byte
}

func newView(store storage.Storage, crawl int64) *view {
	return &view{store, crawl, map[string]storage.Page{}, map[string]int{}, map[storage.Hash][]byte{}}
}

// put replaces a page. It holds only those of its blobs that a stored page does not have too.
func (v *view) put(page storage.Page, blobs []storage.Blob, stored storage.PageBlobs) {
	page.Header, page.Graph = nil, nil
	v.pages[page.URL] = page
	shared := []storage.Hash{stored.Text, stored.Layout, stored.Links, stored.Details, stored.Signature}
	for _, blob := range blobs {
		if !slices.Contains(shared, blob.Hash) {
			v.blobs[blob.Hash] = blob.Data
		}
	}
}

// current returns what stands for a stored page.
func (v *view) current(stored storage.Page) storage.Page {
	page, replaced := v.pages[stored.URL]
	if !replaced {
		return stored
	}
	page.Header, page.Graph = stored.Header, stored.Graph
	return page
}

func (v *view) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	pages, err := v.Storage.Pages(ctx, site, crawl, span)
	if err != nil || crawl != v.crawl {
		return pages, err
	}
	for i, page := range pages {
		if page.Graph != nil {
			page.Graph.DuplicateGroup = v.groups[page.URL]
		}
		pages[i] = v.current(page)
	}
	return pages, nil
}

func (v *view) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	stored, err := v.Storage.Blobs(ctx, site, hashes)
	if err != nil {
		return nil, err
	}
	blobs := make(map[storage.Hash][]byte, len(hashes))
	for _, hash := range hashes {
		if data, found := stored[hash]; found {
			blobs[hash] = data
		} else if data, found := v.blobs[hash]; found {
			blobs[hash] = data
		}
	}
	return blobs, nil
}

// withScratch is a store that has the blobs of another too.
type withScratch struct {
	storage.Storage
	scratch storage.Storage
}

func (s withScratch) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	blobs := make(map[storage.Hash][]byte, len(hashes))
	for _, store := range []storage.Storage{s.scratch, s.Storage} {
		found, err := store.Blobs(ctx, site, hashes)
		if err != nil {
			return nil, err
		}
		maps.Copy(blobs, found)
	}
	return blobs, nil
}

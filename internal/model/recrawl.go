package model

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// LoadAfter is [Load] for a recrawl. It takes over the model of the previous crawl, if that is not nil, with the blobs that
// it has read, and has it ready for [Site.Earlier].
func LoadAfter(ctx context.Context, contents storeio.Crawl, previous *Site) (*Site, error) {
	if previous == nil {
		return Load(ctx, contents)
	}
	site, err := load(ctx, contents, previous.blobs, previous.earlier)
	if err != nil {
		return nil, err
	}
	site.blobs.addRoom(bytesPerPage * (len(previous.Pages) - len(site.Pages)))
	_, err = site.earlier.Update(ctx, func(*Site) (*Site, error) { return previous, nil })
	return site, err
}

// Record returns an ok page's record with its header and without its graph. It shares nothing that can be changed.
func (s *Site) Record(row *Row) *storage.Page {
	page := new(*row.Page)
	page.Header = s.Header(row)
	page.Graph = nil
	page.Redirects = slices.Clone(page.Redirects)
	page.Robots = slices.Clone(page.Robots)
	page.SchemaTypes = slices.Clone(page.SchemaTypes)
	page.Extracted = slices.Clone(page.Extracted)
	for i, result := range page.Extracted {
		page.Extracted[i].Value = slices.Clone(result.Value)
	}
	if page.TLS != nil {
		page.TLS = new(*page.TLS)
	}
	if page.Skeleton != nil {
		page.Skeleton = new(*page.Skeleton)
	}
	return page
}

// LinksBlob fetches the links of an ok page, for a caller that will want those of most others, in any order. While the site
// has room to keep them, it fetches its neighbours' too, as one query for many costs a third as much.
func (s *Site) LinksBlob(ctx context.Context, row *Row) (storeio.Blobs, error) {
	const neighbours = 32
	hashes := []storage.Hash{row.Blobs.Links}
	if s.blobs.hasRoomBeside(row.Blobs.Links) {
		first := row.PageID - row.PageID%neighbours
		for _, page := range s.Pages[first:min(first+neighbours, len(s.Pages))] {
			hashes = append(hashes, page.Blobs.Links)
		}
	}
	return s.blobs.get(ctx, hashes)
}

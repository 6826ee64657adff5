package archive

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Crawl is a crawl's record, as it was when read, and the way to its contents.
//
// An audit, a report or an inventory leaves what it read in the value that it was given, and so does the crawler.
// Hand the same value on to spare the store; let it go to free that memory.
type Crawl struct {
	storage.Crawl
	modelHandle
	contents storeio.Crawl
}

type modelHandle = model.Handle

// Pages yields every page record, whatever its outcome, in order of URL.
func (c *Crawl) Pages(ctx context.Context) iter.Seq2[storage.Page, error] {
	return storeio.Each(c.contents.Pages(ctx))
}

// Page returns the record of a URL, which it normalises first. A path that starts with "/"
// is taken to be on the homepage's origin.
func (c *Crawl) Page(ctx context.Context, url string) (storage.Page, error) {
	if home := cmp.Or(c.Home, c.StartURL); strings.HasPrefix(url, "/") && urls.IsWeb(home) {
		url = urls.Origin(home) + url
	}
	url, err := urls.Normalize(url)
	if err != nil {
		return storage.Page{}, err
	}
	page, err := c.contents.Page(ctx, url)
	if page == nil {
		return storage.Page{}, cmp.Or(err, fmt.Errorf("%s in crawl %d: %w", url, c.ID, storage.ErrNotFound))
	}
	return *page, nil
}

// HTML returns a page's body in the page's Charset, as it was served but for any
// credentials, which are masked. It is not found if the crawl kept none,
// or its HTML has been dropped.
func (c *Crawl) HTML(ctx context.Context, page storage.Page) ([]byte, error) {
	if page.Blobs.HTML == "" || c.HTMLDropped {
		return nil, fmt.Errorf("the HTML of %s: %w", page.URL, storage.ErrNotFound)
	}
	return storeio.Fetch(ctx, c.contents, page.Blobs.HTML, storeio.Bytes)
}

// Text returns as much of a page's visible text as was kept, with a newline between
// blocks.
func (c *Crawl) Text(ctx context.Context, page storage.Page) (string, error) {
	text, err := storeio.Fetch(ctx, c.contents, page.Blobs.Text, storeio.Bytes)
	return string(text), err
}

// Details returns what was kept of a page's markup.
func (c *Crawl) Details(ctx context.Context, page storage.Page) (storage.Details, error) {
	return storeio.Fetch(ctx, c.contents, page.Blobs.Details, codec.ReadDetails)
}

// RobotsText returns the text of one of the crawl's robots.txt files. It is empty if
// there was none.
func (c *Crawl) RobotsText(ctx context.Context, file storage.RobotsFile) ([]byte, error) {
	return storeio.Fetch(ctx, c.contents, file.Body, storeio.Bytes)
}

// SitemapEntries returns what one of the crawl's sitemaps lists.
func (c *Crawl) SitemapEntries(ctx context.Context, file storage.SitemapFile) ([]storage.SitemapEntry, error) {
	entries, err := storeio.Fetch(ctx, c.contents, file.Entries, codec.ReadSitemap)
	return slices.Collect(entries.All()), err
}

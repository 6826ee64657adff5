package archive

import (
	"cmp"
	"context"
	"errors"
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
		return storage.Page{}, cmp.Or(err, fmt.Errorf("%s in crawl %d: %w", url, c.ID, c.explain(storage.ErrNotFound)))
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
	return readBlob(ctx, c, page.Blobs.HTML, storeio.Bytes)
}

func readBlob[T any](ctx context.Context, c *Crawl, hash storage.Hash, decode func([]byte) (T, error)) (T, error) {
	value, err := storeio.Fetch(ctx, c.contents, hash, decode)
	return value, c.explain(err)
}

// explain adds to the error for a missing page that a running crawl may not have stored it yet.
func (c *Crawl) explain(err error) error {
	if c.State != storage.CrawlRunning || !errors.Is(err, storage.ErrNotFound) {
		return err
	}
	return fmt.Errorf("%w; a running crawl stores a page about a second after it reports it, and Wiring.OnPage has it at once", err)
}

// Text returns as much of a page's visible text as was kept, with a newline between
// blocks.
func (c *Crawl) Text(ctx context.Context, page storage.Page) (string, error) {
	text, err := readBlob(ctx, c, page.Blobs.Text, storeio.Bytes)
	return string(text), err
}

// Details returns what was kept of a page's markup.
func (c *Crawl) Details(ctx context.Context, page storage.Page) (storage.Details, error) {
	return readBlob(ctx, c, page.Blobs.Details, codec.ReadDetails)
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

// SourcedLink is a link, with the page that has it.
type SourcedLink struct {
	// Source is the URL of the page that has it, and Position its place among that
	// page's links, from 1.
	Source   string `json:"source"`
	Position int    `json:"position"`
	storage.Link
}

// Links returns a page's links in document order.
func (c *Crawl) Links(ctx context.Context, page storage.Page) ([]storage.Link, error) {
	return readBlob(ctx, c, page.Blobs.Links, codec.ReadLinks)
}

// AllLinks yields every link of every page, in order of source and position.
func (c *Crawl) AllLinks(ctx context.Context) iter.Seq2[SourcedLink, error] {
	return storeio.Each(func(yield func([]SourcedLink, error) bool) {
		for pages, err := range c.contents.Pages(ctx) {
			hashes := make([]storage.Hash, len(pages))
			for i := range pages {
				hashes[i] = pages[i].Blobs.Links
			}
			var blobs storeio.Blobs
			if err == nil {
				blobs, err = c.contents.Blobs(ctx, hashes...)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range pages {
				links, err := storeio.Read(blobs, pages[i].Blobs.Links, codec.ReadLinks)
				if !yield(sourced(pages[i].URL, links), err) {
					return
				}
			}
		}
	})
}

func sourced(source string, links []storage.Link) []SourcedLink {
	result := make([]SourcedLink, len(links))
	for i, link := range links {
		result[i] = SourcedLink{Source: source, Position: i + 1, Link: link}
	}
	return result
}

// InboundLinks yields the links on other pages that lead to a page, directly or
// through redirects, in order of source and position.
func (c *Crawl) InboundLinks(ctx context.Context, page storage.Page) iter.Seq2[SourcedLink, error] {
	return func(yield func(SourcedLink, error) bool) {
		targets, err := c.aliases(ctx, page.URL)
		if err != nil {
			yield(SourcedLink{}, err)
			return
		}
		for link, err := range c.linksOfPagesLinkingTo(ctx, targets) {
			_, wanted := slices.BinarySearch(targets, link.URL)
			if (err != nil || wanted && link.Source != page.URL) && !yield(link, err) {
				return
			}
		}
	}
}

// aliases returns a URL and those that redirect to it, in order.
func (c *Crawl) aliases(ctx context.Context, url string) ([]string, error) {
	if c.State.Ended() && c.Counts.Redirect == 0 {
		return []string{url}, nil
	}
	var aliases []string
	for page, err := range c.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		if page.URL == url || page.Outcome == storage.OutcomeRedirect && page.FinalURL == url {
			aliases = append(aliases, page.URL)
		}
	}
	return aliases, nil
}

// linksOfPagesLinkingTo yields the links of at least the pages that link to any of
// the targets.
func (c *Crawl) linksOfPagesLinkingTo(ctx context.Context, targets []string) iter.Seq2[SourcedLink, error] {
	index, ok := c.contents.Store.(storage.LinkIndex)
	if !ok {
		return c.AllLinks(ctx)
	}
	return storeio.Each(func(yield func([]SourcedLink, error) bool) {
		sources, err := index.LinkSources(ctx, c.Site, c.ID, targets)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, source := range sources {
			var links []storage.Link
			page, err := c.Page(ctx, source)
			if err == nil {
				links, err = c.Links(ctx, page)
			}
			if !yield(sourced(source, links), err) {
				return
			}
		}
	})
}

package archive

import (
	"context"
	"iter"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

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
	return storeio.Fetch(ctx, c.contents, page.Blobs.Links, codec.ReadLinks)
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

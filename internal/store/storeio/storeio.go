// Package storeio turns the paged lists of a [storage.Storage] into iterators and
// single look-ups. No call into the store waits for a loop's body, so the body may
// use the store too.
package storeio

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	listSize   = 256
	crawlsSize = 16
)

// batches yields a list in non-empty parts.
func batches[T any](list func(storage.Range) ([]T, error), key func(*T) string) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		for span := (storage.Range{Limit: listSize}); ; {
			items, err := list(span)
			if err != nil {
				yield(nil, err)
				return
			}
			if len(items) < listSize {
				if len(items) > 0 {
					yield(items, nil)
				}
				return
			}
			span.From = key(&items[listSize-1])
			if len(span.From) < storage.MaxSiteBytes {
				span.From += "\x01" // No key has a NUL, so none lies between.
			} else { // A longer key might break an adapter's limit, so this item starts the next part.
				items = items[:listSize-1]
			}
			if !yield(items, nil) {
				return
			}
		}
	}
}

// Each yields the items of batches one by one.
func Each[T any](batches iter.Seq2[[]T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for items, err := range batches {
			if err != nil {
				var zero T
				yield(zero, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// SitesFrom yields the site keys in order, from one on; "" is the first.
func SitesFrom(ctx context.Context, store storage.Storage, from string) iter.Seq2[string, error] {
	list := func(span storage.Range) ([]string, error) {
		span.From = max(span.From, from)
		return store.Sites(ctx, span)
	}
	return Each(batches(list, func(key *string) string { return *key }))
}

// Crawls yields a site's crawls, newest first.
func Crawls(ctx context.Context, store storage.Storage, site string) iter.Seq2[storage.Crawl, error] {
	return CrawlsFrom(ctx, store, site, math.MaxInt64)
}

// CrawlsFrom is [Crawls] for those whose ID is at most from.
func CrawlsFrom(ctx context.Context, store storage.Storage, site string, from int64) iter.Seq2[storage.Crawl, error] {
	return Each(func(yield func([]storage.Crawl, error) bool) {
		for maxID := from; ; {
			crawls, err := store.Crawls(ctx, site, maxID, crawlsSize)
			if !yield(crawls, err) || len(crawls) < crawlsSize {
				return
			}
			maxID = crawls[len(crawls)-1].ID - 1
		}
	})
}

// Newest returns the newest of a site's crawls that match, or nil.
func Newest(ctx context.Context, store storage.Storage, site string, match func(*storage.Crawl) bool) (*storage.Crawl, error) {
	for crawl, err := range Crawls(ctx, store, site) {
		if err != nil {
			return nil, err
		}
		if match(&crawl) {
			return &crawl, nil
		}
	}
	return nil, nil
}

// Get returns one crawl's record.
func Get(ctx context.Context, store storage.Storage, site string, id int64) (storage.Crawl, error) {
	crawls, err := store.Crawls(ctx, site, id, 1)
	if err != nil {
		return storage.Crawl{}, err
	}
	if len(crawls) == 0 || crawls[0].ID != id {
		return storage.Crawl{}, fmt.Errorf("crawl %d of %s: %w", id, site, storage.ErrNotFound)
	}
	return crawls[0], nil
}

// Options returns the options that a crawl had. T is the root package's, which this one cannot import.
func Options[T any](crawl *storage.Crawl) (options T, err error) {
	if err := json.Unmarshal(crawl.Options, &options); err != nil {
		return options, fmt.Errorf("the options of crawl %d: %w", crawl.ID, err)
	}
	return options, nil
}

// IsMinimal reports whether a crawl had sitewalk.KeepMinimal, and so kept no titles, languages, anchors or outside links.
func IsMinimal(crawl *storage.Crawl) bool {
	options, _ := Options[struct{ Keep string }](crawl) // A record without them has the defaults.
	return options.Keep == "minimal"
}

// CheckContentKept returns an error that matches [storage.ErrNotFound] if a crawl [IsMinimal].
func CheckContentKept(crawl *storage.Crawl) error {
	if !IsMinimal(crawl) {
		return nil
	}
	return fmt.Errorf("crawl %d of %s is a site read, which keeps no content, so its main content is %w",
		crawl.ID, crawl.Site, storage.ErrNotFound)
}

// Crawl reads the contents of one crawl.
type Crawl struct {
	Store storage.Storage
	Site  string
	ID    int64
	// Bases may have the site's dictionaries, which spares fetching them with each blob.
	Bases Blobs
}

// Pages yields the pages in order of URL, a batch at a time. If the crawl is deleted
// meanwhile it ends with an error, so that a part is not taken for the whole.
func (c Crawl) Pages(ctx context.Context) iter.Seq2[[]storage.Page, error] {
	return batches(func(span storage.Range) ([]storage.Page, error) {
		pages, err := c.Store.Pages(ctx, c.Site, c.ID, span)
		if err == nil && len(pages) == 0 {
			_, err = Get(ctx, c.Store, c.Site, c.ID)
		}
		return pages, err
	}, func(page *storage.Page) string { return page.URL })
}

// Queue yields the queue in order of URL, a batch at a time.
func (c Crawl) Queue(ctx context.Context) iter.Seq2[[]storage.QueuedURL, error] {
	return batches(
		func(span storage.Range) ([]storage.QueuedURL, error) { return c.Store.Queue(ctx, c.Site, c.ID, span) },
		func(queued *storage.QueuedURL) string { return queued.URL })
}

// Page returns the page with the URL, or nil.
func (c Crawl) Page(ctx context.Context, url string) (*storage.Page, error) {
	pages, err := c.Store.Pages(ctx, c.Site, c.ID, storage.Range{From: url, Limit: 1})
	if err != nil || len(pages) == 0 || pages[0].URL != url {
		return nil, err
	}
	return &pages[0], nil
}

// TextLimit is how many bytes of a page's text a crawl keeps.
type TextLimit int

// FormerTextLimit is the default of the releases that did not keep whole text. Their fingerprints and settings have it.
const FormerTextLimit = 32 << 10

// TextLimitOf returns a crawl's sitewalk.Options.MaxTextBytes.
func TextLimitOf(crawl *storage.Crawl) TextLimit {
	options, _ := Options[struct {
		MaxTextBytes int `json:"max_text_bytes"`
	}](crawl)
	if options.MaxTextBytes <= 0 {
		return math.MaxInt
	}
	return TextLimit(options.MaxTextBytes)
}

// Cuts reports whether a stored text reaches the limit, which falls between two characters.
func (l TextLimit) Cuts(text string) bool { return len(text) > int(l)-utf8.UTFMax }

// MayCut reports whether a page is large enough for that, so that its text is worth reading to find out.
func (l TextLimit) MayCut(page *storage.Page) bool {
	size := page.Size
	if page.Charset != "utf-8" {
		size *= 3 // One byte of a legacy charset can take three in UTF-8.
	}
	return size > int64(l)-utf8.UTFMax
}

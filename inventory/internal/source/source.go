// Package source goes over the HTML that a crawl kept, without loading the crawl into memory.
package source

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// A worker fetches a batch of pages from the store at once. A batch ends at either limit.
const (
	batchPages = 32
	batchBytes = 1 << 20
)

// Result is what a [Walk] made of one page.
type Result[T any] struct {
	Page  *storage.Page
	Value T
	// NotKept says why the page has no HTML, and so no Value, as in "it is over the size limit". It is empty if it has.
	NotKept string
}

// Visit makes a value of a page and its HTML, which is valid UTF-8 and must not be changed. It runs on several goroutines.
// A value that points into the HTML keeps all of it in memory.
type Visit[T any] func(page *storage.Page, html []byte) (T, error)

// Options choose the pages of a [Walk].
type Options struct {
	segment.Filter
	// URLs are the only pages to visit, as the crawl spells them. Default: all.
	URLs []string
}

// Listed returns a test of whether a page is among some URLs, which every page passes if there are none.
func Listed(urls []string) func(*storage.Page) bool {
	urls = slices.Sorted(slices.Values(urls))
	return func(page *storage.Page) bool {
		_, listed := slices.BinarySearch(urls, page.URL)
		return listed || len(urls) == 0
	}
}

// maxLookups is the most URLs whose records are asked for one by one, which spares reading them all.
const maxLookups = 200

// records yields, in order of URL, at least the records of some URLs, or all if there are none.
func records(ctx context.Context, contents storeio.Crawl, urls []string) iter.Seq2[storage.Page, error] {
	if len(urls) == 0 || len(urls) > maxLookups {
		return storeio.Each(contents.Pages(ctx))
	}
	return func(yield func(storage.Page, error) bool) {
		for _, url := range slices.Compact(slices.Sorted(slices.Values(urls))) {
			page, err := contents.Page(ctx, textutil.Storable(url))
			if err != nil {
				yield(storage.Page{}, err)
				return
			}
			if page != nil && !yield(*page, nil) {
				return
			}
		}
	}
}

// Walk visits a crawl's ok pages and yields the results in order of URL. Among them are the pages that have no HTML, those
// that were abandoned at the size limit too. If the crawl has no HTML at all, it yields only the error of [CheckKept].
func Walk[T any](ctx context.Context, store storage.Storage, crawl *archive.Crawl, o Options, visit Visit[T]) iter.Seq2[Result[T], error] {
	return storeio.Each(func(yield func([]Result[T], error) bool) {
		if err := walk(ctx, store, crawl, o, visit, func(results []Result[T]) bool { return yield(results, nil) }); err != nil {
			yield(nil, err)
		}
	})
}

func walk[T any](
	ctx context.Context, store storage.Storage, crawl *archive.Crawl, o Options, visit Visit[T], yield func([]Result[T]) bool,
) error {
	if err := CheckKept(&crawl.Crawl); err != nil {
		return err
	}
	selection, err := segment.Select(ctx, store, crawl, o.Filter)
	if err != nil {
		return err
	}
	listed := Listed(o.URLs)
	wanted := func(page *storage.Page) bool {
		isPage := page.Outcome == storage.OutcomeOK || page.Outcome == storage.OutcomeTooLarge
		return isPage && selection.Has(page.URL) && listed(page)
	}
	contents := storeio.Crawl{Store: store, Site: crawl.Site, ID: crawl.ID}
	ahead := 2 * runtime.GOMAXPROCS(0)
	workers := pool.Start[[]Result[T]](ctx, runtime.GOMAXPROCS(0), ahead)
	defer workers.Stop()
	for batch, err := range batches(records(ctx, contents, o.URLs), wanted) {
		if err != nil {
			return err
		}
		if workers.Len() == ahead {
			if results, ok, err := workers.Next(nil); !ok || !yield(results) {
				return err
			}
		}
		workers.Add(func(ctx context.Context) ([]Result[T], error) { return visitAll(ctx, contents, batch, visit) })
	}
	for workers.Len() > 0 {
		if results, ok, err := workers.Next(nil); !ok || !yield(results) {
			return err
		}
	}
	return nil
}

func batches(pages iter.Seq2[storage.Page, error], wanted func(*storage.Page) bool) iter.Seq2[[]storage.Page, error] {
	return func(yield func([]storage.Page, error) bool) {
		var batch []storage.Page
		var size int64
		for page, err := range pages {
			if err != nil {
				yield(nil, err)
				return
			}
			if !wanted(&page) {
				continue
			}
			batch = append(batch, page)
			if size += page.Size; len(batch) < batchPages && size < batchBytes {
				continue
			}
			if !yield(batch, nil) {
				return
			}
			batch, size = nil, 0
		}
		if batch != nil {
			yield(batch, nil)
		}
	}
}

func visitAll[T any](ctx context.Context, contents storeio.Crawl, pages []storage.Page, visit Visit[T]) ([]Result[T], error) {
	hashes := make([]storage.Hash, len(pages))
	for i := range pages {
		hashes[i] = pages[i].Blobs.HTML
	}
	blobs, err := contents.Blobs(ctx, hashes...)
	if err != nil {
		return nil, err
	}
	results := make([]Result[T], len(pages))
	for i := range pages {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if results[i], err = visitOne(blobs, &pages[i], visit); err != nil {
			return nil, fmt.Errorf("%s: %w", pages[i].URL, err)
		}
	}
	return results, nil
}

func visitOne[T any](blobs storeio.Blobs, page *storage.Page, visit Visit[T]) (Result[T], error) {
	result := Result[T]{Page: page, NotKept: NotKept(page)}
	if result.NotKept != "" {
		return result, nil
	}
	body, err := storeio.Read(blobs, page.Blobs.HTML, storeio.Bytes)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		result.NotKept = deleted
		return result, nil
	case err != nil:
		return result, err
	}
	result.Value, err = visit(page, Decode(page, body))
	return result, err
}

// Decode returns a page's stored body in UTF-8, as the crawler read it.
func Decode(page *storage.Page, body []byte) []byte {
	return parse.Decode(body, "charset="+page.Charset).HTML
}

package model

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// blobBudget is how many bytes of compressed blobs a site keeps. The first that are read stay and the rest are read
// again when needed: every reader goes through the pages in order, so evicting the oldest would keep nothing useful.
const blobBudget = 64 << 20

// blobCache has the blobs of one site that have been read.
type blobCache struct {
	contents storeio.Crawl
	// lock is held while the store is asked, so that two readers do not both fetch a blob.
	lock *semaphore.Weighted
	kept storeio.Blobs
	size int
}

func newBlobCache(contents storeio.Crawl) *blobCache {
	return &blobCache{contents: contents, lock: semaphore.NewWeighted(1), kept: storeio.Blobs{}}
}

// get returns those of some blobs that the store has.
func (c *blobCache) get(ctx context.Context, hashes []storage.Hash) (storeio.Blobs, error) {
	if err := c.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.lock.Release(1)
	blobs := make(storeio.Blobs, len(hashes))
	var missing []storage.Hash
	for _, hash := range hashes {
		if data, ok := c.kept[hash]; ok {
			blobs[hash] = data
		} else {
			missing = append(missing, hash)
		}
	}
	slices.Sort(missing)
	fetched, err := c.contents.Blobs(ctx, slices.Compact(missing)...)
	if err != nil {
		return nil, err
	}
	for hash, data := range fetched {
		blobs[hash] = data
		if c.size+len(data) <= blobBudget {
			c.kept[hash] = data
			c.size += len(data)
		}
	}
	return blobs, nil
}

// Fetch reads and decodes one of a site's blobs. The empty hash gives the zero value.
func Fetch[T any](ctx context.Context, s *Site, hash storage.Hash, decode func([]byte) (T, error)) (T, error) {
	blobs, err := s.blobs.get(ctx, []storage.Hash{hash})
	if err != nil {
		return *new(T), err
	}
	return storeio.Read(blobs, hash, decode)
}

// RobotsText returns the text of one of the crawl's robots.txt files. It is empty if there was none.
func (s *Site) RobotsText(ctx context.Context, file storage.RobotsFile) ([]byte, error) {
	return Fetch(ctx, s, file.Body, storeio.Bytes)
}

// Listed reports, by row ID, which URLs some sitemaps list.
func (s *Site) Listed(ctx context.Context, files []storage.SitemapFile) ([]bool, error) {
	listed := make([]bool, len(s.Rows))
	for _, file := range files {
		entries, err := Fetch(ctx, s, file.Entries, codec.ReadSitemap)
		if err != nil {
			return nil, err
		}
		for url := range entries.Pages() {
			if row := s.byURL[string(url)]; row != nil {
				listed[row.ID] = true
			}
		}
	}
	return listed, nil
}

// DropSignatures frees the budget that the pages' signatures take, which only the analysis reads.
func (s *Site) DropSignatures(ctx context.Context) error {
	c := s.blobs
	if err := c.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.lock.Release(1)
	for _, page := range s.Pages {
		c.size -= len(c.kept[page.Blobs.Signature])
		delete(c.kept, page.Blobs.Signature)
	}
	return nil
}

package model

import (
	"context"
	"maps"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A site keeps as many bytes of compressed blobs as its rows leave of memoryBudget. The first that are read stay and the rest are
// read again when needed: every reader goes through the pages in order, so evicting the oldest would keep nothing useful.
// So a large site keeps none, as it could keep too few to matter.
const (
	memoryBudget = 32 << 20
	bytesPerPage = 1400
	// basesBudget is for the dictionaries, which any site keeps, unpacked.
	basesBudget = 2 << 20
)

// blobCache has the blobs of one site that have been read.
type blobCache struct {
	contents storeio.Crawl

	mu   sync.Mutex
	kept storeio.Blobs
	room int
	// bases is replaced, and never changed.
	bases      storeio.Blobs
	basesBytes int
	// coming has the blobs that are being fetched, so that two readers do not both ask for one.
	coming map[storage.Hash]*blobFetch
}

// blobFetch is one request to the store. Its blobs are set when done is closed, unless it failed.
type blobFetch struct {
	hashes []storage.Hash
	done   chan struct{}
	blobs  storeio.Blobs
}

func newBlobCache(contents storeio.Crawl) *blobCache {
	return &blobCache{contents: contents, kept: storeio.Blobs{}, bases: storeio.Blobs{}, coming: map[storage.Hash]*blobFetch{}}
}

// get returns those of some blobs that the store has, and their bases. Several readers may ask the store at once.
func (c *blobCache) get(ctx context.Context, hashes []storage.Hash) (storeio.Blobs, error) {
	c.mu.Lock()
	bases := c.bases
	c.mu.Unlock()
	blobs, err := storeio.WithBases(hashes, bases, func(hashes []storage.Hash) (storeio.Blobs, error) { return c.gather(ctx, hashes) })
	c.keepBases(blobs)
	return blobs, err
}

func (c *blobCache) keepBases(blobs storeio.Blobs) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, data := range blobs {
		hash := codec.BaseOf(data)
		base := blobs[hash]
		isDictionary := base != nil && codec.WholeCopy(data) == ""
		if isDictionary && c.bases[hash] == nil && c.basesBytes+weigh(base) <= basesBudget {
			c.bases = maps.Clone(c.bases)
			c.bases[hash] = base
			c.basesBytes += weigh(base)
		}
	}
}

func (c *blobCache) addRoom(bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.room += bytes
}

// hasRoomBeside reports whether a blob has yet to be asked for, and there is room to keep many more.
func (c *blobCache) hasRoomBeside(hash storage.Hash) bool {
	const ample = 1 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kept[hash] == nil && c.coming[hash] == nil && c.room >= ample
}

func (c *blobCache) gather(ctx context.Context, hashes []storage.Hash) (storeio.Blobs, error) {
	blobs := make(storeio.Blobs, len(hashes))
	for len(hashes) > 0 {
		own, awaited := c.plan(hashes, blobs)
		if err := c.fetch(ctx, own); err != nil {
			return nil, err
		}
		maps.Copy(blobs, own.blobs)
		hashes = nil
		for hash, other := range awaited {
			select {
			case <-other.done:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
			if data, ok := other.blobs[hash]; ok {
				blobs[hash] = data
			} else { // The other reader may have been cancelled.
				hashes = append(hashes, hash)
			}
		}
	}
	return blobs, nil
}

// plan adds the kept ones of some blobs to found. It returns the fetch that the caller has to make, and those that others are making.
func (c *blobCache) plan(hashes []storage.Hash, found storeio.Blobs) (own *blobFetch, awaited map[storage.Hash]*blobFetch) {
	own, awaited = &blobFetch{done: make(chan struct{})}, map[storage.Hash]*blobFetch{}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, hash := range hashes {
		data, isKept := c.kept[hash]
		switch other := c.coming[hash]; {
		case isKept:
			found[hash] = data
		case hash == "" || other == own:
		case other != nil:
			awaited[hash] = other
		default:
			c.coming[hash] = own
			own.hashes = append(own.hashes, hash)
		}
	}
	return own, awaited
}

func (c *blobCache) fetch(ctx context.Context, f *blobFetch) error {
	defer c.finish(f) // Even if the store panics.
	if len(f.hashes) == 0 {
		return nil
	}
	blobs, err := c.contents.Store.Blobs(ctx, c.contents.Site, f.hashes)
	if err == nil {
		f.blobs = blobs
	}
	return err
}

func (c *blobCache) finish(f *blobFetch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, hash := range f.hashes {
		delete(c.coming, hash)
		if data, ok := f.blobs[hash]; ok && weigh(data) <= c.room {
			c.kept[hash] = data
			c.room -= weigh(data)
		}
	}
	close(f.done)
}

// weigh returns the bytes that a kept blob takes, with its entry.
func weigh(data []byte) int {
	const entry = 80
	return len(data) + entry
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
			if row := s.Row(string(url)); row != nil {
				listed[row.ID] = true
			}
		}
	}
	return listed, nil
}

// DropSignatures frees the budget that the pages' signatures take, which only the analysis reads.
func (s *Site) DropSignatures() {
	c := s.blobs
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, page := range s.Pages {
		if data, ok := c.kept[page.Blobs.Signature]; ok {
			c.room += weigh(data)
			delete(c.kept, page.Blobs.Signature)
		}
	}
}

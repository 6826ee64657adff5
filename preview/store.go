package preview

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// overlay is a store in memory that reads the blobs which a move leaves alone from the real one.
type overlay struct {
	storage.Storage
	real storage.Storage
	// sites are the keys in the real store. The first is the preview's, and the only one here.
	sites []string
	moves moves

	mu    sync.Mutex
	blobs map[storage.Hash][]byte
	// html has the blobs that are moved as they are read, since they are large and seldom wanted.
	html map[storage.Hash]bool
}

func (o *overlay) moveOnRead(html storage.Hash) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.html[html] = true
}

// keep adds a blob in place of a stored one, unless it is the same, and returns its hash.
func (o *overlay) keep(stored storage.Hash, blob storage.Blob) storage.Hash {
	if blob.Hash != stored {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.blobs[blob.Hash] = blob.Data
	}
	return blob.Hash
}

func (o *overlay) Blobs(ctx context.Context, _ string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	blobs := make(map[storage.Hash][]byte, len(hashes))
	var html []storage.Hash
	o.mu.Lock()
	for _, hash := range hashes {
		if data, found := o.blobs[hash]; found {
			blobs[hash] = data
		} else if o.html[hash] {
			html = append(html, hash)
		}
	}
	o.mu.Unlock()
	for _, site := range o.sites {
		missing := slices.DeleteFunc(slices.Clone(hashes), func(hash storage.Hash) bool { return blobs[hash] != nil })
		found, err := storeio.Crawl{Store: o.real, Site: site}.Blobs(ctx, missing...)
		if err != nil {
			return nil, err
		}
		maps.Copy(blobs, found)
	}
	stored := maps.Clone(blobs) // One page's HTML may be the base of another's.
	for _, hash := range slices.Compact(slices.Sorted(slices.Values(html))) {
		if body, err := storeio.Read(stored, hash, storeio.Bytes); err == nil { // Its reader tells of one that is missing or damaged.
			blobs[hash] = codec.Data(o.moveHTML(body))
		}
	}
	return blobs, ctx.Err()
}

// moveHTML turns UTF-16, in which no address can be seen, into UTF-8. The byte order mark outranks the page's charset.
func (o *overlay) moveHTML(body []byte) []byte {
	if text, charset := textutil.DecodeBOM(body); charset != "" {
		body = append([]byte(textutil.BOM), text...)
	}
	return []byte(o.moves.rewrite(string(body)))
}

// copySettings brings in the waivers and fields of both sites, and the preview's segments and brand or else the live site's.
func (o *overlay) copySettings(ctx context.Context) error {
	var documents []storage.Document
	taken := map[string]bool{}
	for _, site := range o.sites {
		for _, prefix := range []string{"sitewalk/waiver/", "sitewalk/segments", "sitewalk/brand"} {
			for document, err := range storeio.RawDocuments(ctx, o.real, site, prefix) {
				if err != nil {
					return err
				}
				key := document.Key
				if taken[key] { // Both sites may waive one rule, each in its own way.
					key += "/live"
				}
				taken[key] = true
				documents = append(documents, storage.Document{Site: o.sites[0], Key: key, Value: document.Value})
			}
		}
	}
	return cmp.Or(o.PutDocuments(ctx, documents), o.copyFields(ctx))
}

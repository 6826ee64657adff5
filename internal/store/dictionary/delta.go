package dictionary

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

// deltaMark is named by every crawl that names a delta, so it is stored for just as long as a site may have one.
// Other sites are spared asking how each page's HTML is stored.
var deltaMark = storage.Blob{Kind: storage.BlobHTML, Hash: codec.Name([]byte("deltas")), Data: codec.Uncompressed([]byte("deltas"))}

// DeltaNeeds returns what a crawl has to name along with some data, if that is a [codec.Delta].
func DeltaNeeds(data []byte) []storage.Blob {
	whole := codec.WholeCopy(data)
	if whole == "" {
		return nil
	}
	return []storage.Blob{{Kind: storage.BlobHTML, Hash: whole}, deltaMark}
}

// Needs returns what a crawl has to name along with a page's HTML, which any earlier crawl may have stored as a delta.
func (s *Set) Needs(ctx context.Context, html storage.Hash) ([]storage.Blob, error) {
	if s == nil || !s.hasDeltas || html == "" {
		return nil, nil
	}
	stored, err := s.store.Blobs(ctx, s.site, []storage.Hash{html})
	return DeltaNeeds(stored[html]), err
}

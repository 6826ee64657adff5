package storeio

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Vectors returns a store's own [storage.VectorStore], or else one that keeps them as shared values.
func Vectors(store storage.Storage) storage.VectorStore {
	if own, ok := store.(storage.VectorStore); ok {
		return own
	}
	return sharedVectors{store}
}

type sharedVectors struct{ store storage.Storage }

func vectorsPrefix(model string) string { return "vectors/" + string(codec.Name([]byte(model))) + "/" }

func (s sharedVectors) PutVectors(ctx context.Context, site string, crawl int64, model string, vectors []storage.Vector) error {
	prefix := vectorsPrefix(model)
	values := make(map[string][]byte, len(vectors))
	for _, vector := range vectors {
		values[prefix+string(vector.Hash)] = codec.Vector(vector.Values)
	}
	return Share(ctx, s.store, site, crawl, values)
}

// Vectors lists all of the model's, which takes far fewer calls than asking for a crawl's one by one.
func (s sharedVectors) Vectors(ctx context.Context, site, model string, hashes []storage.Hash) (map[storage.Hash][]float32, error) {
	wanted := make(map[storage.Hash]bool, len(hashes))
	for _, hash := range hashes {
		wanted[hash] = true
	}
	found := map[storage.Hash][]float32{}
	for document, err := range Shared(ctx, s.store, site, vectorsPrefix(model)) {
		if hash := storage.Hash(document.Key); err == nil && wanted[hash] {
			found[hash], err = codec.ReadVector(document.Value)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

package storeio

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A shared value is a document that several crawls of a site use, and that never changes. Each crawl has
// claims, which are lists of such values' names and are deleted with it. Before that, [Release] copies them
// to a list that outlives the crawl, so that [Sweep] knows what to look at, also after an interruption.
const (
	// SharedPrefix starts the keys of shared values.
	SharedPrefix   = "sitewalk/shared/"
	claimsPrefix   = "sitewalk/claims/"
	releasedPrefix = "sitewalk/released/"
)

// Share stores those of the values that are not there yet, and claims them all for a crawl.
func Share(ctx context.Context, store storage.Storage, site string, crawl int64, values map[string][]byte) error {
	return share(ctx, store, site, crawl, slices.Sorted(maps.Keys(values)), values)
}

// Claim claims values for a crawl, without storing any.
func Claim(ctx context.Context, store storage.Storage, site string, crawl int64, names []string) error {
	return share(ctx, store, site, crawl, slices.Sorted(slices.Values(names)), nil)
}

func share(ctx context.Context, store storage.Storage, site string, crawl int64, names []string, values map[string][]byte) error {
	claim, err := encode(&names)
	if err != nil {
		return err
	}
	key := CrawlKey("claims", crawl) + "/" + string(codec.Name(claim))
	documents := []storage.Document{{Site: site, Key: key, Crawl: crawl, Value: claim}}
	for _, name := range names {
		if value, ok := values[name]; ok {
			documents = append(documents, storage.Document{Site: site, Key: SharedPrefix + name, Value: value})
		}
	}
	for conflicts := 0; len(documents) > 0; conflicts++ {
		if err := store.PutDocuments(ctx, documents); !errors.Is(err, storage.ErrConflict) || conflicts == maxConflicts {
			return err
		}
		var missing []storage.Document
		for _, document := range documents {
			stored, err := Document(ctx, store, site, document.Key)
			if err != nil {
				return err
			}
			if stored.Version == 0 {
				missing = append(missing, document)
			}
		}
		documents = missing
	}
	return nil
}

// Shared yields the shared values whose names have a prefix. Each document's Key is the rest of its name.
func Shared(ctx context.Context, store storage.Storage, site, prefix string) iter.Seq2[storage.Document, error] {
	query := storage.DocumentQuery{Site: site, Prefix: SharedPrefix + prefix}
	return documents(ctx, store, query, func(document storage.Document) (storage.Document, error) {
		document.Key = strings.TrimPrefix(document.Key, query.Prefix)
		return document, nil
	})
}

// SharedValue returns one value, or nil if it is not stored.
func SharedValue(ctx context.Context, store storage.Storage, site, name string) ([]byte, error) {
	document, err := Document(ctx, store, site, SharedPrefix+name)
	return document.Value, err
}

// Unshare removes the values whose names have any of some prefixes, even if they are claimed, in one write. If someone else
// removes one of them meanwhile, it leaves the job to them.
func Unshare(ctx context.Context, store storage.Storage, site string, prefixes ...string) error {
	var removals []storage.Document
	for _, prefix := range prefixes {
		for document, err := range Shared(ctx, store, site, prefix) {
			if err != nil {
				return err
			}
			removals = append(removals, storage.Document{Site: site, Key: SharedPrefix + prefix + document.Key, Version: document.Version})
		}
	}
	if removals == nil {
		return nil
	}
	if err := store.PutDocuments(ctx, removals); !errors.Is(err, storage.ErrConflict) {
		return err
	}
	return nil
}

// Release has the next [Sweep] look at the values that a crawl claims. Call it before deleting the crawl.
func Release(ctx context.Context, store storage.Storage, site string, crawl int64) error {
	var released []string
	for names, err := range Values[[]string](ctx, store, site, CrawlKey("claims", crawl)+"/") {
		if err != nil {
			return err
		}
		released = append(released, *names...)
	}
	if released == nil {
		return nil
	}
	return Put(ctx, store, site, CrawlKey("released", crawl), 0, &released)
}

// Sweep removes the released values that no crawl claims. It may read the claims of every crawl, so call it once
// after several deletions.
func Sweep(ctx context.Context, store storage.Storage, site string) error {
	unclaimed := map[string]bool{}
	var lists []storage.Document
	readList := func(document storage.Document) (*[]string, error) {
		lists = append(lists, storage.Document{Site: site, Key: document.Key, Version: document.Version})
		return decode[[]string](document)
	}
	for names, err := range documents(ctx, store, storage.DocumentQuery{Site: site, Prefix: releasedPrefix}, readList) {
		if err != nil {
			return err
		}
		for _, name := range *names {
			unclaimed[name] = true
		}
	}
	if lists == nil {
		return nil
	}
	for claimed, err := range Values[[]string](ctx, store, site, claimsPrefix) {
		if err != nil {
			return err
		}
		for _, name := range *claimed {
			delete(unclaimed, name)
		}
		if len(unclaimed) == 0 {
			break
		}
	}
	var removals []storage.Document
	for name := range unclaimed {
		value, err := Document(ctx, store, site, SharedPrefix+name)
		if err != nil {
			return err
		}
		removals = append(removals, storage.Document{Site: site, Key: value.Key, Version: value.Version})
	}
	for batch := range slices.Chunk(append(removals, lists...), listSize) {
		if err := store.PutDocuments(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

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

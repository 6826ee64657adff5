package storeio

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

// PutWithParts is [Put] for a value whose bulk lies in further documents, so that it can be read without them.
// The value and its parts replace the earlier ones in one write.
func PutWithParts[T any](ctx context.Context, store storage.Storage, site, key string, crawl int64, value *T, parts [][]byte) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	values := map[string][]byte{key: data}
	for i, part := range parts {
		values[numberedKey(key+"/", i)] = part
	}
	for conflicts := 0; ; conflicts++ {
		writes := map[string]storage.Document{}
		for document, err := range RawDocuments(ctx, store, site, key) {
			if err != nil {
				return err
			}
			document.Value = nil
			writes[document.Key] = document
		}
		for key, value := range values {
			writes[key] = storage.Document{Site: site, Key: key, Crawl: crawl, Version: writes[key].Version, Value: value}
		}
		err := store.PutDocuments(ctx, slices.Collect(maps.Values(writes)))
		if !errors.Is(err, storage.ErrConflict) || conflicts == maxConflicts {
			return err
		}
	}
}

// Parts returns those that [PutWithParts] stored last. They may be newer than a value that was read before them.
func Parts(ctx context.Context, store storage.Storage, site, key string) (parts [][]byte, err error) {
	for document, err := range RawDocuments(ctx, store, site, key+"/") {
		if err != nil {
			return nil, err
		}
		parts = append(parts, document.Value)
	}
	return parts, nil
}

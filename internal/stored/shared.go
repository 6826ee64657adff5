package stored

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/pack"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A shared value is a document that several crawls of a site use, and that never changes. Each crawl has
// claims, which are lists of such values' names and are deleted with it. [Sweep] removes the values that
// are left without one.
const (
	sharedPrefix = "sitewalk/shared/"
	claimsPrefix = "sitewalk/claims/"
)

// Share stores those of the values that are not there yet, and claims them all for a crawl.
func Share(ctx context.Context, store storage.Storage, site string, crawl int64, values map[string][]byte) error {
	names := slices.Sorted(maps.Keys(values))
	claim, err := encode(&names)
	if err != nil {
		return err
	}
	documents := []storage.Document{{Site: site, Key: CrawlKey("claims", crawl) + "/" + string(pack.Name(claim)), Crawl: crawl, Value: claim}}
	for _, name := range names {
		documents = append(documents, storage.Document{Site: site, Key: sharedPrefix + name, Value: values[name]})
	}
	for conflicts := 0; len(documents) > 0; conflicts++ {
		if err := store.PutDocuments(ctx, documents); !errors.Is(err, storage.ErrConflict) || conflicts == maxConflicts {
			return err
		}
		if documents, err = withoutStored(ctx, store, documents); err != nil {
			return err
		}
	}
	return nil
}

func withoutStored(ctx context.Context, store storage.Storage, documents []storage.Document) (missing []storage.Document, err error) {
	for _, document := range documents {
		present, err := Document(ctx, store, document.Site, document.Key)
		if err != nil {
			return nil, err
		}
		if present.Version == 0 {
			missing = append(missing, document)
		}
	}
	return missing, nil
}

// Shared yields the shared values whose names have a prefix. Each document's Key is the rest of its name.
func Shared(ctx context.Context, store storage.Storage, site, prefix string) iter.Seq2[storage.Document, error] {
	return func(yield func(storage.Document, error) bool) {
		for document, err := range documents(ctx, store, site, sharedPrefix+prefix) {
			if document.Key = strings.TrimPrefix(document.Key, sharedPrefix+prefix); !yield(document, err) {
				return
			}
		}
	}
}

// Sweep removes a site's shared values that no crawl claims.
func Sweep(ctx context.Context, store storage.Storage, site string) error {
	// The values are listed first: one that is written meanwhile comes with its claim.
	unclaimed := map[string]int64{}
	for document, err := range Shared(ctx, store, site, "") {
		if err != nil {
			return err
		}
		unclaimed[document.Key] = document.Version
	}
	for names, err := range Values[[]string](ctx, store, site, claimsPrefix) {
		if err != nil {
			return err
		}
		for _, name := range *names {
			delete(unclaimed, name)
		}
	}
	var removals []storage.Document
	for name, version := range unclaimed {
		removals = append(removals, storage.Document{Site: site, Key: sharedPrefix + name, Version: version})
	}
	for batch := range slices.Chunk(removals, listSize) {
		if err := store.PutDocuments(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

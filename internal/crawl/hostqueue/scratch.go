package hostqueue

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Scratch is a store for a crawl that is not to be kept, but has to take its turns with those that are.
type Scratch struct {
	storage.Storage
	// Kept is the store that has the queues.
	Kept storage.Storage
}

func (s Scratch) storeOf(site string) storage.Storage {
	if site == storeio.Everyone {
		return s.Kept
	}
	return s.Storage
}

// Documents implements [storage.Storage].
func (s Scratch) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	return s.storeOf(query.Site).Documents(ctx, query)
}

// PutDocuments implements [storage.Storage], for documents of one site.
func (s Scratch) PutDocuments(ctx context.Context, documents []storage.Document) error {
	if len(documents) == 0 {
		return ctx.Err()
	}
	return s.storeOf(documents[0].Site).PutDocuments(ctx, documents)
}

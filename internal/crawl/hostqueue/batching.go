package hostqueue

import (
	"context"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Batching is a store for hundreds of members at once. It makes one write at a time, of all that are waiting. Each by itself
// would queue for the store's connections, with the lease's renewal, for longer than a ticket lasts.
type Batching struct {
	storage.Storage
	// writing is held through a write, and is handed on in order.
	writing chan struct{}

	mu      sync.Mutex
	waiting []*write
}

// write is one call of PutDocuments. Its fields change only while [Batching.writing] is held.
type write struct {
	documents []storage.Document
	stored    bool
}

// NewBatching returns a store that batches its writes of documents.
func NewBatching(store storage.Storage) *Batching {
	return &Batching{Storage: store, writing: make(chan struct{}, 1)}
}

// PutDocuments implements [storage.Storage]. If a batch fails, each of its writes is made by itself.
func (b *Batching) PutDocuments(ctx context.Context, documents []storage.Document) error {
	own := &write{documents: documents}
	b.mu.Lock()
	b.waiting = append(b.waiting, own)
	b.mu.Unlock()
	b.writing <- struct{}{}
	defer func() { <-b.writing }()
	if !own.stored {
		b.writeTogether(ctx, b.take(own))
	}
	if own.stored {
		return nil
	}
	return b.Storage.PutDocuments(ctx, documents)
}

// take returns the writes that are waiting, unless the caller's own has been taken before.
func (b *Batching) take(own *write) (writes []*write) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.Contains(b.waiting, own) {
		writes, b.waiting = b.waiting, nil
	}
	return writes
}

// writeTogether makes the writes of single documents, which is what a ticket is, but only the first for each document.
func (b *Batching) writeTogether(ctx context.Context, writes []*write) {
	var batch []*write
	var documents []storage.Document
	named := map[[2]string]bool{}
	for _, w := range writes {
		if len(w.documents) != 1 {
			continue
		}
		if name := [2]string{w.documents[0].Site, w.documents[0].Key}; !named[name] {
			named[name] = true
			batch = append(batch, w)
			documents = append(documents, w.documents[0])
		}
	}
	if len(batch) < 2 || b.Storage.PutDocuments(ctx, documents) != nil {
		return
	}
	for _, w := range batch {
		w.stored = true
	}
}

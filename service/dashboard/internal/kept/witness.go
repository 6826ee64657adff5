package kept

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// witness is a store that notes the crawls' records and the documents that are read through it. That covers the rest of a
// site: a crawl's pages change only along with its record, and blobs and vectors are named by their content.
//
// It goes by content and not by versions, which start again when a document or a site is removed.
type witness struct {
	storage.Storage
	storage.VectorStore

	mu        sync.Mutex
	crawls    map[crawlsQuery]digest
	documents map[storage.DocumentQuery]listed
	// written has what was worked out and stored on the way, which is no change to what the value was made from.
	written listed
	// isTorn is true if a read failed, or gave two answers.
	isTorn bool
}

type digest [sha256.Size]byte

type crawlsQuery struct {
	site  string
	maxID int64
	limit int
}

type documentName struct{ site, key string }

// listed has the digest of each of some documents' values.
type listed map[documentName]digest

func newWitness(store storage.Storage) *witness {
	return &witness{
		Storage: store, VectorStore: storeio.Vectors(store),
		crawls: map[crawlsQuery]digest{}, documents: map[storage.DocumentQuery]listed{}, written: listed{},
	}
}

func digestOf(crawls []storage.Crawl) digest {
	encoded, _ := json.Marshal(crawls) // They were stored in that form.
	return sha256.Sum256(encoded)
}

func list(documents ...storage.Document) listed {
	all := listed{}
	for _, document := range documents {
		all[documentName{document.Site, document.Key}] = sha256.Sum256(document.Value)
	}
	return all
}

func (w *witness) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	crawls, err := w.Storage.Crawls(ctx, site, maxID, limit)
	query := crawlsQuery{site, maxID, limit}
	answer := digestOf(crawls)
	w.mu.Lock()
	defer w.mu.Unlock()
	earlier, isRepeat := w.crawls[query]
	w.isTorn = w.isTorn || err != nil || isRepeat && earlier != answer
	w.crawls[query] = answer
	return crawls, err
}

func (w *witness) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	w.mu.Lock()
	_, isNoted := w.crawls[crawlsQuery{site, crawl, 1}]
	w.mu.Unlock()
	if !isNoted {
		if _, err := w.Crawls(ctx, site, crawl, 1); err != nil {
			return nil, err
		}
	}
	return w.Storage.Pages(ctx, site, crawl, span)
}

func (w *witness) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	documents, err := w.Storage.Documents(ctx, query)
	if strings.HasPrefix(query.Prefix, storeio.SharedPrefix) { // Those are large, and never change.
		return documents, err
	}
	answer := list(documents...)
	w.mu.Lock()
	defer w.mu.Unlock()
	earlier, isRepeat := w.documents[query]
	w.isTorn = w.isTorn || err != nil || isRepeat && !w.agree(earlier, answer)
	w.documents[query] = answer
	return documents, err
}

func (w *witness) PutDocuments(ctx context.Context, documents []storage.Document) error {
	if err := w.Storage.PutDocuments(ctx, documents); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.Copy(w.written, list(documents...))
	maps.DeleteFunc(w.written, func(name documentName, _ digest) bool { return strings.HasPrefix(name.key, storeio.SharedPrefix) })
	return nil
}

// agree reports whether two answers differ only in documents that were written through the witness.
func (w *witness) agree(a, b listed) bool {
	covers := func(a, b listed) bool {
		for name, value := range b {
			if _, isOwn := w.written[name]; !isOwn && a[name] != value {
				return false
			}
		}
		return true
	}
	return covers(a, b) && covers(b, a)
}

// unchanged reports whether the store still gives every answer that it gave, and still has what was written.
func (w *witness) unchanged(ctx context.Context) (bool, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isTorn {
		return false, nil
	}
	for query, answer := range w.crawls {
		if crawls, err := w.Storage.Crawls(ctx, query.site, query.maxID, query.limit); err != nil || digestOf(crawls) != answer {
			return false, err
		}
	}
	for query, answer := range w.documents {
		if documents, err := w.Storage.Documents(ctx, query); err != nil || !w.agree(list(documents...), answer) {
			return false, err
		}
	}
	for name, value := range w.written {
		if document, err := storeio.Document(ctx, w.Storage, name.site, name.key); err != nil || sha256.Sum256(document.Value) != value {
			return false, err
		}
	}
	return true, nil
}

// size is about the memory that the notes take.
func (w *witness) size() int {
	const perNote = 256
	w.mu.Lock()
	defer w.mu.Unlock()
	notes := len(w.crawls) + len(w.documents) + len(w.written)
	for _, answer := range w.documents {
		notes += len(answer)
	}
	return notes * perNote
}

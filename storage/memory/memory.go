// Package memory keeps crawls in the process's memory, for tests and for crawls
// that need not outlive it. It is also the reference for what the contract of
// [storage.Storage] means.
package memory

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Store is a [storage.Storage]. Records are held in their JSON form, which keeps
// them small and apart from the caller's values.
type Store struct {
	mu    sync.Mutex
	sites table[string, *site]
}

var _ storage.Storage = (*Store)(nil)

type site struct {
	lease     storage.Lease
	crawls    table[int64, *crawl] // by the complement of the ID, so newest first
	blobs     map[storage.Hash]*blob
	documents table[string, storage.Document]
}

type blob struct {
	data   []byte
	crawls int // that refer to it
}

type crawl struct {
	record []byte
	pages  table[string, []byte]
	graph  map[string]storage.Graph
	queue  table[string, storage.QueuedURL]
	blobs  map[storage.Hash]storage.BlobKind
	// documents has the keys of those that have named the crawl. One may have been written again since.
	documents map[string]bool
}

// New returns an empty store.
func New() *Store { return &Store{} }

// lock takes the store's lock, unless ctx has ended.
func (s *Store) lock(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	return nil
}

// site returns the site with the key, or an empty one that is not yet stored.
func (s *Store) site(key string) *site {
	if found, ok := s.sites.values[key]; ok {
		return found
	}
	return &site{blobs: map[storage.Hash]*blob{}}
}

// crawl returns the crawl with the ID, or an empty one that is not yet stored.
func (s *site) crawl(id int64) *crawl {
	if found, ok := s.crawls.values[^id]; ok {
		return found
	}
	return &crawl{
		graph:     map[string]storage.Graph{},
		blobs:     map[storage.Hash]storage.BlobKind{},
		documents: map[string]bool{},
	}
}

// leased returns the site of a lease whose token is good.
func (s *Store) leased(lease storage.Lease) (*site, error) {
	site := s.site(lease.Site)
	if site.lease.Token == "" || site.lease.Token != lease.Token {
		return nil, storage.ErrLeaseLost
	}
	return site, nil
}

// Acquire implements [storage.Storage].
func (s *Store) Acquire(ctx context.Context, lease storage.Lease, now time.Time) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	site := s.site(lease.Site)
	if site.lease.Expires.After(now) {
		return storage.ErrLeased
	}
	site.lease = lease
	s.sites.set(lease.Site, site)
	return nil
}

// Commit implements [storage.Storage].
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	record, err := json.Marshal(batch.Crawl)
	if err != nil {
		return err
	}
	pages := make([][]byte, len(batch.Pages))
	for i := range pages {
		if pages[i], err = json.Marshal(&batch.Pages[i]); err != nil {
			return err
		}
	}
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	site, err := s.leased(batch.Lease)
	if err != nil {
		return err
	}
	for _, blob := range batch.Blobs {
		if len(blob.Data) == 0 && site.blobs[blob.Hash] == nil {
			return fmt.Errorf("blob %s: %w", blob.Hash, storage.ErrNotFound)
		}
	}

	// Nothing below can fail, which is what makes the batch atomic.
	site.lease = batch.Lease
	if batch.Crawl == nil {
		return nil
	}
	crawl := site.crawl(batch.Crawl.ID)
	site.crawls.set(^batch.Crawl.ID, crawl)
	crawl.record = record
	for _, named := range batch.Blobs {
		if site.blobs[named.Hash] == nil {
			site.blobs[named.Hash] = &blob{data: bytes.Clone(named.Data)}
		}
		if _, held := crawl.blobs[named.Hash]; !held {
			site.blobs[named.Hash].crawls++
		}
		crawl.blobs[named.Hash] = named.Kind
	}
	for _, queued := range batch.Queued {
		crawl.queue.set(queued.URL, queued)
	}
	for i, page := range pages {
		crawl.pages.set(batch.Pages[i].URL, page)
		crawl.queue.remove(batch.Pages[i].URL)
	}
	for _, node := range batch.Graph {
		crawl.graph[node.URL] = cloneGraph(node.Graph)
	}
	return nil
}

func cloneGraph(graph storage.Graph) storage.Graph {
	graph.BrokenLinks = slices.Clone(graph.BrokenLinks)
	if graph.Depth != nil {
		graph.Depth = new(*graph.Depth)
	}
	return graph
}

// Delete implements [storage.Storage].
func (s *Store) Delete(ctx context.Context, deletion storage.Deletion) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	site, err := s.leased(deletion.Lease)
	if err != nil {
		return err
	}
	if deletion.Scope == storage.DeleteSite {
		s.sites.remove(deletion.Lease.Site)
		return nil
	}
	crawl := site.crawl(deletion.Crawl)
	for hash, kind := range crawl.blobs {
		if deletion.Scope == storage.DeleteHTML && kind != storage.BlobHTML {
			continue
		}
		delete(crawl.blobs, hash)
		site.blobs[hash].crawls--
		if site.blobs[hash].crawls == 0 {
			delete(site.blobs, hash)
		}
	}
	if deletion.Scope == storage.DeleteHTML {
		return nil
	}
	site.crawls.remove(^deletion.Crawl)
	for key := range crawl.documents {
		if site.documents.values[key].Crawl == deletion.Crawl {
			site.documents.remove(key)
		}
	}
	return nil
}

// Sites implements [storage.Storage].
func (s *Store) Sites(ctx context.Context, span storage.Range) ([]string, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	var keys []string
	for key, site := range s.sites.from(span.From) {
		if len(keys) == span.Limit {
			break
		}
		if len(site.crawls.values) > 0 {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// Crawls implements [storage.Storage].
func (s *Store) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	var crawls []storage.Crawl
	for _, stored := range s.site(site).crawls.slice(^maxID, limit) {
		var crawl storage.Crawl
		if err := json.Unmarshal(stored.record, &crawl); err != nil {
			return nil, err
		}
		crawls = append(crawls, crawl)
	}
	return crawls, nil
}

// Pages implements [storage.Storage].
func (s *Store) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	stored := s.site(site).crawl(crawl)
	records := stored.pages.slice(span.From, span.Limit)
	pages := make([]storage.Page, len(records))
	for i, record := range records {
		if err := json.Unmarshal(record, &pages[i]); err != nil {
			return nil, err
		}
		if graph, ok := stored.graph[pages[i].URL]; ok {
			pages[i].Graph = new(cloneGraph(graph))
		}
	}
	return pages, nil
}

// Queue implements [storage.Storage].
func (s *Store) Queue(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.QueuedURL, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	return s.site(site).crawl(crawl).queue.slice(span.From, span.Limit), nil
}

// Blobs implements [storage.Storage].
func (s *Store) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	stored := s.site(site).blobs
	found := make(map[storage.Hash][]byte, len(hashes))
	for _, hash := range hashes {
		if blob, ok := stored[hash]; ok {
			found[hash] = bytes.Clone(blob.data)
		}
	}
	return found, nil
}

// Documents implements [storage.Storage].
func (s *Store) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	var documents []storage.Document
	for siteKey, site := range s.sites.from(max(query.Site, query.FromSite)) {
		if query.Site != "" && siteKey != query.Site {
			break
		}
		from := query.Prefix
		if siteKey == query.FromSite {
			from = max(from, query.FromKey)
		}
		for key, document := range site.documents.from(from) {
			if !strings.HasPrefix(key, query.Prefix) {
				break
			}
			document.Value = bytes.Clone(document.Value)
			documents = append(documents, document)
			if len(documents) == query.Limit {
				return documents, nil
			}
		}
	}
	return documents, nil
}

// PutDocuments implements [storage.Storage].
func (s *Store) PutDocuments(ctx context.Context, documents []storage.Document) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	for _, document := range documents {
		site := s.site(document.Site)
		if site.documents.values[document.Key].Version != document.Version {
			return fmt.Errorf("document %s: %w", document.Key, storage.ErrConflict)
		}
		if document.Crawl != 0 && site.crawl(document.Crawl).record == nil {
			return fmt.Errorf("crawl %d: %w", document.Crawl, storage.ErrNotFound)
		}
	}
	for _, document := range documents {
		site := s.site(document.Site)
		s.sites.set(document.Site, site)
		if len(document.Value) == 0 {
			site.documents.remove(document.Key)
			continue
		}
		document.Version++
		document.Value = bytes.Clone(document.Value)
		site.documents.set(document.Key, document)
		if document.Crawl != 0 {
			site.crawl(document.Crawl).documents[document.Key] = true
		}
	}
	return nil
}

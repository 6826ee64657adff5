package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// store is a complete storage.Storage on a key-value database. Its keys are:
//
//	lease    site               storage.Lease
//	site     site               the site's key, while it has a crawl
//	crawl    site crawl         storage.Crawl
//	page     site crawl URL     storage.Page
//	graph    site crawl URL     storage.Graph
//	queue    site crawl URL     storage.QueuedURL
//	ref      site crawl hash    the blob's kind
//	blob     site hash          its data
//	document site key           storage.Document
type store struct{ db *kv }

// key ends each part with NUL, which no part contains and which sorts first. So keys
// sort as their parts do, and a shorter key is a prefix for everything under it.
func key(parts ...string) string { return strings.Join(parts, "\x00") + "\x00" }

// newestFirst writes a crawl's ID so that higher ones sort earlier.
func newestFirst(id int64) string { return fmt.Sprintf("%019d", math.MaxInt64-id) }

func (s store) Acquire(ctx context.Context, lease storage.Lease, now time.Time) error {
	return s.db.transact(ctx, func(t *tx) error {
		if held, _ := get[storage.Lease](t, key("lease", lease.Site)); held.Expires.After(now) {
			return storage.ErrLeased
		}
		put(t, key("lease", lease.Site), lease)
		return nil
	})
}

// leased runs work in a transaction if the lease's token is good.
func (s store) leased(ctx context.Context, lease storage.Lease, work func(*tx) error) error {
	return s.db.transact(ctx, func(t *tx) error {
		if held, found := get[storage.Lease](t, key("lease", lease.Site)); !found || held.Token != lease.Token {
			return storage.ErrLeaseLost
		}
		return work(t)
	})
}

func (s store) Commit(ctx context.Context, batch storage.Batch) error {
	site := batch.Lease.Site
	return s.leased(ctx, batch.Lease, func(t *tx) error {
		put(t, key("lease", site), batch.Lease)
		if batch.Crawl == nil {
			return nil
		}
		crawl := newestFirst(batch.Crawl.ID)
		put(t, key("site", site), site)
		put(t, key("crawl", site, crawl), batch.Crawl)
		for _, blob := range batch.Blobs {
			if name := key("blob", site, string(blob.Hash)); !t.has(name) {
				if len(blob.Data) == 0 {
					return fmt.Errorf("blob %s: %w", blob.Hash, storage.ErrNotFound)
				}
				put(t, name, blob.Data)
			}
			put(t, key("ref", site, crawl, string(blob.Hash)), blob.Kind)
		}
		for _, queued := range batch.Queued {
			put(t, key("queue", site, crawl, queued.URL), queued)
		}
		for _, page := range batch.Pages {
			put(t, key("page", site, crawl, page.URL), page)
			t.delete(key("queue", site, crawl, page.URL))
		}
		for _, node := range batch.Graph {
			put(t, key("graph", site, crawl, node.URL), node.Graph)
		}
		return nil
	})
}

func (s store) Delete(ctx context.Context, deletion storage.Deletion) error {
	site, crawl := deletion.Lease.Site, newestFirst(deletion.Crawl)
	return s.leased(ctx, deletion.Lease, func(t *tx) error {
		if deletion.Scope == storage.DeleteSite {
			deleteUnder(t, []string{"lease", "site", "crawl", "page", "graph", "queue", "ref", "blob", "document"}, key(site))
			return nil
		}
		if !t.has(key("crawl", site, crawl)) {
			return nil
		}
		crawls := list[storage.Crawl](t, key("crawl", site), storage.Range{Limit: math.MaxInt})
		for ref := range t.keys(key("ref", site, crawl), "") {
			if kind, _ := get[storage.BlobKind](t, ref); deletion.Scope == storage.DeleteHTML && kind != storage.BlobHTML {
				continue
			}
			t.delete(ref)
			hash := strings.Split(ref, "\x00")[3]
			if !slices.ContainsFunc(crawls, func(c storage.Crawl) bool { return t.has(key("ref", site, newestFirst(c.ID), hash)) }) {
				t.delete(key("blob", site, hash))
			}
		}
		if deletion.Scope == storage.DeleteHTML {
			return nil
		}
		deleteUnder(t, []string{"crawl", "page", "graph", "queue"}, key(site, crawl))
		for name := range t.keys(key("document", site), "") {
			if document, _ := get[storage.Document](t, name); document.Crawl == deletion.Crawl {
				t.delete(name)
			}
		}
		if len(crawls) == 1 {
			t.delete(key("site", site))
		}
		return nil
	})
}

func deleteUnder(t *tx, tables []string, prefix string) {
	for _, table := range tables {
		for name := range t.keys(key(table)+prefix, "") {
			t.delete(name)
		}
	}
}

func list[T any](t *tx, prefix string, span storage.Range) (values []T) {
	for name := range t.keys(prefix, span.From) {
		value, _ := get[T](t, name)
		values = append(values, value)
		if len(values) == span.Limit {
			break
		}
	}
	return values
}

// read returns what a function finds in a transaction.
func read[T any](ctx context.Context, s store, find func(*tx) T) (found T, err error) {
	err = s.db.transact(ctx, func(t *tx) error {
		found = find(t)
		return nil
	})
	return found, err
}

func (s store) Sites(ctx context.Context, span storage.Range) ([]string, error) {
	return read(ctx, s, func(t *tx) []string { return list[string](t, key("site"), span) })
}

func (s store) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	return read(ctx, s, func(t *tx) []storage.Crawl {
		return list[storage.Crawl](t, key("crawl", site), storage.Range{From: newestFirst(maxID), Limit: limit})
	})
}

func (s store) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	return read(ctx, s, func(t *tx) []storage.Page {
		pages := list[storage.Page](t, key("page", site, newestFirst(crawl)), span)
		for i := range pages {
			pages[i].Graph, _ = get[*storage.Graph](t, key("graph", site, newestFirst(crawl), pages[i].URL))
		}
		return pages
	})
}

func (s store) Queue(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.QueuedURL, error) {
	return read(ctx, s, func(t *tx) []storage.QueuedURL {
		return list[storage.QueuedURL](t, key("queue", site, newestFirst(crawl)), span)
	})
}

func (s store) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	return read(ctx, s, func(t *tx) map[storage.Hash][]byte {
		blobs := map[storage.Hash][]byte{}
		for _, hash := range hashes {
			if data, found := get[[]byte](t, key("blob", site, string(hash))); found {
				blobs[hash] = data
			}
		}
		return blobs
	})
}

func (s store) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	from := max(key(query.FromSite)+query.FromKey, key(query.Site)+query.Prefix)
	return read(ctx, s, func(t *tx) (documents []storage.Document) {
		for name := range t.keys(key("document"), from) {
			document, _ := get[storage.Document](t, name)
			matches := strings.HasPrefix(document.Key, query.Prefix)
			if len(documents) == query.Limit || query.Site != "" && (document.Site != query.Site || !matches) {
				break
			}
			if matches {
				documents = append(documents, document)
			}
		}
		return documents
	})
}

func (s store) PutDocuments(ctx context.Context, documents []storage.Document) error {
	return s.db.transact(ctx, func(t *tx) error {
		for _, document := range documents {
			name := key("document", document.Site, document.Key)
			switch stored, _ := get[storage.Document](t, name); {
			case stored.Version != document.Version:
				return storage.ErrConflict
			case document.Crawl != 0 && !t.has(key("crawl", document.Site, newestFirst(document.Crawl))):
				return storage.ErrNotFound
			case len(document.Value) == 0:
				t.delete(name)
			default:
				document.Version++
				put(t, name, document)
			}
		}
		return nil
	})
}

package storagetest

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// witness notes a failure instead of failing the test.
type witness struct {
	*testing.T
	failed atomic.Bool
}

func (w *witness) Errorf(string, ...any) { w.failed.Store(true) }
func (w *witness) Skip(...any)           { runtime.Goexit() }

func (w *witness) Fatalf(string, ...any) {
	w.failed.Store(true)
	runtime.Goexit()
}

// flawed is the reference adapter with some methods replaced.
type flawed struct {
	storage.Storage
	acquire   func(context.Context, storage.Lease, time.Time) error
	commit    func(context.Context, storage.Batch) error
	delete    func(context.Context, storage.Deletion) error
	pages     func(context.Context, string, int64, storage.Range) ([]storage.Page, error)
	documents func(context.Context, []storage.Document) error
}

func (f *flawed) Acquire(ctx context.Context, lease storage.Lease, now time.Time) error {
	return f.acquire(ctx, lease, now)
}
func (f *flawed) Commit(ctx context.Context, b storage.Batch) error    { return f.commit(ctx, b) }
func (f *flawed) Delete(ctx context.Context, d storage.Deletion) error { return f.delete(ctx, d) }

func (f *flawed) Pages(ctx context.Context, site string, id int64, span storage.Range) ([]storage.Page, error) {
	return f.pages(ctx, site, id, span)
}

func (f *flawed) PutDocuments(ctx context.Context, documents []storage.Document) error {
	return f.documents(ctx, documents)
}

// inSteps commits a batch's blobs, and then its pages and its queue, apart.
func inSteps(ctx context.Context, store storage.Storage, b storage.Batch, blobsFirst bool) error {
	steps := []storage.Batch{{Queued: b.Queued}, {Pages: b.Pages, Graph: b.Graph}, {Blobs: b.Blobs}}
	if blobsFirst {
		steps = []storage.Batch{steps[2], steps[0], steps[1]}
	}
	for _, step := range steps {
		step.Lease, step.Crawl = b.Lease, b.Crawl
		if err := store.Commit(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

var flaws = []struct {
	name, caughtBy string
	add            func(f *flawed, sound storage.Storage)
}{
	{"none", "", func(*flawed, storage.Storage) {}},
	{"a batch is not atomic", "a batch that fails changes nothing", func(f *flawed, sound storage.Storage) {
		f.commit = func(ctx context.Context, b storage.Batch) error { return inSteps(ctx, sound, b, false) }
	}},
	{"a batch is checked first but not atomic", "a batch that is interrupted is stored whole or not at all",
		func(f *flawed, sound storage.Storage) {
			f.commit = func(ctx context.Context, b storage.Batch) error { return inSteps(ctx, sound, b, true) }
		}},
	{"the lease token is ignored", "a write with the wrong token changes nothing", func(f *flawed, sound storage.Storage) {
		var tokens sync.Map
		f.acquire = func(ctx context.Context, lease storage.Lease, now time.Time) error {
			err := sound.Acquire(ctx, lease, now)
			if err == nil {
				tokens.Store(lease.Site, lease.Token)
			}
			return err
		}
		f.commit = func(ctx context.Context, b storage.Batch) error {
			if token, ok := tokens.Load(b.Lease.Site); ok {
				b.Lease.Token = token.(string)
			}
			return sound.Commit(ctx, b)
		}
	}},
	{"the adapter uses its own clock", "a lease keeps others out until it expires", func(f *flawed, sound storage.Storage) {
		f.acquire = func(ctx context.Context, lease storage.Lease, _ time.Time) error {
			return sound.Acquire(ctx, lease, time.Now())
		}
	}},
	{"an empty batch is dropped", "a commit renews the lease", func(f *flawed, sound storage.Storage) {
		f.commit = func(ctx context.Context, b storage.Batch) error {
			if b.Crawl == nil {
				return nil
			}
			return sound.Commit(ctx, b)
		}
	}},
	{"a field of the page is lost", "records keep their JSON form", func(f *flawed, sound storage.Storage) {
		f.pages = func(ctx context.Context, site string, id int64, span storage.Range) ([]storage.Page, error) {
			pages, err := sound.Pages(ctx, site, id, span)
			for i := range pages {
				pages[i].TLS = nil
			}
			return pages, err
		}
	}},
	{"pages are ordered without regard to case", "pages are listed in byte order", func(f *flawed, sound storage.Storage) {
		f.pages = func(ctx context.Context, site string, id int64, span storage.Range) ([]storage.Page, error) {
			pages, err := sound.Pages(ctx, site, id, span)
			slices.SortFunc(pages, func(a, b storage.Page) int { return strings.Compare(strings.ToLower(a.URL), strings.ToLower(b.URL)) })
			return pages, err
		}
	}},
	{"a reused blob is not referred to", "deleting a crawl frees what nothing else refers to", func(f *flawed, sound storage.Storage) {
		f.commit = func(ctx context.Context, b storage.Batch) error {
			b.Blobs = slices.DeleteFunc(slices.Clone(b.Blobs), func(blob storage.Blob) bool { return blob.Data == nil })
			return sound.Commit(ctx, b)
		}
	}},
	{"dropping HTML deletes the crawl", "deleting a crawl's HTML keeps the rest", func(f *flawed, sound storage.Storage) {
		f.delete = func(ctx context.Context, d storage.Deletion) error {
			d.Scope = storage.DeleteCrawl
			return sound.Delete(ctx, d)
		}
	}},
	{"crawls are deleted by the prefix of their ID", "deleting a crawl spares those whose ID starts with its own",
		func(f *flawed, sound storage.Storage) {
			f.delete = func(ctx context.Context, d storage.Deletion) error {
				if d.Scope == storage.DeleteSite {
					return sound.Delete(ctx, d)
				}
				longer := d
				longer.Crawl *= 10
				return errors.Join(sound.Delete(ctx, d), sound.Delete(ctx, longer))
			}
		}},
	{"a site's keys are joined with a colon", "deleting a site spares those whose key starts with its own",
		func(f *flawed, sound storage.Storage) {
			f.pages = func(ctx context.Context, site string, id int64, span storage.Range) ([]storage.Page, error) {
				own, err := sound.Pages(ctx, site, id, span)
				others, otherErr := sound.Pages(ctx, site+":1", id, span)
				return append(own, others...), errors.Join(err, otherErr)
			}
		}},
	{"a cache of hashes outlives their blobs", "a blob that was freed has to be sent again", func(f *flawed, sound storage.Storage) {
		var seen sync.Map
		f.commit = func(ctx context.Context, b storage.Batch) error {
			b.Blobs = slices.Clone(b.Blobs)
			for i, blob := range b.Blobs {
				if _, ok := seen.Load([2]any{b.Lease.Site, blob.Hash}); ok {
					b.Blobs[i].Data = nil
				}
			}
			if err := sound.Commit(ctx, b); err != nil {
				return err
			}
			for _, blob := range b.Blobs {
				seen.Store([2]any{b.Lease.Site, blob.Hash}, true)
			}
			return nil
		}
	}},
	{"an index of documents by crawl is only added to", "a document is deleted with the crawl that it last named",
		func(f *flawed, sound storage.Storage) {
			var named sync.Map
			f.documents = func(ctx context.Context, documents []storage.Document) error {
				for _, document := range documents {
					named.Store([3]any{document.Site, document.Key, document.Crawl}, true)
				}
				return sound.PutDocuments(ctx, documents)
			}
			f.delete = func(ctx context.Context, d storage.Deletion) error {
				if err := sound.Delete(ctx, d); err != nil || d.Scope != storage.DeleteCrawl || d.Crawl == 0 {
					return err
				}
				documents, err := sound.Documents(ctx, storage.DocumentQuery{Site: d.Lease.Site, Limit: highLimit})
				for _, document := range documents {
					if _, ok := named.Load([3]any{document.Site, document.Key, d.Crawl}); ok {
						document.Value = nil
						err = errors.Join(err, sound.PutDocuments(ctx, []storage.Document{document}))
					}
				}
				return err
			}
		}},
	{"a document is cut at 4 MiB", "a document's crawl must be stored", func(f *flawed, sound storage.Storage) {
		f.documents = func(ctx context.Context, documents []storage.Document) error {
			documents = slices.Clone(documents)
			for i, document := range documents {
				documents[i].Value = document.Value[:min(len(document.Value), 4<<20)]
			}
			return sound.PutDocuments(ctx, documents)
		}
	}},
	{"the caller's pages are sorted", "a call does not change its arguments", func(f *flawed, sound storage.Storage) {
		f.commit = func(ctx context.Context, b storage.Batch) error {
			slices.SortStableFunc(b.Pages, func(a, b storage.Page) int { return strings.Compare(a.URL, b.URL) })
			return sound.Commit(ctx, b)
		}
	}},
	{"documents are written one by one", "documents are written together or not at all", func(f *flawed, sound storage.Storage) {
		f.documents = func(ctx context.Context, documents []storage.Document) (err error) {
			for i := range documents {
				err = errors.Join(err, sound.PutDocuments(ctx, documents[i:i+1]))
			}
			return err
		}
	}},
	{"a conflict goes unreported", "a document is written only at the version that is stored", func(f *flawed, sound storage.Storage) {
		f.documents = func(ctx context.Context, documents []storage.Document) error {
			if err := sound.PutDocuments(ctx, documents); !errors.Is(err, storage.ErrConflict) {
				return err
			}
			return nil
		}
	}},
}

func TestFlawedAdaptersAreCaught(t *testing.T) {
	for _, flaw := range flaws {
		t.Run(flaw.name, func(t *testing.T) {
			var failures []string
			for _, check := range allChecks() {
				if flaw.caughtBy != "" && check.name != flaw.caughtBy {
					continue
				}
				sound := memory.New()
				store := &flawed{sound, sound.Acquire, sound.Commit, sound.Delete, sound.Pages, sound.PutDocuments}
				flaw.add(store, sound)
				w := &witness{T: t}
				var running sync.WaitGroup
				running.Go(func() { check.run(newSuite(w, func() storage.Storage { return store })) })
				running.Wait()
				if w.failed.Load() {
					failures = append(failures, check.name)
				}
			}
			if got := strings.Join(failures, "; "); got != flaw.caughtBy {
				t.Errorf("the checks that failed are %q, want %q", got, flaw.caughtBy)
			}
		})
	}
}

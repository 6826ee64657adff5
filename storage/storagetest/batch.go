package storagetest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

var batchChecks = []check{
	{"a batch replaces the crawl's record and keeps its contents", func(s *suite) {
		lease := s.acquire(site)
		s.commitFull(lease, 1, "x")
		s.put(crawlDocument(site, "k", 1))
		want := s.snapshot(site, 1, "x")
		want.Crawls = []storage.Crawl{{Site: site, ID: 1, State: storage.CrawlFinished}}
		s.commit(lease, 1, storage.Batch{Crawl: &want.Crawls[0]})
		equal(s, "the crawl", s.snapshot(site, 1, "x"), want)
	}},
	{"crawls of one site keep their own pages and queues", func(s *suite) {
		lease := s.acquire(site)
		s.commitFull(lease, 1, "x")
		s.commit(lease, 10, storage.Batch{Pages: pages("x/1", "x/3")})
		equal(s, "the first crawl's pages", pageURLs(s.pages(site, 1)), []string{"x/1", "x/2"})
		equal(s, "the first crawl's queue", queuedURLs(s.queue(site, 1)), []string{"x/3"})
		equal(s, "the second crawl's pages", s.pages(site, 10), pages("x/1", "x/3"))
		equal(s, "the second crawl's queue", s.queue(site, 10), nil)
	}},
	{"pages leave the queue", func(s *suite) {
		lease := s.acquire(site)
		s.commit(lease, 1, storage.Batch{Queued: queued("a", "b")})
		s.commit(lease, 1, storage.Batch{Queued: queued("c", "d"), Pages: pages("a", "c", "e")})
		equal(s, "queue", queuedURLs(s.queue(site, 1)), []string{"b", "d"})
		equal(s, "pages", pageURLs(s.pages(site, 1)), []string{"a", "c", "e"})
	}},
	{"a later page or queue entry replaces one with its URL", func(s *suite) {
		lease := s.acquire(site)
		s.commit(lease, 1, storage.Batch{
			Queued: []storage.QueuedURL{{URL: "q", Hold: storage.HoldTooDeep}}, Pages: []storage.Page{{URL: "p", Title: "old"}},
		})
		queue := []storage.QueuedURL{{URL: "q", Order: 2}, {URL: "q", Order: 3}}
		pages := []storage.Page{{URL: "p", Status: 2}, {URL: "p", Status: 3}}
		s.commit(lease, 1, storage.Batch{Queued: queue, Pages: pages})
		equal(s, "queue", s.queue(site, 1), queue[1:])
		equal(s, "pages", s.pages(site, 1), pages[1:])
	}},
	{"a page has the graph last committed for it", func(s *suite) {
		lease := s.acquire(site)
		s.commit(lease, 1, storage.Batch{Pages: pages("a", "b", "c", "d")})
		first := storage.Graph{Depth: new(0), BrokenLinks: []string{"x"}, DuplicateGroup: 1, InSitemap: true}
		s.commit(lease, 1, storage.Batch{Graph: []storage.PageGraph{{URL: "a", Graph: first}, {URL: "b", Graph: first}, {URL: "c"}}})
		s.commit(lease, 1, storage.Batch{Graph: []storage.PageGraph{{URL: "b", Graph: storage.Graph{Inbound: 2}}}})
		s.commit(lease, 2, storage.Batch{Pages: pages("a", "d"), Graph: []storage.PageGraph{{URL: "a"}, {URL: "d"}}})
		graphs := mapped(s.pages(site, 1), func(page storage.Page) *storage.Graph { return page.Graph })
		equal(s, "graphs", graphs, []*storage.Graph{&first, {Inbound: 2}, {}, nil})
	}},
	{"a blob is stored once per hash", func(s *suite) {
		lease := s.acquire(site)
		big := storage.Blob{Kind: "a kind of the future", Hash: storage.Hash(strings.Repeat("h", 64)), Data: largeValue()}
		a, upper := blob(storage.BlobText, "a"), blob(storage.BlobText, "A")
		s.commitBlobs(lease, 1, a, big, a, upper)
		s.commit(lease, 2, storage.Batch{Blobs: []storage.Blob{a, {Kind: upper.Kind, Hash: upper.Hash}}})
		s.wantBlobs("blobs", []storage.Hash{"a", "absent", "A", "a"}, "a", "A")
		if got := s.blobs(site, big.Hash)[big.Hash]; !bytes.Equal(got, big.Data) {
			s.Errorf("a blob of %d bytes came back changed, with %d", len(big.Data), len(got))
		}
	}},
	{"a blob keeps the data that it was first stored with", func(s *suite) {
		lease := s.acquire(site)
		s.commitBlobs(lease, 1, blob(storage.BlobText, "a"))
		s.commitBlobs(lease, 2, storage.Blob{Kind: storage.BlobText, Hash: "a", Data: []byte("packed in another way")})
		s.wantBlobs("blobs", []storage.Hash{"a"}, "a")
	}},
	{"a large batch is stored whole", func(s *suite) {
		b := batch(s.acquire(site), 1)
		var hashes []storage.Hash
		for i := range 1200 {
			url := fmt.Sprintf("%04d", i)
			b.Pages = append(b.Pages, pages(url)...)
			b.Blobs = append(b.Blobs, blob(storage.BlobText, storage.Hash(url)))
			b.Queued = append(b.Queued, queued("q"+url)...)
			b.Graph = append(b.Graph, storage.PageGraph{URL: url, Graph: storage.Graph{Inbound: i}})
			hashes = append(hashes, storage.Hash(url))
		}
		s.commit(b.Lease, 1, b)
		equal(s, "pages and their graphs", mapped(s.pages(site, 1), func(page storage.Page) storage.PageGraph {
			return storage.PageGraph{URL: page.URL, Graph: *cmp.Or(page.Graph, &storage.Graph{Inbound: -1})}
		}), b.Graph)
		equal(s, "queue", s.queue(site, 1), b.Queued)
		s.wantBlobs("blobs", hashes, hashes...)
	}},
	{"keys may be as long as their limits", func(s *suite) {
		// Varied, because a database may compress a key before it checks its length.
		var long string
		for i := 0; len(long) < storage.MaxKeyBytes; i++ {
			long += fmt.Sprintf("%x", sha256.Sum256([]byte{byte(i)}))
		}
		site := long[:storage.MaxSiteBytes]
		keys := []string{long[:storage.MaxKeyBytes-1] + "a", long[:storage.MaxKeyBytes-1] + "b"}
		s.commit(s.acquire(site), 1, storage.Batch{Pages: pages(keys[0]), Queued: queued(keys[1])})
		s.put(newDocument(site, keys[0]), newDocument(site, keys[1]))
		equal(s, "page and queued URL", append(pageURLs(s.pages(site, 1)), queuedURLs(s.queue(site, 1))...), keys)
		equal(s, "documents", s.keysOf(site), keys)
	}},
	{"a batch that fails changes nothing", func(s *suite) {
		lease := s.acquire(site)
		s.commitFull(lease, 1, "x")
		s.commitFull(s.acquire(otherSite), 1, "theirs")
		unchanged := s.watch(site, 1, "x", "y")
		for _, id := range []int64{1, 2} {
			b := fullBatch(lease, id, "y")
			b.Lease.Expires = epoch.Add(time.Hour)
			b.Pages = append(b.Pages, pages("x/3")...)
			b.Blobs = append(b.Blobs, storage.Blob{Kind: storage.BlobHTML, Hash: "theirs"})
			s.wantError(s.tryCommit(b), storage.ErrNotFound, "Commit of a blob that has no data and is not stored")
		}
		unchanged("the crawl")
		s.must(s.tryCommit(fullBatch(lease, 1, "y")), "Commit after a failure")
		equal(s, "pages", pageURLs(s.pages(site, 1)), []string{"x/1", "x/2", "y/1", "y/2"})
		s.must(errorOf(s.takeOver(time.Minute)), "Acquire after a failed renewal")
	}},
	{"a batch that is interrupted is stored whole or not at all", func(s *suite) {
		lease := s.acquire(site)
		for id := int64(1); id <= 25; id++ {
			name := fmt.Sprint("x", id)
			ctx, cancel := context.WithCancel(s.Context())
			err := s.writer.Commit(&countdown{Context: ctx, cancel: cancel, limit: id}, fullBatch(lease, id, name))
			cancel()
			got := s.snapshot(site, id, storage.Hash(name))
			counts := []int{len(got.Pages), len(got.Queue), len(got.Blobs), 0}
			if slices.Contains(crawlIDs(got.Crawls), id) {
				counts[3] = 1
			}
			// A database may have committed by the time its client gives up.
			if whole := slices.Equal(counts, []int{2, 1, 1, 1}); !whole && (err == nil || slices.Max(counts) > 0) {
				s.Fatalf("Commit returned %v and left %v of 2 pages, 1 queued URL, 1 blob and 1 crawl", err, counts)
			}
		}
	}},
	{"a reader never sees part of a batch", func(s *suite) {
		const batches, size = 30, 10
		lease := s.acquire(site)
		var writing sync.WaitGroup
		var done atomic.Bool
		defer writing.Wait()
		writing.Go(func() {
			defer done.Store(true)
			for n := range batches {
				b := batch(lease, 1)
				b.Crawl.Counts.OK = (n + 1) * size
				b.Queued = queued(fmt.Sprintf("%02d/0", n+1))
				for i := range size {
					b.Pages = append(b.Pages, pages(fmt.Sprintf("%02d/%d", n, i))...)
				}
				if err := s.tryCommit(b); err != nil {
					s.Errorf("Commit: %v", err)
				}
			}
		})
		for range 2000 {
			last := done.Load()
			before := s.crawls(site)
			pages := len(s.pages(site, 1))
			queue := s.queue(site, 1)
			after := s.crawls(site)
			if pages%size != 0 || len(before) > 0 && pages < before[0].Counts.OK ||
				pages > 0 && (len(queue) != 1 || len(after) == 0 || pages > after[0].Counts.OK) {
				s.Fatalf("saw %d pages and the queue %v between the records %+v and %+v; "+
					"each batch has %d pages and leaves one URL queued", pages, queue, before, after, size)
			} else if last {
				break
			}
		}
	}},
}

// countdown is a context that ends once it has been consulted a number of times, and so at each step of an adapter's work in turn.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	limit  int64
	calls  atomic.Int64
}

// count returns the context, having ended it if this call is one too many.
func (c *countdown) count() context.Context {
	if c.calls.Add(1) > c.limit {
		c.cancel()
	}
	return c.Context
}

func (c *countdown) Err() error            { return c.count().Err() }
func (c *countdown) Done() <-chan struct{} { return c.count().Done() }

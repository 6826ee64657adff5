package storagetest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

var generalChecks = []check{
	{"reading what is not there gives an empty result", func(s *suite) {
		equal(s, "sites", s.sites(), nil)
		equal(s, "an unknown site", s.snapshot(site, 1, "x"), snapshot{})
		s.commitFull(s.acquire(site), 1, "x")
		equal(s, "an unknown crawl's pages", s.pages(site, 2), nil)
		equal(s, "an unknown crawl's queue", s.queue(site, 2), nil)
		equal(s, "no blobs", s.blobs(site), nil)
	}},
	{"records keep their JSON form", func(s *suite) {
		crawl, page, next, graph := filled[storage.Crawl](), filled[storage.Page](), filled[storage.QueuedURL](), filled[storage.Graph]()
		crawl.Site = site
		page.Graph = nil
		next.URL = "next"
		long := strings.Repeat("é", 2000)
		for _, field := range []*string{&crawl.Error, &page.FinalURL, &page.Title, &page.Description, &page.H1, &page.Canonical} {
			*field = long
		}
		sparse := storage.Page{URL: "~"}
		s.commit(s.acquire(site), crawl.ID, storage.Batch{
			Crawl: &crawl, Pages: []storage.Page{page, sparse}, Queued: []storage.QueuedURL{next},
			Graph: []storage.PageGraph{{URL: page.URL, Graph: graph}},
		})
		page.Graph = &graph
		sameJSON(s, "crawls", s.crawls(site), []storage.Crawl{crawl})
		sameJSON(s, "pages", s.pages(site, crawl.ID), []storage.Page{page, sparse})
		sameJSON(s, "queue", s.queue(site, crawl.ID), []storage.QueuedURL{next})
	}},
	{"a handle opened later sees what was written", func(s *suite) {
		s.commitFull(s.acquire(site), 1, "x")
		s.put(newDocument(site, "k"))
		want := s.snapshot(site, 1, "x")
		s.reader = s.open()
		equal(s, "pages", pageURLs(want.Pages), []string{"x/1", "x/2"})
		equal(s, "the crawl", s.snapshot(site, 1, "x"), want)
	}},
	{"sites share nothing", func(s *suite) {
		mine, theirs := s.acquire(site), s.acquire(otherSite)
		s.commitFull(theirs, 1, "x")
		s.put(crawlDocument(otherSite, "k", 1))
		unchanged := s.watch(otherSite, 1, "x")
		equal(s, "a site that has written nothing", s.snapshot(site, 1, "x"), snapshot{})
		equal(s, "the same key in upper case", s.snapshot("EXAMPLE.TEST.OTHER", 1, "x"), snapshot{})

		b := fullBatch(mine, 1, "x")
		b.Blobs[0].Data = []byte("mine")
		b.Pages = pages("x/1", "x/3")
		s.must(s.tryCommit(b), "Commit")
		equal(s, "a blob whose hash another site has", string(s.blobs(site, "x")["x"]), "mine")
		s.deleteCrawl(mine, 1)
		unchanged("the other site")
	}},
	{"a call whose context has ended returns its error", func(s *suite) {
		lease := s.acquire(site)
		s.commitFull(lease, 1, "x")
		unchanged := s.watch(site, 1, "x", "y")
		ctx, cancel := context.WithCancel(s.Context())
		cancel()
		w := s.writer
		for name, err := range map[string]error{
			"Acquire":      w.Acquire(ctx, s.newLease(otherSite, epoch.Add(time.Hour)), epoch),
			"Commit":       w.Commit(ctx, fullBatch(lease, 1, "y")),
			"Delete":       w.Delete(ctx, storage.Deletion{Lease: lease, Scope: storage.DeleteCrawl, Crawl: 1}),
			"PutDocuments": w.PutDocuments(ctx, []storage.Document{newDocument(site, "k")}),
			"Sites":        errorOf(w.Sites(ctx, all)),
			"Crawls":       errorOf(w.Crawls(ctx, site, 1, 1)),
			"Pages":        errorOf(w.Pages(ctx, site, 1, all)),
			"Queue":        errorOf(w.Queue(ctx, site, 1, all)),
			"Blobs":        errorOf(w.Blobs(ctx, site, []storage.Hash{"x"})),
			"Documents":    errorOf(w.Documents(ctx, storage.DocumentQuery{Limit: 1})),
		} {
			s.wantError(err, context.Canceled, name)
		}
		unchanged("the crawl")
		s.acquire(otherSite)
	}},
	{"the adapter shares no memory with its caller", func(s *suite) {
		b := fullBatch(s.acquire(site), 1, "x")
		b.Crawl.Incomplete = []storage.Reason{"a"}
		b.Pages[0].Header = http.Header{"A": {"b"}}
		b.Graph[0].Graph = storage.Graph{Depth: new(1), BrokenLinks: []string{"a"}}
		documents := []storage.Document{newDocument(site, "k")}
		s.must(s.tryCommit(b), "Commit")
		s.put(documents...)
		read := s.snapshot(site, 1, "x")
		want := result(json.Marshal(read))(s, "encoding")
		if len(read.Crawls) == 0 || len(read.Crawls[0].Incomplete) == 0 || len(read.Pages) == 0 || read.Pages[0].Graph == nil ||
			read.Pages[0].Graph.Depth == nil || len(read.Pages[0].Graph.BrokenLinks) == 0 || len(read.Pages[0].Header["A"]) == 0 ||
			len(read.Blobs["x"]) == 0 || len(read.Documents) == 0 || len(read.Documents[0].Value) == 0 {
			s.Fatalf("what was written is not all there: %s", want)
		}

		b.Crawl.Incomplete[0], read.Crawls[0].Incomplete[0] = "?", "?"
		b.Pages[0].Header["A"][0], read.Pages[0].Header["A"][0] = "?", "?"
		*b.Graph[0].Graph.Depth, *read.Pages[0].Graph.Depth = 9, 9
		b.Graph[0].Graph.BrokenLinks[0], read.Pages[0].Graph.BrokenLinks[0] = "?", "?"
		b.Blobs[0].Data[0], read.Blobs["x"][0] = '?', '?'
		documents[0].Value[0], read.Documents[0].Value[0] = '?', '?'
		got := result(json.Marshal(s.snapshot(site, 1, "x")))(s, "encoding")
		equal(s, "what is stored, after the caller changed its values", string(got), string(want))
	}},
	{"a call does not change its arguments", func(s *suite) {
		lease := s.acquire(site)
		arguments := func() (storage.Batch, []storage.Document, []storage.Hash) {
			b := fullBatch(lease, 1, "x")
			b.Blobs = append(b.Blobs, blob(storage.BlobText, "a"), blob(storage.BlobText, "a"))
			b.Pages = append(b.Pages, pages("a")...)
			b.Queued = append(b.Queued, queued("a", "b")...)
			return b, []storage.Document{newDocument(site, "b"), newDocument(site, "a")}, []storage.Hash{"x", "x", "absent", "a"}
		}
		b, documents, hashes := arguments()
		s.must(s.tryCommit(b), "Commit")
		s.put(documents...)
		s.blobs(site, hashes...)
		wantBatch, wantDocuments, wantHashes := arguments()
		equal(s, "the batch given to Commit", b, wantBatch)
		equal(s, "the documents given to PutDocuments", documents, wantDocuments)
		equal(s, "the hashes given to Blobs", hashes, wantHashes)
	}},
	{"many goroutines can write and read at once", func(s *suite) {
		const writers, batches = 6, 5
		var group sync.WaitGroup
		for i := range writers {
			lease := s.acquire(fmt.Sprint("site-", i))
			store := []storage.Storage{s.writer, s.reader}[i%2]
			group.Go(func() {
				for n := range batches {
					err := store.Commit(s.Context(), fullBatch(lease, 1, fmt.Sprint(n)))
					got, readErr := store.Pages(s.Context(), lease.Site, 1, all)
					if err != nil || readErr != nil || len(got) != 2*(n+1) {
						s.Errorf("%s after %d batches: %d pages, errors %v and %v", lease.Site, n+1, len(got), err, readErr)
					}
				}
			})
		}
		group.Wait()
	}},
}

func errorOf[T any](_ T, err error) error { return err }

// filled returns a record with a different value in every field, so that the check
// covers fields as soon as they are added.
func filled[T any]() (record T) {
	fill(reflect.ValueOf(&record).Elem(), new(int64))
	return record
}

func fill(v reflect.Value, n *int64) {
	*n++
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(epoch.Add(time.Duration(*n) * time.Millisecond)))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes(fmt.Appendf(nil, `{"z":%d,"a":[1.50,"\u0000"]}`, *n))
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprintf("%d <é日😀> '\"\\%%_\n", *n))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.Int64:
		v.SetInt(*n + 1<<40)
	case v.CanInt():
		v.SetInt(*n)
	case v.CanFloat():
		v.SetFloat(float64(*n) + 0.123456)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), n)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(1), n)
		fill(v.Index(0), n)
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, n)
		fill(value, n)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	default:
		for _, field := range v.Fields() {
			fill(field, n)
		}
	}
}

func reversed() []string {
	keys := slices.Clone(awkwardKeys)
	slices.Reverse(keys)
	return keys
}

// checkRanges checks a list that holds the awkward keys.
func (s *suite) checkRanges(list func(storage.Range) []string) {
	s.Helper()
	want := func(span storage.Range, want []string) {
		equal(s, fmt.Sprintf("the range %+v", span), list(span), want)
	}
	want(all, awkwardKeys)
	for i, key := range awkwardKeys {
		want(storage.Range{From: key, Limit: 3}, awkwardKeys[i:min(i+3, len(awkwardKeys))])
		want(storage.Range{From: key + "\x01", Limit: 1}, awkwardKeys[i+1:min(i+2, len(awkwardKeys))])
	}
}

var listChecks = []check{
	{"sites are listed in byte order if they have a crawl", func(s *suite) {
		for _, key := range reversed() {
			lease := s.acquire(key)
			s.createCrawl(lease, 1)
			s.createCrawl(lease, 2)
		}
		s.acquire("a, only leased")
		s.put(newDocument("a, only documents", "k"))
		s.checkRanges(func(span storage.Range) []string { return result(s.reader.Sites(s.Context(), span))(s, "listing") })
	}},
	{"crawls are listed from the highest ID", func(s *suite) {
		lease := s.acquire(site)
		for _, id := range []int64{9, 100, 1, 10, 2} {
			s.createCrawl(lease, id)
		}
		equal(s, "all crawls", crawlIDs(s.crawls(site)), []int64{100, 10, 9, 2, 1})
		for maxID, want := range map[int64][]int64{10: {10, 9}, 8: {2, 1}, 1: {1}, 0: nil} {
			got := result(s.reader.Crawls(s.Context(), site, maxID, 2))(s, "Crawls")
			equal(s, fmt.Sprint("two crawls up to ", maxID), crawlIDs(got), want)
		}
	}},
	{"a list is as long as its limit allows", func(s *suite) {
		const many = 300
		lease := s.acquire(site)
		var documents []storage.Document
		for i := range many {
			s.createCrawl(lease, int64(i+1))
			s.createCrawl(s.acquire(fmt.Sprint(i)), 1)
			documents = append(documents, newDocument(site, fmt.Sprint(i)))
		}
		s.put(documents...)
		equal(s, "sites, crawls and documents", []int{len(s.sites()), len(s.crawls(site)), len(s.allDocuments())},
			[]int{many + 1, many, many})
	}},
	{"pages are listed in byte order", func(s *suite) {
		s.commit(s.acquire(site), 1, storage.Batch{Pages: pages(reversed()...), Queued: queued("a!", "b")})
		s.checkRanges(func(span storage.Range) []string {
			return pageURLs(result(s.reader.Pages(s.Context(), site, 1, span))(s, "listing"))
		})
	}},
	{"the queue is listed in byte order", func(s *suite) {
		s.commit(s.acquire(site), 1, storage.Batch{Queued: queued(awkwardKeys...), Pages: pages("a!", "b")})
		s.checkRanges(func(span storage.Range) []string {
			return queuedURLs(result(s.reader.Queue(s.Context(), site, 1, span))(s, "listing"))
		})
	}},
}

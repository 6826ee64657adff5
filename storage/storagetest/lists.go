package storagetest

import (
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

// reversed returns the awkward keys out of order.
func reversed() []string {
	keys := slices.Clone(awkwardKeys)
	slices.Reverse(keys)
	return keys
}

// checkRanges checks a list that holds the awkward keys.
func (s *suite) checkRanges(list func(storage.Range) ([]string, error)) {
	s.Helper()
	want := func(span storage.Range, want []string) {
		got, err := list(span)
		s.must(err, "listing")
		equal(s, fmt.Sprintf("the range %+v", span), got, want)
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
		s.checkRanges(func(span storage.Range) ([]string, error) { return s.reader.Sites(s.Context(), span) })
	}},
	{"crawls are listed from the highest ID", func(s *suite) {
		lease := s.acquire(site)
		for _, id := range []int64{9, 100, 1, 10, 2} {
			s.createCrawl(lease, id)
		}
		equal(s, "all crawls", crawlIDs(s.crawls(site)), []int64{100, 10, 9, 2, 1})
		for maxID, want := range map[int64][]int64{10: {10, 9}, 8: {2, 1}, 1: {1}, 0: nil} {
			got, err := s.reader.Crawls(s.Context(), site, maxID, 2)
			s.must(err, "Crawls")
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
		s.checkRanges(func(span storage.Range) ([]string, error) {
			pages, err := s.reader.Pages(s.Context(), site, 1, span)
			return pageURLs(pages), err
		})
	}},
	{"the queue is listed in byte order", func(s *suite) {
		s.commit(s.acquire(site), 1, storage.Batch{Queued: queued(awkwardKeys...), Pages: pages("a!", "b")})
		s.checkRanges(func(span storage.Range) ([]string, error) {
			queue, err := s.reader.Queue(s.Context(), site, 1, span)
			return queuedURLs(queue), err
		})
	}},
	{"LinkIndex finds the pages that link to a URL", func(s *suite) {
		index, ok := s.reader.(storage.LinkIndex)
		if !ok {
			s.Skip("the adapter has no link index, which is optional")
		}
		links := func(hash storage.Hash, targets ...storage.LinkTarget) storage.Blob {
			b := blob(storage.BlobLinks, hash)
			b.Targets = targets
			return b
		}
		page := func(url string, links storage.Hash) storage.Page {
			return storage.Page{URL: url, Blobs: storage.PageBlobs{Links: links}}
		}
		x, y := storage.LinkTarget{URL: "x"}, storage.LinkTarget{URL: "y", Nofollow: true}
		lease := s.acquire(site)
		s.commit(lease, 1, storage.Batch{
			Blobs: []storage.Blob{links("xy", x, y), links("y", y), links("none")},
			Pages: []storage.Page{page("c", "xy"), page("a", "xy"), page("b", "y"), page("d", "none"), page("e", "")},
		})
		s.commit(s.acquire(otherSite), 1, storage.Batch{Blobs: []storage.Blob{links("xy", x)}, Pages: []storage.Page{page("theirs", "xy")}})
		want := func(crawl int64, targets []string, want ...string) {
			got, err := index.LinkSources(s.Context(), site, crawl, targets)
			s.must(err, "LinkSources")
			equal(s, fmt.Sprintf("the sources of %q in crawl %d", targets, crawl), got, want)
		}
		want(1, []string{"x"}, "a", "c")
		want(1, []string{"y", "x"}, "a", "b", "c")
		want(1, []string{"a", "z"})

		// A blob that is reused comes without its targets, and outlives its first crawl.
		s.commit(lease, 2, storage.Batch{
			Blobs: []storage.Blob{{Kind: storage.BlobLinks, Hash: "y"}}, Pages: []storage.Page{page("f", "y")},
		})
		s.delete(lease, storage.DeleteCrawl, 1)
		want(2, []string{"x", "y"}, "f")
		want(1, []string{"x", "y"})
	}},
}

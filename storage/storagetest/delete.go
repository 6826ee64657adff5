package storagetest

import (
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

var sharedHashes = []storage.Hash{"html1", "html2", "html12", "text1", "text2", "text12"}

// twoCrawls stores crawls 1 and 2. Each blob's name ends in the crawls that refer to it.
func (s *suite) twoCrawls() storage.Lease {
	lease := s.acquire(site)
	for id, name := range []storage.Hash{1: "1", 2: "2"} {
		if id == 0 {
			continue
		}
		b := fullBatch(lease, int64(id), "x")
		b.Blobs = []storage.Blob{
			blob(storage.BlobHTML, "html"+name), blob(storage.BlobText, "text"+name), blob(storage.BlobHTML, "html12"), blob(storage.BlobText, "text12"),
		}
		if id == 2 {
			b.Blobs[3].Data = nil
		}
		s.commit(lease, int64(id), b)
		s.must(s.put(storage.Document{Site: site, Key: string(name), Crawl: int64(id), Value: []byte("v")}), "PutDocuments")
	}
	s.must(s.put(storage.Document{Site: site, Key: "own", Value: []byte("v")}), "PutDocuments")
	return lease
}

var deleteChecks = []check{
	{"deleting a crawl frees what nothing else refers to", func(s *suite) {
		lease := s.twoCrawls()
		second := s.snapshot(site, 2)
		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Crawl: 1}), "Delete")
		equal(s, "crawls", crawlIDs(s.crawls(site)), []int64{2})
		equal(s, "its pages", s.pages(site, 1), nil)
		equal(s, "its queue", s.queue(site, 1), nil)
		equal(s, "the other crawl's pages", s.pages(site, 2), second.Pages)
		equal(s, "the other crawl's queue", s.queue(site, 2), second.Queue)
		equal(s, "documents", s.documentKeys(storage.DocumentQuery{Site: site}), []string{"2", "own"})
		s.wantBlobs("blobs", sharedHashes, "html2", "html12", "text2", "text12")

		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Crawl: 2}), "Delete")
		s.wantBlobs("blobs after the last crawl", sharedHashes)
		equal(s, "sites", s.sites(), nil)
		equal(s, "documents after the last crawl", s.documentKeys(storage.DocumentQuery{Site: site}), []string{"own"})

		s.commit(lease, 3, storage.Batch{Pages: pages("new", "x/1")})
		equal(s, "the pages of a crawl made afterwards", s.pages(site, 3), pages("new", "x/1"))
		equal(s, "its queue", s.queue(site, 3), nil)
	}},
	{"deleting a crawl's HTML keeps the rest", func(s *suite) {
		lease := s.twoCrawls()
		before := s.snapshot(site, 1)
		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Crawl: 1, OnlyHTML: true}), "Delete")
		equal(s, "the crawl", s.snapshot(site, 1), before)
		s.wantBlobs("blobs", sharedHashes, "html2", "html12", "text1", "text2", "text12")
		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Crawl: 2}), "Delete")
		s.wantBlobs("blobs after the other crawl", sharedHashes, "text1", "text12")
	}},
	{"deleting a crawl that is not there does nothing", func(s *suite) {
		lease := s.twoCrawls()
		before := s.snapshot(site, 1, sharedHashes...)
		for _, deletion := range []storage.Deletion{{Lease: lease, Crawl: 3}, {Lease: lease, Crawl: 3, OnlyHTML: true}, {Lease: lease}} {
			s.must(s.writer.Delete(s.Context(), deletion), "Delete")
		}
		equal(s, "the site", s.snapshot(site, 1, sharedHashes...), before)
	}},
	{"deleting leaves the lease as it is", func(s *suite) {
		lease := s.acquire(site)
		s.commit(lease, 1, storage.Batch{})
		lease.Expires = time.Unix(0, 0)
		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Crawl: 1}), "Delete")
		s.wantError(errorOf(s.takeOver(0)), storage.ErrLeased, "Acquire")
	}},
}

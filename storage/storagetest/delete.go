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
		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Scope: storage.DeleteCrawl, Crawl: 1}), "Delete")
		equal(s, "crawls", crawlIDs(s.crawls(site)), []int64{2})
		equal(s, "its pages", s.pages(site, 1), nil)
		equal(s, "its queue", s.queue(site, 1), nil)
		equal(s, "the other crawl's pages", s.pages(site, 2), second.Pages)
		equal(s, "the other crawl's queue", s.queue(site, 2), second.Queue)
		equal(s, "documents", s.documentKeys(storage.DocumentQuery{Site: site}), []string{"2", "own"})
		s.wantBlobs("blobs", sharedHashes, "html2", "html12", "text2", "text12")

		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Scope: storage.DeleteCrawl, Crawl: 2}), "Delete")
		s.wantBlobs("blobs after the last crawl", sharedHashes)
		equal(s, "sites", s.sites(), nil)
		equal(s, "documents after the last crawl", s.documentKeys(storage.DocumentQuery{Site: site}), []string{"own"})

		s.commit(lease, 3, storage.Batch{Pages: pages("new", "x/1")})
		equal(s, "the pages of a crawl made afterwards", s.pages(site, 3), pages("new", "x/1"))
		equal(s, "its queue", s.queue(site, 3), nil)
	}},
	{"deleting a crawl's HTML keeps the rest", func(s *suite) {
		lease := s.twoCrawls()
		var others []storage.Hash
		for _, kind := range []storage.BlobKind{storage.BlobLinks, storage.BlobDetails, storage.BlobSignature, storage.BlobRobots, storage.BlobSitemap, "a later kind"} {
			others = append(others, storage.Hash(kind))
			s.commit(lease, 1, storage.Batch{Blobs: []storage.Blob{blob(kind, storage.Hash(kind))}})
		}
		before := s.snapshot(site, 1, others...)
		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Scope: storage.DeleteHTML, Crawl: 1}), "Delete")
		equal(s, "the crawl", s.snapshot(site, 1, others...), before)
		s.wantBlobs("blobs", sharedHashes, "html2", "html12", "text1", "text2", "text12")
		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Scope: storage.DeleteCrawl, Crawl: 2}), "Delete")
		s.wantBlobs("blobs after the other crawl", sharedHashes, "text1", "text12")
	}},
	{"deleting a site leaves nothing of it", func(s *suite) {
		lease := s.twoCrawls()
		s.must(s.writer.Commit(s.Context(), fullBatch(s.acquire(otherSite), 1, "html1")), "Commit")
		s.must(s.put(document(otherSite, "own", 0, "v")), "PutDocuments")
		other := s.snapshot(otherSite, 1, "html1")
		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Scope: storage.DeleteSite}), "Delete")
		equal(s, "the site", s.snapshot(site, 2, sharedHashes...), snapshot{})
		equal(s, "sites", s.sites(), []string{otherSite})
		equal(s, "the other site", s.snapshot(otherSite, 1, "html1"), other)
		s.wantError(s.writer.Commit(s.Context(), batch(lease, 1)), storage.ErrLeaseLost, "Commit with its lease")

		s.commit(s.acquire(site), 1, storage.Batch{Pages: pages("x/1")})
		equal(s, "the pages of a site with the same key", s.pages(site, 1), pages("x/1"))
	}},
	{"deleting a crawl that is not there does nothing", func(s *suite) {
		lease := s.twoCrawls()
		before := s.snapshot(site, 1, sharedHashes...)
		for _, deletion := range []storage.Deletion{{Lease: lease, Scope: storage.DeleteCrawl, Crawl: 3}, {Lease: lease, Scope: storage.DeleteHTML, Crawl: 3}, {Lease: lease, Scope: storage.DeleteCrawl}} {
			s.must(s.writer.Delete(s.Context(), deletion), "Delete")
		}
		equal(s, "the site", s.snapshot(site, 1, sharedHashes...), before)
	}},
	{"deleting a crawl leaves the lease as it is", func(s *suite) {
		lease := s.acquire(site)
		s.commit(lease, 1, storage.Batch{})
		lease.Expires = time.Unix(0, 0)
		s.must(s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Scope: storage.DeleteCrawl, Crawl: 1}), "Delete")
		s.wantError(errorOf(s.takeOver(0)), storage.ErrLeased, "Acquire")
	}},
}

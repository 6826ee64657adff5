package storagetest

import (
	"fmt"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

var scopes = []storage.DeletionScope{storage.DeleteHTML, storage.DeleteCrawl, storage.DeleteSite}

var sharedHashes = []storage.Hash{"html1", "html2", "html12", "text1", "text2", "text12"}

// twoCrawls stores crawls 1 and 2. Each blob's name ends in the crawls that refer to it.
func (s *suite) twoCrawls() storage.Lease {
	lease := s.acquire(site)
	for _, id := range []int64{1, 2} {
		name := storage.Hash(fmt.Sprint(id))
		b := fullBatch(lease, id, "x")
		b.Blobs = []storage.Blob{
			blob(storage.BlobHTML, "html"+name), blob(storage.BlobText, "text"+name),
			blob(storage.BlobHTML, "html12"), blob(storage.BlobText, "text12"),
		}
		if id == 2 {
			b.Blobs[3].Data = nil
		}
		s.commit(lease, id, b)
		s.put(crawlDocument(site, string(name), id))
	}
	s.put(newDocument(site, "own"))
	return lease
}

// separators are what an adapter might join the parts of a key with. A site key can hold any of them.
var separators = []string{":", "/", "|", "#", "_", "-", " ", "\x01", "\x1f"}

func (s *suite) tryDelete(lease storage.Lease, scope storage.DeletionScope, crawl int64) error {
	return s.writer.Delete(s.Context(), storage.Deletion{Lease: lease, Scope: scope, Crawl: crawl})
}

func (s *suite) delete(lease storage.Lease, scope storage.DeletionScope, crawl int64) {
	s.Helper()
	s.must(s.tryDelete(lease, scope, crawl), "Delete")
}

func (s *suite) deleteCrawl(lease storage.Lease, crawl int64) {
	s.Helper()
	s.delete(lease, storage.DeleteCrawl, crawl)
}

var deleteChecks = []check{
	{"deleting a crawl frees what nothing else refers to", func(s *suite) {
		lease := s.twoCrawls()
		second := s.snapshot(site, 2)
		s.deleteCrawl(lease, 1)
		equal(s, "crawls", crawlIDs(s.crawls(site)), []int64{2})
		equal(s, "its pages", s.pages(site, 1), nil)
		equal(s, "its queue", s.queue(site, 1), nil)
		equal(s, "the other crawl's pages", s.pages(site, 2), second.Pages)
		equal(s, "the other crawl's queue", s.queue(site, 2), second.Queue)
		equal(s, "documents", s.keysOf(site), []string{"2", "own"})
		s.wantBlobs("blobs", sharedHashes, "html2", "html12", "text2", "text12")

		s.deleteCrawl(lease, 2)
		s.wantBlobs("blobs after the last crawl", sharedHashes)
		equal(s, "sites", s.sites(), nil)
		equal(s, "documents after the last crawl", s.keysOf(site), []string{"own"})

		s.commit(lease, 3, storage.Batch{Pages: pages("new", "x/1")})
		equal(s, "the pages of a crawl made afterwards", s.pages(site, 3), pages("new", "x/1"))
		equal(s, "its queue", s.queue(site, 3), nil)
	}},
	{"deleting a crawl's HTML keeps the rest", func(s *suite) {
		lease := s.twoCrawls()
		var others []storage.Hash
		for _, kind := range []storage.BlobKind{
			storage.BlobLinks, storage.BlobDetails, storage.BlobSignature, storage.BlobLayout,
			storage.BlobRobots, storage.BlobSitemap, "a later kind",
		} {
			others = append(others, storage.Hash(kind))
			s.commitBlobs(lease, 1, blob(kind, storage.Hash(kind)))
		}
		unchanged := s.watch(site, 1, others...)
		s.delete(lease, storage.DeleteHTML, 1)
		unchanged("the crawl")
		s.wantBlobs("blobs", sharedHashes, "html2", "html12", "text1", "text2", "text12")
		s.deleteCrawl(lease, 2)
		s.wantBlobs("blobs after the other crawl", sharedHashes, "text1", "text12")
	}},
	{"deleting a crawl spares those whose ID starts with its own", func(s *suite) {
		lease := s.acquire(site)
		s.commitFull(lease, 10, "x")
		s.put(crawlDocument(site, "k", 10))
		unchanged := s.watch(site, 10, "x")
		s.commitFull(lease, 1, "y")
		s.delete(lease, storage.DeleteHTML, 1)
		s.deleteCrawl(lease, 1)
		unchanged("crawl 10 after crawl 1 was deleted")
	}},
	{"a crawl refers to a blob once however often it names or drops it", func(s *suite) {
		lease := s.acquire(site)
		hashes := []storage.Hash{"html", "text"}
		html, text := blob(storage.BlobHTML, "html"), blob(storage.BlobText, "text")
		s.commitBlobs(lease, 1, html, text)
		for range 2 {
			s.commitBlobs(lease, 2, text, text)
		}
		s.commitBlobs(lease, 3, html)
		s.delete(lease, storage.DeleteHTML, 1)
		s.delete(lease, storage.DeleteHTML, 1)
		s.deleteCrawl(lease, 1)
		s.wantBlobs("blobs after one crawl's HTML was deleted twice, and then the crawl", hashes, "html", "text")
		s.deleteCrawl(lease, 2)
		s.wantBlobs("blobs after a crawl that named one four times was deleted", hashes, "html")
	}},
	{"a blob that was freed has to be sent again", func(s *suite) {
		html := blob(storage.BlobHTML, "html")
		hashes := []storage.Hash{html.Hash}
		other := s.open()
		for _, scope := range scopes {
			lease := s.acquire(site)
			s.commitBlobs(lease, 1, html)
			s.wantBlobs("blobs", hashes, "html")
			s.must(other.Delete(s.Context(), storage.Deletion{Lease: lease, Scope: scope, Crawl: 1}), "Delete")
			if scope == storage.DeleteSite {
				lease = s.acquire(site)
			}
			s.wantBlobs("blobs after a deletion of "+string(scope), hashes)
			b := batch(lease, 2)
			b.Blobs = []storage.Blob{{Kind: html.Kind, Hash: html.Hash}}
			s.wantError(s.tryCommit(b), storage.ErrNotFound, "Commit without the data after a deletion of "+string(scope))
			s.commitBlobs(lease, 2, html)
			s.wantBlobs("blobs sent again after a deletion of "+string(scope), hashes, "html")
			s.delete(lease, storage.DeleteSite, 0)
		}
	}},
	{"a document is deleted with the crawl that it last named", func(s *suite) {
		lease := s.acquire(site)
		s.createCrawl(lease, 1)
		s.createCrawl(lease, 2)
		for key, crawls := range map[string][]int64{
			"1, then 2": {1, 2}, "1, then none": {1, 0}, "2, then 1": {2, 1}, "none, then 1": {0, 1},
		} {
			for version, crawl := range crawls {
				s.put(storage.Document{Site: site, Key: key, Crawl: crawl, Version: int64(version), Value: []byte("v")})
			}
		}
		s.deleteCrawl(lease, 1)
		equal(s, "documents", s.keysOf(site), []string{"1, then 2", "1, then none"})
	}},
	{"deleting a site spares those whose key starts with its own", func(s *suite) {
		want := map[string]snapshot{}
		for _, separator := range separators {
			other := site + separator + "1"
			s.commitFull(s.acquire(other), 1, "x")
			s.put(newDocument(other, "k"))
			want[other] = s.snapshot(other, 1, "x")
		}
		equal(s, "a site that has written nothing", s.snapshot(site, 1, "x"), snapshot{})
		lease := s.acquire(site)
		s.commitFull(lease, 1, "x")
		s.deleteCrawl(lease, 1)
		s.delete(lease, storage.DeleteSite, 0)
		for other, want := range want {
			equal(s, "the site "+other, s.snapshot(other, 1, "x"), want)
		}
	}},
	{"deleting a site leaves nothing of it", func(s *suite) {
		lease := s.twoCrawls()
		s.commitFull(s.acquire(otherSite), 1, "html1")
		s.put(newDocument(otherSite, "own"))
		unchanged := s.watch(otherSite, 1, "html1")
		s.delete(lease, storage.DeleteSite, 0)
		equal(s, "the site", s.snapshot(site, 2, sharedHashes...), snapshot{})
		equal(s, "sites", s.sites(), []string{otherSite})
		unchanged("the other site")
		s.wantError(s.tryCommit(batch(lease, 1)), storage.ErrLeaseLost, "Commit with its lease")

		s.commit(s.acquire(site), 1, storage.Batch{Pages: pages("x/1")})
		equal(s, "the pages of a site with the same key", s.pages(site, 1), pages("x/1"))
	}},
	{"deleting a crawl that is not there does nothing", func(s *suite) {
		lease := s.twoCrawls()
		unchanged := s.watch(site, 1, sharedHashes...)
		s.deleteCrawl(lease, 3)
		s.delete(lease, storage.DeleteHTML, 3)
		s.deleteCrawl(lease, 0)
		unchanged("the site")
	}},
	{"deleting a crawl leaves the lease as it is", func(s *suite) {
		lease := s.acquire(site)
		s.createCrawl(lease, 1)
		lease.Expires = time.Unix(0, 0)
		s.deleteCrawl(lease, 1)
		s.wantLeased(0, "Acquire")
	}},
}

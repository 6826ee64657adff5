package storagetest

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/sitewalk-go/sitewalk/storage"
)

func document(site, key string, version int64, value string) storage.Document {
	return storage.Document{Site: site, Key: key, Version: version, Value: []byte(value)}
}

func crawlDocument(site, key string, crawl int64) storage.Document {
	return storage.Document{Site: site, Key: key, Crawl: crawl, Value: []byte("v")}
}

func newDocument(site, key string) storage.Document { return crawlDocument(site, key, 0) }

func (s *suite) allDocuments() []storage.Document { return s.documents(storage.DocumentQuery{}) }

func (s *suite) keysOf(site string) []string {
	return s.documentKeys(storage.DocumentQuery{Site: site})
}

func (s *suite) documentKeys(query storage.DocumentQuery) []string {
	s.Helper()
	return mapped(s.documents(query), func(d storage.Document) string { return d.Key })
}

var documentChecks = []check{
	{"a document is written only at the version that is stored", func(s *suite) {
		put := func(version int64, value string) error { return s.tryPut(document(site, "k", version, value)) }
		want := func(want ...storage.Document) {
			s.Helper()
			equal(s, "documents", s.documents(storage.DocumentQuery{Site: site}), want)
		}
		s.wantError(put(1, "a"), storage.ErrConflict, "updating a document that is not there")
		s.must(put(0, "\x00\xff"), "creating")
		s.wantError(put(0, "b"), storage.ErrConflict, "creating it again")
		s.wantError(put(2, "b"), storage.ErrConflict, "updating from a later version")
		want(document(site, "k", 1, "\x00\xff"))
		s.must(put(1, "b"), "updating")
		s.wantError(put(1, ""), storage.ErrConflict, "removing an earlier version")
		want(document(site, "k", 2, "b"))
		s.must(put(2, ""), "removing")
		s.must(s.tryPut(document(site, "never there", 0, "")), "removing nothing")
		s.must(s.tryPut(), "writing nothing")
		want()
		s.must(put(0, "c"), "creating it afresh")
		want(document(site, "k", 1, "c"))
	}},
	{"documents need no lease", func(s *suite) {
		lease := s.acquire(site)
		s.must(s.reader.PutDocuments(s.Context(), []storage.Document{newDocument(site, "k")}), "PutDocuments during a lease")
		s.createCrawl(lease, 1)
		s.must(s.tryPut(newDocument(otherSite, "k")), "PutDocuments before any lease")
		s.acquire(otherSite)
		equal(s, "documents", s.documentKeys(storage.DocumentQuery{}), []string{"k", "k"})
	}},
	{"documents and batches of one site do not undo each other", func(s *suite) {
		const writes = 30
		lease := s.acquire(site)
		var committing sync.WaitGroup
		committing.Go(func() {
			for n := range writes {
				if err := s.tryCommit(fullBatch(lease, 1, fmt.Sprint(n))); err != nil {
					s.Errorf("Commit: %v", err)
				}
			}
		})
		for n := range writes {
			if err := s.reader.PutDocuments(s.Context(), []storage.Document{newDocument(site, fmt.Sprint(n))}); err != nil {
				s.Errorf("PutDocuments: %v", err)
			}
		}
		committing.Wait()
		equal(s, "pages and documents", []int{len(s.pages(site, 1)), len(s.allDocuments())}, []int{2 * writes, writes})
	}},
	{"documents are written together or not at all", func(s *suite) {
		s.put(newDocument(site, "b"), newDocument(otherSite, "c"))
		before := s.allDocuments()
		s.wantError(s.tryPut(document(site, "a", 0, "w"), document(site, "b", 1, ""), document(otherSite, "c", 0, "w")),
			storage.ErrConflict, "PutDocuments")
		equal(s, "documents", s.allDocuments(), before)
	}},
	{"of callers that race for a document one wins", func(s *suite) {
		for version := range int64(5) {
			winner := s.race(storage.ErrConflict, func(store storage.Storage, i int) error {
				return store.PutDocuments(s.Context(), []storage.Document{document(site, "k", version, fmt.Sprint(i))})
			})
			equal(s, "documents", s.allDocuments(), []storage.Document{document(site, "k", version+1, fmt.Sprint(winner))})
		}
	}},
	{"a document's crawl must be stored", func(s *suite) {
		s.createCrawl(s.acquire(otherSite), 1)
		owned := crawlDocument(site, "k", 1)
		s.wantError(s.tryPut(newDocument(site, "a"), owned), storage.ErrNotFound, "PutDocuments")
		s.createCrawl(s.acquire(site), 1)
		s.put(owned)
		owned.Version = 1
		equal(s, "documents", s.allDocuments(), []storage.Document{owned})
		owned.Crawl = 0
		owned.Value = largeValue()
		s.must(s.tryPut(owned), "updating it to a large one of no crawl")
		if got := s.allDocuments(); len(got) != 1 || got[0].Crawl != 0 || !bytes.Equal(got[0].Value, owned.Value) {
			s.Errorf("the document's crawl or its value of %d bytes was not stored as written", len(owned.Value))
		}
	}},
	{"documents are listed in byte order", func(s *suite) {
		for _, key := range reversed() {
			s.put(newDocument(site, key), newDocument(otherSite, key+"!"))
		}
		s.checkRanges(func(span storage.Range) []string {
			return s.documentKeys(storage.DocumentQuery{Site: site, FromSite: site, FromKey: span.From, Limit: span.Limit})
		})
		for prefix, want := range map[string][]string{
			"a/": {"a/", "a/b"}, "a%": {"a%"}, "a_": {"a_b"}, "A": nil, "日": {"日本"}, "a'\"\\": {"a'\"\\"},
		} {
			equal(s, "keys that start with "+prefix, s.documentKeys(storage.DocumentQuery{Site: site, Prefix: prefix}), want)
		}
	}},
	{"documents are listed across sites", func(s *suite) {
		for _, site := range []string{"c", "a.b", "a", "b"} {
			s.put(newDocument(site, "o"), newDocument(site, "p/1"), newDocument(site, "p/😀"), newDocument(site, "q"))
		}
		for query, want := range map[storage.DocumentQuery][]string{
			{Prefix: "p/", Limit: 5}:                                {"a p/1", "a p/😀", "a.b p/1", "a.b p/😀", "b p/1"},
			{Prefix: "p/", FromSite: "b", FromKey: "p/2"}:           {"b p/😀", "c p/1", "c p/😀"},
			{Prefix: "p/", FromSite: "bb", FromKey: "z"}:            {"c p/1", "c p/😀"},
			{Prefix: "p/", Site: "b", FromSite: "a", FromKey: "z"}:  {"b p/1", "b p/😀"},
			{Prefix: "p/", Site: "b", FromSite: "b", FromKey: "a"}:  {"b p/1", "b p/😀"},
			{Prefix: "p/", Site: "b", FromSite: "c", FromKey: "p/"}: nil,
		} {
			got := mapped(s.documents(query), func(d storage.Document) string { return d.Site + " " + d.Key })
			equal(s, fmt.Sprintf("the query %+v", query), got, want)
		}
	}},
}

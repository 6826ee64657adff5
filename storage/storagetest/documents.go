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

func (s *suite) documentKeys(query storage.DocumentQuery) []string {
	s.Helper()
	return mapped(s.documents(query), func(d storage.Document) string { return d.Key })
}

var documentChecks = []check{
	{"a document is written only at the version that is stored", func(s *suite) {
		want := func(want ...storage.Document) {
			s.Helper()
			equal(s, "documents", s.documents(storage.DocumentQuery{Site: site}), want)
		}
		s.wantError(s.put(document(site, "k", 1, "a")), storage.ErrConflict, "updating a document that is not there")
		s.must(s.put(document(site, "k", 0, "\x00\xff")), "creating")
		s.wantError(s.put(document(site, "k", 0, "b")), storage.ErrConflict, "creating it again")
		s.wantError(s.put(document(site, "k", 2, "b")), storage.ErrConflict, "updating from a later version")
		want(document(site, "k", 1, "\x00\xff"))
		s.must(s.put(document(site, "k", 1, "b")), "updating")
		s.wantError(s.put(document(site, "k", 1, "")), storage.ErrConflict, "removing an earlier version")
		want(document(site, "k", 2, "b"))
		s.must(s.put(document(site, "k", 2, "")), "removing")
		s.must(s.put(document(site, "never there", 0, "")), "removing nothing")
		s.must(s.put(), "writing nothing")
		want()
		s.must(s.put(document(site, "k", 0, "c")), "creating it afresh")
		want(document(site, "k", 1, "c"))
	}},
	{"documents need no lease", func(s *suite) {
		lease := s.acquire(site)
		s.must(s.reader.PutDocuments(s.Context(), []storage.Document{document(site, "k", 0, "v")}), "PutDocuments during a lease")
		s.commit(lease, 1, storage.Batch{})
		s.must(s.put(document(otherSite, "k", 0, "v")), "PutDocuments before any lease")
		s.acquire(otherSite)
		equal(s, "documents", s.documentKeys(storage.DocumentQuery{}), []string{"k", "k"})
	}},
	{"documents and batches of one site do not undo each other", func(s *suite) {
		const writes = 30
		lease := s.acquire(site)
		var committing sync.WaitGroup
		committing.Go(func() {
			for n := range writes {
				if err := s.writer.Commit(s.Context(), fullBatch(lease, 1, fmt.Sprint(n))); err != nil {
					s.Errorf("Commit: %v", err)
				}
			}
		})
		for n := range writes {
			if err := s.reader.PutDocuments(s.Context(), []storage.Document{document(site, fmt.Sprint(n), 0, "v")}); err != nil {
				s.Errorf("PutDocuments: %v", err)
			}
		}
		committing.Wait()
		equal(s, "pages and documents", []int{len(s.pages(site, 1)), len(s.documents(storage.DocumentQuery{}))}, []int{2 * writes, writes})
	}},
	{"documents are written together or not at all", func(s *suite) {
		s.must(s.put(document(site, "b", 0, "v"), document(otherSite, "c", 0, "v")), "PutDocuments")
		before := s.documents(storage.DocumentQuery{})
		s.wantError(s.put(document(site, "a", 0, "w"), document(site, "b", 1, ""), document(otherSite, "c", 0, "w")), storage.ErrConflict, "PutDocuments")
		equal(s, "documents", s.documents(storage.DocumentQuery{}), before)
	}},
	{"of callers that race for a document one wins", func(s *suite) {
		for version := range int64(5) {
			winner := s.race(storage.ErrConflict, func(store storage.Storage, i int) error {
				return store.PutDocuments(s.Context(), []storage.Document{document(site, "k", version, fmt.Sprint(i))})
			})
			equal(s, "documents", s.documents(storage.DocumentQuery{}), []storage.Document{document(site, "k", version+1, fmt.Sprint(winner))})
		}
	}},
	{"a document's crawl must be stored", func(s *suite) {
		s.commit(s.acquire(otherSite), 1, storage.Batch{})
		owned := storage.Document{Site: site, Key: "k", Crawl: 1, Value: []byte("v")}
		s.wantError(s.put(document(site, "a", 0, "v"), owned), storage.ErrNotFound, "PutDocuments")
		s.commit(s.acquire(site), 1, storage.Batch{})
		s.must(s.put(owned), "PutDocuments")
		owned.Version = 1
		equal(s, "documents", s.documents(storage.DocumentQuery{}), []storage.Document{owned})
		owned.Crawl, owned.Value = 0, largeValue()
		s.must(s.put(owned), "updating it to a large one of no crawl")
		if got := s.documents(storage.DocumentQuery{}); len(got) != 1 || got[0].Crawl != 0 || !bytes.Equal(got[0].Value, owned.Value) {
			s.Errorf("the document's crawl or its value of %d bytes was not stored as written", len(owned.Value))
		}
	}},
	{"documents are listed in byte order", func(s *suite) {
		for _, key := range reversed() {
			s.must(s.put(document(site, key, 0, "v"), document(otherSite, key+"!", 0, "v")), "PutDocuments")
		}
		s.checkRanges(func(span storage.Range) ([]string, error) {
			return s.documentKeys(storage.DocumentQuery{Site: site, FromSite: site, FromKey: span.From, Limit: span.Limit}), nil
		})
		for prefix, want := range map[string][]string{"a/": {"a/", "a/b"}, "a%": {"a%"}, "a_": {"a_b"}, "A": nil, "日": {"日本"}, "a'\"\\": {"a'\"\\"}} {
			equal(s, "keys that start with "+prefix, s.documentKeys(storage.DocumentQuery{Site: site, Prefix: prefix}), want)
		}
	}},
	{"documents are listed across sites", func(s *suite) {
		for _, site := range []string{"c", "a.b", "a", "b"} {
			s.must(s.put(document(site, "o", 0, "v"), document(site, "p/1", 0, "v"), document(site, "p/😀", 0, "v"), document(site, "q", 0, "v")), "PutDocuments")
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

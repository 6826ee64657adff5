package storagetest

import (
	"math"

	"github.com/sitewalk-go/sitewalk/storage"
)

type vectorSet = map[storage.Hash][]float32

func (s *suite) vectorStore(handle storage.Storage) storage.VectorStore {
	store, ok := handle.(storage.VectorStore)
	if !ok {
		s.Skip("the adapter has no vector store, which is optional")
	}
	return store
}

func (s *suite) putVectors(site string, crawl int64, model string, set vectorSet) error {
	var vectors []storage.Vector
	for hash, values := range set {
		vectors = append(vectors, storage.Vector{Hash: hash, Values: values})
	}
	return s.vectorStore(s.writer).PutVectors(s.Context(), site, crawl, model, vectors)
}

// wantVectors checks what a site has of the hashes a, b and c.
func (s *suite) wantVectors(what, site, model string, want vectorSet) {
	s.Helper()
	got, err := s.vectorStore(s.reader).Vectors(s.Context(), site, model, []storage.Hash{"a", "b", "c"})
	s.must(err, "Vectors")
	equal(s, what, got, want)
}

var vectorChecks = []check{
	{"VectorStore keeps each vector once for a site and a model", func(s *suite) {
		s.createCrawl(s.acquire(site), 1)
		exact := []float32{0.1, -math.MaxFloat32, 0, 1e-30}
		s.must(s.putVectors(site, 1, "one", vectorSet{"a": exact, "unasked": {1, 2, 3, 4}}), "PutVectors")
		s.must(s.putVectors(site, 1, "one", vectorSet{"a": {4, 3, 2, 1}}), "PutVectors of one that is there")
		s.must(s.putVectors(site, 1, "one/two", vectorSet{"b": {2}}), "PutVectors")
		s.wantError(s.putVectors(site, 2, "one", vectorSet{"c": {3}}), storage.ErrNotFound, "PutVectors for a crawl that is not stored")
		s.wantVectors("the first model's", site, "one", vectorSet{"a": exact})
		s.wantVectors("the second model's", site, "one/two", vectorSet{"b": {2}})
		s.wantVectors("another site's", otherSite, "one", nil)
	}},
	{"VectorStore frees the vectors that no crawl refers to", func(s *suite) {
		lease := s.acquire(site)
		s.createCrawl(lease, 1)
		s.createCrawl(lease, 2)
		s.createCrawl(s.acquire(otherSite), 1)
		s.must(s.putVectors(site, 1, "model", vectorSet{"a": {1}, "b": {2}}), "PutVectors")
		s.must(s.putVectors(site, 2, "model", vectorSet{"b": {2}, "c": {3}}), "PutVectors")
		s.must(s.putVectors(otherSite, 1, "model", vectorSet{"a": {9}}), "PutVectors")
		s.delete(lease, storage.DeleteHTML, 2)
		s.delete(lease, storage.DeleteCrawl, 1)
		s.wantVectors("those left after a crawl's deletion", site, "model", vectorSet{"b": {2}, "c": {3}})
		s.delete(lease, storage.DeleteSite, 0)
		s.wantVectors("those left after the site's deletion", site, "model", nil)
		s.wantVectors("another site's", otherSite, "model", vectorSet{"a": {9}})
	}},
}

package storagetest

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

type textPage struct{ url, title, h1, text string }

func withTexts(texts []textPage) (b storage.Batch) {
	for _, t := range texts {
		page := storage.Page{URL: t.url, FinalURL: t.url, Outcome: storage.OutcomeOK, Title: t.title, H1: t.h1}
		if t.text != "" {
			text := blob(storage.BlobText, storage.Hash(fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(t.text)))))
			text.Text, page.Blobs.Text = t.text, text.Hash
			b.Blobs = append(b.Blobs, text)
		}
		b.Pages = append(b.Pages, page)
	}
	return b
}

// optional returns a handle as an interface that it need not have, or skips the check.
func optional[T any](s *suite, handle storage.Storage, what string) T {
	extra, ok := handle.(T)
	if !ok {
		s.Skip("the adapter has no " + what + ", which is optional")
	}
	return extra
}

func (s *suite) textIndex() storage.TextIndex {
	return optional[storage.TextIndex](s, s.reader, "text index")
}

// search returns the matches for phrases that commas separate. One that starts with a plus is required.
func (s *suite) search(crawl int64, limit int, phrases string) []storage.TextMatch {
	s.Helper()
	query := storage.TextQuery{Limit: limit}
	for phrase := range strings.SplitSeq(phrases, ", ") {
		text, required := strings.CutPrefix(phrase, "+")
		query.Phrases = append(query.Phrases, storage.TextPhrase{Text: text, Required: required})
	}
	matches := result(s.textIndex().SearchText(s.Context(), site, crawl, query))(s, "SearchText for "+phrases)
	for i, match := range matches {
		if !(match.Score > 0) || i > 0 && match.Score > matches[i-1].Score {
			s.Errorf("the scores for %q are not above zero and falling: %v", phrases, matches)
		}
	}
	return matches
}

func matchURLs(matches []storage.TextMatch) []string {
	return mapped(matches, func(match storage.TextMatch) string { return match.URL })
}

// wantFound checks which pages a search finds, in any order.
func (s *suite) wantFound(crawl int64, phrases string, want ...string) {
	s.Helper()
	got := matchURLs(s.search(crawl, highLimit, phrases))
	slices.Sort(got)
	equal(s, fmt.Sprintf("the pages of crawl %d with %q", crawl, phrases), got, want)
}

type vectorSet = map[storage.Hash][]float32

func (s *suite) vectorStore(handle storage.Storage) storage.VectorStore {
	return optional[storage.VectorStore](s, handle, "vector store")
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
	got := result(s.vectorStore(s.reader).Vectors(s.Context(), site, model, []storage.Hash{"a", "b", "c"}))(s, "Vectors")
	equal(s, what, got, want)
}

var optionalChecks = []check{
	{"TextIndex finds words and phrases", func(s *suite) {
		b := withTexts([]textPage{
			{"a", "Red bell", "", "green lamp"}, {"b", "", "Lamp, red!", "bell"},
			{"c", "", "", "今日の東京は晴れ"}, {"d", "Wheel", "", ""}, {"broken", "Red", "", "bell"},
		})
		b.Pages[4].Outcome = storage.OutcomeBroken
		s.commit(s.acquire(site), 1, b)
		s.wantFound(1, "RED", "a", "b")
		s.wantFound(1, "green, wheel, absent", "a", "d")
		s.wantFound(1, "red bell", "a")
		s.wantFound(1, "lamp-red", "b")
		s.wantFound(1, "+bell, +green, wheel", "a")
		s.wantFound(1, "+absent, red")
		s.wantFound(1, "東京", "c")
		s.wantFound(1, "京東")
		for _, awkward := range []string{`"wheel`, `wheel'`, `-wheel*`, `(wheel):`, `^wheel\`, `!wheel & |`, `%wheel_`} {
			s.wantFound(1, awkward, "d")
		}
		s.wantFound(2, "red")
		ended, end := context.WithCancel(s.Context())
		end()
		_, err := s.textIndex().SearchText(ended, site, 1, storage.TextQuery{Phrases: []storage.TextPhrase{{Text: "red"}}, Limit: 1})
		s.wantError(err, context.Canceled, "SearchText after its context has ended")
	}},
	{"TextIndex ranks a site's pages without regard to other sites", func(s *suite) {
		s.commit(s.acquire(site), 1, withTexts([]textPage{
			{"d", "x", "y", "bell z"}, {"c", "x", "y", "bell z"}, {"e", "bell", "y", "x z"},
			{"f", "x", "lamp", "y z"}, {"b", "x", "y", "lamp z"},
			{"g", "x", "y", "wheel spoke"}, {"a", "x", "y", "wheel z"},
		}))
		equal(s, "a title, and then equals in order", matchURLs(s.search(1, highLimit, "bell")), []string{"e", "c", "d"})
		equal(s, "the first two", matchURLs(s.search(1, 2, "bell")), []string{"e", "c"})
		equal(s, "an H1", matchURLs(s.search(1, highLimit, "lamp")), []string{"f", "b"})
		alone := s.search(1, highLimit, "+wheel, spoke")
		equal(s, "more of the phrases", matchURLs(alone), []string{"g", "a"})
		s.commit(s.acquire(otherSite), 1, withTexts([]textPage{{"theirs", "wheel", "spoke", "wheel"}}))
		equal(s, "the matches once another site has the words", s.search(1, highLimit, "+wheel, spoke"), alone)
	}},
	{"TextIndex follows recrawls and deletions", func(s *suite) {
		lease := s.acquire(site)
		s.commit(lease, 1, withTexts([]textPage{{"kept", "", "", "bell"}, {"edited", "", "", "draft"}, {"gone", "", "", "lamp"}}))
		s.commit(lease, 1, withTexts([]textPage{{"edited", "", "", "old"}}))
		second := withTexts([]textPage{{"kept", "", "", "bell"}, {"edited", "", "", "new"}})
		second.Blobs[0].Data, second.Blobs[0].Text = nil, "" // as after a 304
		s.commit(lease, 2, second)
		s.wantFound(1, "draft, new")
		s.wantFound(1, "old, lamp", "edited", "gone")
		s.wantFound(2, "old, lamp")
		s.deleteCrawl(lease, 1)
		s.wantFound(1, "bell")
		s.wantFound(2, "bell, new", "edited", "kept")
		s.commit(lease, 3, withTexts([]textPage{{"later", "", "", "wheel"}}))
		s.wantFound(3, "draft, old, lamp")
		s.delete(lease, storage.DeleteSite, 0)
		s.wantFound(2, "bell")
		s.commit(s.acquire(site), 1, withTexts([]textPage{{"again", "", "", "bell"}}))
		s.wantFound(1, "bell, new", "again")
	}},
	{"LinkIndex finds the pages that link to a URL", func(s *suite) {
		index := optional[storage.LinkIndex](s, s.reader, "link index")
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
			got := result(index.LinkSources(s.Context(), site, crawl, targets))(s, "LinkSources")
			equal(s, fmt.Sprintf("the sources of %q in crawl %d", targets, crawl), got, want)
		}
		want(1, []string{"x"}, "a", "c")
		want(1, []string{"y", "x"}, "a", "b", "c")
		want(1, []string{"a", "z"})

		// A blob that is reused comes without its targets, and outlives its first crawl.
		s.commit(lease, 2, storage.Batch{
			Blobs: []storage.Blob{{Kind: storage.BlobLinks, Hash: "y"}}, Pages: []storage.Page{page("f", "y")},
		})
		s.deleteCrawl(lease, 1)
		want(2, []string{"x", "y"}, "f")
		want(1, []string{"x", "y"})
	}},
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
		s.deleteCrawl(lease, 1)
		s.wantVectors("those left after a crawl's deletion", site, "model", vectorSet{"b": {2}, "c": {3}})
		s.delete(lease, storage.DeleteSite, 0)
		s.wantVectors("those left after the site's deletion", site, "model", nil)
		s.wantVectors("another site's", otherSite, "model", vectorSet{"a": {9}})
	}},
}

package postgres

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxProbes is how many of a phrase's terms are looked up in the index. More would hardly narrow the search.
const maxProbes = 6

// SearchText implements [storage.TextIndex]. The index finds the contents that have the words, and their
// positions are ranked here by BM25, since ts_rank knows nothing of how rare a word is.
func (s *Store) SearchText(ctx context.Context, site string, crawl int64, query storage.TextQuery) ([]storage.TextMatch, error) {
	q := textSearch{phrases: map[string][]string{}, texts: map[int64]*foundText{}}
	for _, phrase := range query.Phrases {
		if words := strings.Fields(stemming.Join(phrase.Text)); len(words) > 0 {
			q.phrases[phrase.Text] = words
		}
	}
	err := s.transact(ctx, beginRead, func(t transaction) error {
		ref, err := t.findCrawl(ctx, site, crawl)
		q.script = script{ctx, t, err}
		q.findCandidates(ref.site)
		if len(q.texts) > 0 {
			q.readDocuments(ref.crawl)
			q.readPositions()
		}
		return q.err
	})
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return nil, err
	}
	return fulltext.Rank(query, q.documents, q.postings), nil
}

// textSearch is one call of SearchText.
type textSearch struct {
	script
	phrases   map[string][]string  // the terms of each
	texts     map[int64]*foundText // the contents that may have one, by row id
	documents []fulltext.Document  // all of the crawl's contents
}

// foundText is a content that may match.
type foundText struct {
	document int32
	bounds   fieldBounds
	numbers  map[string][]int // where it has each term of the query, in order
}

// findCandidates notes the site's contents that have the terms of some phrase. Each term is asked for by itself,
// because a phrase may lie across two parts.
func (q *textSearch) findCandidates(site int64) {
	q.exec(`SET LOCAL enable_bitmapscan = on`) // A GIN index has only bitmap scans.
	for _, words := range q.phrases {
		var probes []string
		for _, word := range words[:min(len(words), maxProbes)] {
			probes = append(probes, "'"+siteTerm(site)+"' & '"+word+"'") // A term has no quote or backslash.
		}
		var id int64
		q.each([]any{&id}, func() { q.texts[id] = nil }, `
			SELECT text_id FROM unnest($1::text[]) probe,
				LATERAL (
					SELECT text_id FROM (SELECT text_id FROM {schema}.text_parts WHERE terms @@ probe::tsquery OFFSET 0) parts GROUP BY 1
				) having_it
			GROUP BY 1 HAVING count(*) = cardinality($1::text[])`, probes)
	}
}

// readDocuments reads the crawl's contents, and forgets the candidates that are not among them.
func (q *textSearch) readDocuments(crawl int64) {
	var id int64
	var urls []string
	var bounds fieldBounds
	q.each([]any{&id, &urls, &bounds[0], &bounds[1], &bounds[2]}, func() {
		if _, candidate := q.texts[id]; candidate {
			q.texts[id] = &foundText{document: int32(len(q.documents)), bounds: bounds, numbers: map[string][]int{}}
		}
		q.documents = append(q.documents, fulltext.Document{URLs: urls, Length: bounds[2]})
		urls = nil
	}, `
		SELECT p.text_id, p.urls, t.h1_start, t.text_start, t.length
		FROM (SELECT text_id, array_agg(url) AS urls FROM {schema}.page_records WHERE crawl_id = $1 GROUP BY 1) p,
			LATERAL (SELECT * FROM {schema}.page_texts WHERE id = p.text_id OFFSET 0) t`, crawl)
	maps.DeleteFunc(q.texts, func(_ int64, text *foundText) bool { return text == nil })
}

// readPositions reads where the candidates have the query's terms.
func (q *textSearch) readPositions() {
	var id int64
	var start int
	var term string
	var positions []int16
	// Marking the wanted terms and filtering by the mark is many times as fast as unnesting them all.
	q.each([]any{&id, &start, &term, &positions}, func() {
		numbers := q.texts[id].numbers
		for _, position := range positions {
			numbers[term] = append(numbers[term], start+int(position)-1)
		}
	}, `
		SELECT p.text_id, p.start, term.lexeme, term.positions
		FROM {schema}.text_parts p, unnest(ts_filter(setweight(p.terms, 'A', $2::text[]), '{a}')) term
		WHERE p.text_id = ANY ($1::bigint[]) ORDER BY p.text_id, p.start`,
		slices.Collect(maps.Keys(q.texts)), slices.Concat(slices.Collect(maps.Values(q.phrases))...))
}

// postings lists the documents that have a phrase.
func (q *textSearch) postings(phrase string) (found []fulltext.Posting) {
	words := q.phrases[phrase]
	if words == nil {
		return nil
	}
	for _, text := range q.texts {
		posting := fulltext.Posting{Document: text.document}
		for _, first := range text.numbers[words[0]] {
			posting.Frequency += text.weightAt(first, words)
		}
		if posting.Frequency > 0 {
			found = append(found, posting)
		}
	}
	return found
}

// weightAt returns the weight of the field in which the words follow one another from the term numbered first,
// or 0 if they do not.
func (t *foundText) weightAt(first int, words []string) float32 {
	field := slices.IndexFunc(t.bounds[:], func(end int) bool { return first < end })
	if first+len(words) > t.bounds[field] {
		return 0
	}
	for i, word := range words {
		if _, there := slices.BinarySearch(t.numbers[word], first+i); !there {
			return 0
		}
	}
	return fulltext.FieldWeights[field]
}

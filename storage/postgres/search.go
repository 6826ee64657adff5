package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

type pagesByContent map[sqlcommon.Content]*storage.Page

type textIDs map[sqlcommon.Content]int64

// read adds the hashes and ids that a statement returns.
func (ids textIDs) read(w *batchWriter, statement string, args ...any) {
	var hash []byte
	var id int64
	w.each([]any{&hash, &id}, func() { ids[sqlcommon.Content(hash)] = id }, statement, args...)
}

// indexTexts returns the rows of page_texts that the contents of the ok pages have, and indexes those that are new.
func (w *batchWriter) indexTexts(pages []storage.Page, blobs []storage.Blob) textIDs {
	fresh := pagesByContent{}
	var hashes [][]byte
	for i, page := range pages {
		if page.Outcome == storage.OutcomeOK {
			content := sqlcommon.ContentOf(&page)
			fresh[content] = &pages[i]
			hashes = append(hashes, content[:])
		}
	}
	if hashes == nil {
		return nil
	}
	ids := textIDs{}
	ids.read(w, `SELECT hash, id FROM {schema}.page_texts WHERE site_id = $1 AND hash = ANY ($2::bytea[])`, w.site, hashes)
	for content := range ids {
		delete(fresh, content)
	}
	if len(fresh) > 0 && w.err == nil {
		w.addTexts(fresh, w.textsOf(fresh, blobs), ids)
	}
	return ids
}

// textsOf returns the texts of pages: from the batch's blobs, or else from those of an earlier batch.
func (w *batchWriter) textsOf(pages pagesByContent, blobs []storage.Blob) map[storage.Hash]string {
	texts := map[storage.Hash]string{}
	for _, blob := range blobs {
		if blob.Text != "" {
			texts[blob.Hash] = blob.Text
		}
	}
	var earlier []storage.Hash
	for _, page := range pages {
		if hash := page.Blobs.Text; hash != "" && texts[hash] == "" {
			earlier = append(earlier, hash)
		}
	}
	if earlier != nil {
		var stored storage.Blob
		w.each([]any{&stored.Hash, &stored.Data}, func() { texts[stored.Hash] = sqlcommon.StoredText(stored.Data) },
			`SELECT hash, data FROM `+blobsByHash("$1"), w.site, keys(earlier))
	}
	return texts
}

// addTexts indexes the contents of pages, and adds their rows to ids.
func (w *batchWriter) addTexts(pages pagesByContent, texts map[storage.Hash]string, ids textIDs) {
	type partRow struct {
		content sqlcommon.Content
		*textPart
	}
	var rows []partRow
	var hashes [][]byte
	var h1Starts, textStarts, lengths []int
	for content, page := range pages {
		parts, bounds := splitTerms(page.Title, page.H1, texts[page.Blobs.Text])
		for _, part := range parts {
			rows = append(rows, partRow{content, part})
		}
		hashes = append(hashes, content[:])
		h1Starts = append(h1Starts, bounds[0])
		textStarts = append(textStarts, bounds[1])
		lengths = append(lengths, bounds[2])
	}
	ids.read(w, `
		INSERT INTO {schema}.page_texts (site_id, hash, h1_start, text_start, length)
		SELECT $1::bigint, * FROM unnest($2::bytea[], $3::integer[], $4::integer[], $5::integer[])
		RETURNING hash, id`, w.site, hashes, h1Starts, textStarts, lengths)
	copyInto(w.script, "text_parts", "text_id start terms", rows, func(row partRow) ([]any, error) {
		return []any{ids[row.content], row.start, row.tsvector(w.site)}, nil
	})
}

// What a tsvector holds. Beyond these PostgreSQL drops positions, and with them phrases, or refuses it.
const (
	maxPosition  = 16_383
	maxPositions = 255     // of one term
	maxTermBytes = 512_000 // of all its terms; positions take up to 100 kB more of its 1 MB
)

// siteTerm is in every part of a site's texts, so that the index finds that site's alone. No other term has a space.
func siteTerm(site int64) string { return fmt.Sprint("site ", site) }

// fieldBounds are the numbers of the first terms of a content's H1 and text, and how many terms it has.
type fieldBounds [len(fulltext.FieldWeights)]int

// textPart is a run of a content's terms that fits in a tsvector.
type textPart struct {
	start     int // the number of the term at position 1
	positions map[string][]pgtype.TSVectorPosition
	bytes     int
}

// splitTerms numbers the terms of a title, an H1 and a text. They are package stemming's and not PostgreSQL's own, so
// that a query means the same on any store.
func splitTerms(title, h1, text string) (parts []*textPart, bounds fieldBounds) {
	var part *textPart
	n := 0
	for field, content := range [...]string{title, h1, text} {
		for token := range stemming.Tokens(content) {
			if part == nil || n-part.start == maxPosition || len(part.positions[token.Term]) == maxPositions || part.bytes > maxTermBytes {
				part = &textPart{start: n, positions: map[string][]pgtype.TSVectorPosition{}}
				parts = append(parts, part)
			}
			positions := part.positions[token.Term]
			if positions == nil {
				part.bytes += len(token.Term)
			}
			n++
			part.positions[token.Term] = append(positions, pgtype.TSVectorPosition{Position: uint16(n - part.start)})
		}
		bounds[field] = n
	}
	return parts, bounds
}

func (p *textPart) tsvector(site int64) pgtype.TSVector {
	words := append(slices.Collect(maps.Keys(p.positions)), siteTerm(site))
	slices.Sort(words)
	lexemes := make([]pgtype.TSVectorLexeme, len(words))
	for i, word := range words {
		lexemes[i] = pgtype.TSVectorLexeme{Word: word, Positions: p.positions[word]}
	}
	return pgtype.TSVector{Lexemes: lexemes, Valid: true}
}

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

type textSearch struct {
	script
	phrases   map[string][]string  // the terms of each
	texts     map[int64]*foundText // the contents that may have one, by row id
	documents []fulltext.Document  // all of the crawl's contents
}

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

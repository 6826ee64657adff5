package postgres

import (
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// pagesByContent has one page for each content.
type pagesByContent map[sqlcommon.Content]*storage.Page

// textIDs holds the row ids of contents.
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

package postgres

import (
	"context"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

var partsTable = table{"text_parts", []string{"text_id", "start", "terms"}}

// indexTexts returns the rows of page_texts that the contents of the ok pages have, and indexes those that are new.
func (w *batchWriter) indexTexts(ctx context.Context, pages []storage.Page, blobs []storage.Blob) (textIDs, error) {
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
		return nil, nil
	}
	ids := textIDs{}
	err := ids.read(ctx, w, `SELECT hash, id FROM {schema}.page_texts WHERE site_id = $1 AND hash = ANY ($2::bytea[])`, w.site, hashes)
	if err != nil {
		return nil, err
	}
	for content := range ids {
		delete(fresh, content)
	}
	if len(fresh) == 0 {
		return ids, nil
	}
	texts, err := w.textsOf(ctx, fresh, blobs)
	if err != nil {
		return nil, err
	}
	return ids, w.addTexts(ctx, fresh, texts, ids)
}

// pagesByContent has one page for each content.
type pagesByContent map[sqlcommon.Content]*storage.Page

// textIDs holds the row ids of contents.
type textIDs map[sqlcommon.Content]int64

// read adds the hashes and ids that a statement returns.
func (ids textIDs) read(ctx context.Context, w *batchWriter, statement string, args ...any) error {
	var hash []byte
	var id int64
	return w.each(ctx, statement, args, []any{&hash, &id}, func() { ids[sqlcommon.Content(hash)] = id })
}

// textsOf returns the texts of pages: from the batch's blobs, or else from those of an earlier batch.
func (w *batchWriter) textsOf(ctx context.Context, pages pagesByContent, blobs []storage.Blob) (map[storage.Hash]string, error) {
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
	if earlier == nil {
		return texts, nil
	}
	var stored storage.Blob
	return texts, w.each(ctx, `SELECT hash, data FROM `+blobsByHash("$1"),
		[]any{w.site, keys(earlier)}, []any{&stored.Hash, &stored.Data}, func() { texts[stored.Hash] = sqlcommon.StoredText(stored.Data) })
}

// addTexts indexes the contents of pages, and adds their rows to ids.
func (w *batchWriter) addTexts(ctx context.Context, pages pagesByContent, texts map[storage.Hash]string, ids textIDs) error {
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
	err := ids.read(ctx, w, `
		INSERT INTO {schema}.page_texts (site_id, hash, h1_start, text_start, length)
		SELECT $1::bigint, * FROM unnest($2::bytea[], $3::integer[], $4::integer[], $5::integer[])
		RETURNING hash, id`, w.site, hashes, h1Starts, textStarts, lengths)
	if err != nil {
		return err
	}
	return copyInto(ctx, w.transaction, partsTable, rows, func(row partRow) ([]any, error) {
		return []any{ids[row.content], row.start, row.tsvector(w.site)}, nil
	})
}

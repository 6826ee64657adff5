package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// Each site has an FTS5 table of its own, named page_search_ and its id. In a shared one, how rare a word
// is on one site would move the ranks of another, and show in its scores.
//
// A row belongs to a content, which is a row of page_texts, and every page of every crawl with that content
// links to it. The table holds the index alone: FTS5 cannot read the compressed text, and a plain copy
// would be larger than the index. What it is given has been through package stemming, so its own tokenizer
// has only to split at spaces.
//
// In these statements {search} is that table.
const (
	createSearch = `
		CREATE VIRTUAL TABLE {search} USING fts5(
			title, h1, body, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#'");
		INSERT INTO {search} ({search}, rank) VALUES ('automerge', 16);`

	unusedTexts = `
		SELECT json_group_array(DISTINCT value), count(DISTINCT value) FROM json_each(?)
		WHERE value IS NOT NULL AND NOT EXISTS (SELECT 1 FROM page_records WHERE text_id = value)`

	// A deleted row's words stay in the file until its part of the index is merged, which FTS5 does bit by bit once
	// a tenth of that part is deleted. The whole is merged at once only if it is no more than :few rows.
	deleteTexts = `
		DELETE FROM {search} WHERE rowid IN (SELECT value FROM json_each(:texts));
		DELETE FROM page_texts WHERE id IN (SELECT value FROM json_each(:texts));
		INSERT INTO {search} ({search}) SELECT 'optimize'
		WHERE NOT EXISTS (SELECT 1 FROM page_texts WHERE site_id = :site LIMIT 1 OFFSET :few);`
)

// freeTexts removes those of some contents that no page has. They are a JSON array of row ids.
func freeTexts(ctx context.Context, tx *sql.Tx, siteID int64, texts string) error {
	const keptPerDeleted = 4
	var unused string
	var count int
	err := tx.QueryRowContext(ctx, unusedTexts, texts).Scan(&unused, &count)
	if err != nil || count == 0 {
		return err
	}
	_, err = tx.ExecContext(ctx, forSite(deleteTexts, siteID),
		sql.Named("site", siteID), sql.Named("texts", unused), sql.Named("few", keptPerDeleted*count))
	return err
}

// forSite names a site's search table in a statement.
func forSite(statement string, siteID int64) string {
	return strings.ReplaceAll(statement, "{search}", fmt.Sprint("page_search_", siteID))
}

// createSearchTable makes a site's search table unless it has one.
func createSearchTable(ctx context.Context, tx *sql.Tx, siteID int64) error {
	var exists bool
	err := tx.QueryRowContext(ctx, forSite(`SELECT count(*) FROM sqlite_schema WHERE name = '{search}'`, siteID)).Scan(&exists)
	if err == nil && !exists {
		_, err = tx.ExecContext(ctx, forSite(createSearch, siteID))
	}
	return err
}

// termsOfTexts returns the terms of the texts that a batch brings. That is a third of the work of indexing
// them, and need not keep other writers waiting.
func termsOfTexts(blobs []storage.Blob) map[storage.Hash]string {
	joined := map[storage.Hash]string{}
	for _, blob := range blobs {
		if blob.Text != "" {
			joined[blob.Hash] = stemming.Join(blob.Text)
		}
	}
	return joined
}

// textID returns the row of page_texts that a page's content has, and indexes the content if it is new.
func (w *batchWriter) textID(ctx context.Context, page *storage.Page) (sql.NullInt64, error) {
	if page.Outcome != storage.OutcomeOK {
		return sql.NullInt64{}, nil
	}
	content := sqlcommon.ContentOf(page)
	id, isNew, err := w.findOrInsert(ctx,
		`SELECT id FROM page_texts WHERE site_id = ? AND hash = ?`,
		`INSERT INTO page_texts (site_id, hash) VALUES (?, ?)`, w.site.id, content[:])
	if err == nil && isNew {
		err = w.index(ctx, id, page)
	}
	return sql.NullInt64{Int64: id, Valid: true}, err
}

func (w *batchWriter) index(ctx context.Context, id int64, page *storage.Page) error {
	hash := page.Blobs.Text
	body, inBatch := w.terms[hash]
	if !inBatch && hash != "" {
		var data []byte
		err := w.tx.QueryRowContext(ctx, `SELECT data FROM blobs WHERE site_id = ? AND hash = ?`, w.site.id, string(hash)).Scan(&data)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		body = stemming.Join(sqlcommon.StoredText(data))
	}
	w.unindexed = append(w.unindexed, searchRow{id, stemming.Join(page.Title), stemming.Join(page.H1), body})
	return nil
}

// searchRow is a row of a search table.
type searchRow struct {
	id              int64
	title, h1, body string
}

// putSearchRow is called for all of a batch's rows together, as many other statements make FTS5 write out
// what it has gathered.
func (w *batchWriter) putSearchRow(ctx context.Context, row searchRow) error {
	insert := forSite(`INSERT INTO {search} (rowid, title, h1, body) VALUES (?, ?, ?, ?)`, w.site.id)
	_, err := w.exec(ctx, insert, row.id, row.title, row.h1, row.body)
	return err
}

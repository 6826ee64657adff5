package sqlite

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// pageRow is a page as it is stored: its visit, and its contents, which crawls share for as long as they stay the same.
type pageRow struct {
	url             string
	columns         []any // of the contents, from final_url to links_hash
	visit, contents shaped
	digest          int64 // of the columns and the contents
}

// contentKeys start the fields that come from the body. A page's JSON has them after those that tell of the response.
var contentKeys = []string{`,"robots":`, `,"schema_types":`, `,"skeleton":`, `,"extracted":`, `,"blobs":`}

// pageRows encodes the last page for each URL.
func pageRows(pages []storage.Page, s shaper) ([]pageRow, error) {
	last := make(map[string]int, len(pages))
	for i := range pages {
		last[pages[i].URL] = i
	}
	rows := make([]pageRow, 0, len(last))
	shapes := map[string]*storage.Blob{}
	var said []byte
	for i, page := range pages {
		if last[page.URL] != i {
			continue
		}
		row, err := sqlcommon.PageRow(0, nil, page)
		if err != nil {
			return nil, err
		}
		columns, rest := row[2:len(row)-1], row[len(row)-1].(string)
		cut := len(rest)
		for _, key := range contentKeys {
			if at := strings.Index(rest[:cut], key); at >= 0 {
				cut = at
			}
		}
		said = append(said[:0], rest[cut:]...)
		for _, column := range columns {
			said = fmt.Append(append(said, 0), column)
		}
		sum := sha256.Sum256(said)
		digest := int64(binary.BigEndian.Uint64(sum[:]))
		rows = append(rows, pageRow{page.URL, columns, s.split(rest[:cut], shapes), s.split(rest[cut:], shapes), digest})
	}
	return rows, nil
}

// storedContents is a row of page_contents.
type storedContents struct {
	urlID, version int64
	shapeID        sql.NullInt64
}

// putPages stores pages in place of those with their URLs, and takes those out of the queue.
func (w *batchWriter) putPages(pages []pageRow) {
	if len(pages) == 0 {
		return
	}
	urlIDs := make([]int64, len(pages))
	for i, page := range pages {
		urlIDs[i] = w.urlID(page.url)
	}
	const ofURLs = ` WHERE crawl_id = ? AND url_id IN (SELECT value FROM json_each(?))`
	w.exec(`DELETE FROM queue`+ofURLs, w.crawlID, jsonText(urlIDs))
	w.exec(`DELETE FROM page_visits`+ofURLs, w.crawlID, jsonText(urlIDs))

	stored := w.findContents(pages, urlIDs)
	shapeID := w.putShapes(pages, urlIDs, stored)
	newVersion := value[int64](w.transaction, `SELECT coalesce(max(version), 0) + 1 FROM page_contents`)
	for i, page := range pages {
		contents, found := stored[urlIDs[i]]
		if !found {
			contents.version = newVersion
			rest := []any{page.contents.text, shapeID(page.contents), page.digest}
			w.exec(`INSERT INTO page_contents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				slices.Concat([]any{newVersion, urlIDs[i]}, page.columns, rest)...)
		}
		w.exec(`INSERT INTO page_visits VALUES (?, ?, ?, ?, ?)`,
			w.crawlID, urlIDs[i], contents.version, shapeID(page.visit), page.visit.text)
	}
}

// findContents returns, by URL, the contents that another crawl has stored already.
func (w *batchWriter) findContents(pages []pageRow, urlIDs []int64) map[int64]storedContents {
	digests := make(map[int64]int64, len(pages))
	for i, page := range pages {
		digests[urlIDs[i]] = page.digest
	}
	stored := map[int64]storedContents{}
	var row storedContents
	w.each([]any{&row.urlID, &row.version, &row.shapeID}, func() { stored[row.urlID] = row }, `
		SELECT p.url_id, p.version, p.shape_id FROM json_each(?) wanted
		CROSS JOIN page_contents p ON p.url_id = CAST(wanted.key AS INTEGER) AND p.digest = wanted.value`, jsonText(digests))
	return stored
}

// putShapes has the crawl refer to every shape that its pages will use. It returns what gives their column.
func (w *batchWriter) putShapes(pages []pageRow, urlIDs []int64, stored map[int64]storedContents) func(shaped) any {
	var shapes []storage.Blob
	var shared []int64
	add := func(part shaped) {
		if part.shape != nil {
			shapes = append(shapes, *part.shape)
		}
	}
	for i, page := range pages {
		add(page.visit)
		if contents, found := stored[urlIDs[i]]; !found {
			add(page.contents)
		} else if contents.shapeID.Valid {
			shared = append(shared, contents.shapeID.Int64)
		}
	}
	w.refer(shared)
	ids := w.putBlobs(shapes)
	return func(part shaped) any {
		if part.shape == nil {
			return nil
		}
		return ids[part.shape.Hash]
	}
}

// Pages implements [storage.Storage].
func (s *Store) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	const query = `
		SELECT u.url, coalesce(p.final_url, u.url), ` + sqlcommon.PageColumns + `,
			(SELECT data FROM blobs WHERE id = p.shape_id), v.rest, (SELECT data FROM blobs WHERE id = v.shape_id)` + fromCrawlURLs + `
		CROSS JOIN page_visits v ON v.crawl_id = c.id AND v.url_id = u.id
		CROSS JOIN page_contents p ON p.version = v.version AND p.url_id = u.id
		LEFT JOIN page_graph g ON g.crawl_id = c.id AND g.url_id = u.id` + inURLRange
	return inFormat(ctx, s, query, formerPages, func(query string) ([]storage.Page, error) {
		return listQuick(ctx, s, joiner{}.scanPage, query, site, crawl, span.From, span.Limit)
	})
}

func (j joiner) scanPage(row sqlcommon.Row, page *storage.Page) error {
	var visit string
	var visitShape, contentsShape sql.RawBytes
	whole := func(contents []byte) ([]byte, error) {
		rest, err := j.join(make([]byte, 0, len(visitShape)+len(visit)+len(contentsShape)+len(contents)), visitShape, visit)
		if err != nil {
			return nil, err
		}
		return j.join(rest, contentsShape, string(contents))
	}
	return sqlcommon.ScanPageWith(row, page, whole, &contentsShape, &visit, &visitShape)
}

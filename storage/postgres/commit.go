package postgres

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

var (
	queueTable = table{"queue", []string{"crawl_id", "url", "rest"}}
	pagesTable = table{"page_records", []string{
		"crawl_id", "url", "final_url", "outcome", "reason", "status", "redirects", "content_type", "size", "content_hash",
		"title", "description", "h1", "word_count", "language", "canonical", "indexable", "links_hash", "text_id", "rest",
	}}
	graphTable = table{"page_graph", []string{
		"crawl_id", "url", "in_sitemap", "depth", "inbound", "outbound", "link_score", "duplicate_group", "rest",
	}}
)

// Commit implements [storage.Storage]. If the connection is lost, the batch has landed whole or not at all, and
// committing it again is harmless.
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	return s.write(ctx, func(t transaction) (err error) {
		w := batchWriter{transaction: t}
		if w.site, err = t.renew(ctx, batch.Lease); err != nil || batch.Crawl == nil {
			return err
		}
		if err := w.putCrawl(ctx, batch.Crawl); err != nil {
			return err
		}
		if err := w.putBlobs(ctx, batch.Blobs); err != nil {
			return err
		}
		pages, visited := lastOfEach(batch.Pages, func(page storage.Page) string { return page.URL })
		if err := w.putQueue(ctx, batch.Queued, visited); err != nil {
			return err
		}
		if err := w.putPages(ctx, pages, visited, batch.Blobs); err != nil {
			return err
		}
		return w.putGraph(ctx, batch.Graph)
	})
}

// batchWriter applies one batch. COPY cannot replace or skip a row, but nobody else writes to a locked site, so
// it is safe to delete or look first.
type batchWriter struct {
	transaction
	crawlRef
}

// lastOfEach returns the last item for each URL, and their URLs as stored, in order.
func lastOfEach[T any](items []T, url func(T) string) (last []T, urls []string) {
	byURL := make(map[string]int, len(items))
	for i, item := range items {
		byURL[text(url(item))] = i
	}
	urls = slices.Sorted(maps.Keys(byURL))
	for _, url := range urls {
		last = append(last, items[byURL[url]])
	}
	return last, urls
}

// remove deletes the crawl's rows for some URLs.
func (w *batchWriter) remove(ctx context.Context, from table, urls []string) error {
	if len(urls) == 0 {
		return nil
	}
	return w.exec(ctx, `DELETE FROM {schema}.`+from.name+` WHERE crawl_id = $1 AND url = ANY ($2::text[])`, w.crawl, urls)
}

func (w *batchWriter) putCrawl(ctx context.Context, crawl *storage.Crawl) error {
	record, err := jsonText(crawl)
	if err != nil {
		return err
	}
	return w.row(ctx, `
		INSERT INTO {schema}.crawl_records (site_id, number, state, start_url, started_at, finished_at, complete, pages, record)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (site_id, number) DO UPDATE
		SET state = $3, start_url = $4, started_at = $5, finished_at = $6, complete = $7, pages = $8, record = $9
		RETURNING id`,
		w.site, crawl.ID, text(crawl.State), text(crawl.StartURL), timeColumn(crawl.StartedAt), timeColumn(crawl.FinishedAt),
		crawl.Complete, crawl.Counts.OK, record).Scan(&w.crawl)
}

func timeColumn(t time.Time) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()}
}

// putQueue adds to the queue and takes the visited URLs, which are in order, out of it.
func (w *batchWriter) putQueue(ctx context.Context, queue []storage.QueuedURL, visited []string) error {
	queue, urls := lastOfEach(queue, func(queued storage.QueuedURL) string { return queued.URL })
	if err := w.remove(ctx, queueTable, append(urls, visited...)); err != nil {
		return err
	}
	queue = slices.DeleteFunc(queue, func(queued storage.QueuedURL) bool {
		_, found := slices.BinarySearch(visited, text(queued.URL))
		return found
	})
	return copyInto(ctx, w.transaction, queueTable, queue, func(queued storage.QueuedURL) ([]any, error) {
		rest, err := jsonText(sqlcommon.QueuedRest(queued))
		return []any{w.crawl, text(queued.URL), rest}, err
	})
}

func (w *batchWriter) putPages(ctx context.Context, pages []storage.Page, urls []string, blobs []storage.Blob) error {
	if len(pages) == 0 {
		return nil
	}
	textIDs, err := w.indexTexts(ctx, pages, blobs)
	if err != nil {
		return err
	}
	var replaced []int64
	var textID int64
	err = w.each(ctx, `
		DELETE FROM {schema}.page_records WHERE crawl_id = $1 AND url = ANY ($2::text[]) RETURNING coalesce(text_id, 0)`,
		[]any{w.crawl, urls}, []any{&textID}, func() { replaced = append(replaced, textID) })
	if err != nil {
		return err
	}
	err = copyInto(ctx, w.transaction, pagesTable, pages, func(page storage.Page) ([]any, error) {
		rest, err := jsonText(sqlcommon.PageRest(page))
		return []any{
			w.crawl, text(page.URL), pgtype.Text{String: text(page.FinalURL), Valid: page.FinalURL != page.URL},
			text(page.Outcome), text(page.Reason), page.Status, len(page.Redirects),
			text(page.ContentType), page.Size, text(page.ContentHash),
			text(page.Title), text(page.Description), text(page.H1), page.WordCount, text(page.Language), text(page.Canonical),
			page.Indexable, text(page.Blobs.Links),
			pgtype.Int8{Int64: textIDs[sqlcommon.ContentOf(&page)], Valid: page.Outcome == storage.OutcomeOK}, rest,
		}, err
	})
	if err != nil || replaced == nil {
		return err
	}
	return w.exec(ctx, freeTexts, replaced)
}

func (w *batchWriter) putGraph(ctx context.Context, nodes []storage.PageGraph) error {
	nodes, urls := lastOfEach(nodes, func(node storage.PageGraph) string { return node.URL })
	if err := w.remove(ctx, graphTable, urls); err != nil {
		return err
	}
	return copyInto(ctx, w.transaction, graphTable, nodes, func(node storage.PageGraph) ([]any, error) {
		g := node.Graph
		rest, err := jsonText(sqlcommon.GraphRest(g))
		return []any{w.crawl, text(node.URL), g.InSitemap, g.Depth, g.Inbound, g.Outbound, g.LinkScore, g.DuplicateGroup, rest}, err
	})
}

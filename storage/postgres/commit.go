package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// A lease is stored with how far its holder's clock is behind the database's, and whoever wants it measures the
// same of its own. So it runs out by the database's clock, however wrong those of the machines are. Clocks that
// agree as well as a statement can measure are taken as they are, which keeps the contract's milliseconds.
//
// In these statements $1 to $4 are the site, the token, the expiry, and the time on the caller's machine.
const (
	callerLag = `((extract(epoch FROM statement_timestamp()) * 1000)::bigint - $4::bigint)`

	// takeLease waits for the holder's transaction only if the lease has run out. $5 is the caller's now.
	takeLease = `
		UPDATE {schema}.sites SET lease_holder = $2, lease_expires = $3, lease_lag = ` + callerLag + `
		WHERE key = $1 AND lease_expires <= $5::bigint +
			CASE WHEN abs(` + callerLag + ` - lease_lag) > 2000 THEN ` + callerLag + ` - lease_lag ELSE 0 END
		RETURNING id`

	firstLease = `
		INSERT INTO {schema}.sites (key, lease_holder, lease_expires, lease_lag)
		SELECT $1::text, $2::text, $3::bigint, ` + callerLag + ` WHERE NOT EXISTS (SELECT FROM {schema}.sites WHERE key = $1)
		ON CONFLICT DO NOTHING RETURNING id`

	renewLease = `
		UPDATE {schema}.sites SET lease_expires = $3, lease_lag = ` + callerLag + ` WHERE key = $1 AND lease_holder = $2 RETURNING id`
)

// Acquire implements [storage.Storage].
func (s *Store) Acquire(ctx context.Context, lease storage.Lease, now time.Time) error {
	return s.write(ctx, func(t transaction) error {
		_, err := siteID(t.row(ctx, takeLease, append(s.leaseArgs(lease), now.UnixMilli())...), storage.ErrLeased)
		if errors.Is(err, storage.ErrLeased) {
			_, err = siteID(t.row(ctx, firstLease, s.leaseArgs(lease)...), storage.ErrLeased)
		}
		return err
	})
}

func (s *Store) leaseArgs(lease storage.Lease) []any {
	return []any{lease.Site, lease.Token, lease.Expires.UnixMilli(), s.clock().UnixMilli()}
}

// A site's row is its lock. A batch shuts out takeovers, other batches and deletions. A write that needs no
// lease shuts out only deletions, so that the crawl it names stays.

// renew checks a lease's token, stores its expiry, and locks the site for a batch.
func (t transaction) renew(ctx context.Context, lease storage.Lease) (site int64, err error) {
	return siteID(t.row(ctx, renewLease, t.store.leaseArgs(lease)...), storage.ErrLeaseLost)
}

// crawlRef is the row ids of a site and one of its crawls.
type crawlRef struct{ site, crawl int64 }

// lockCrawl finds a crawl, and locks its site against deletions.
func (t transaction) lockCrawl(ctx context.Context, site string, number int64) (crawlRef, error) {
	if err := t.exec(ctx, `SELECT FROM {schema}.sites WHERE key = $1 FOR KEY SHARE`, key(site)); err != nil {
		return crawlRef{}, err
	}
	// Only a later statement sees what a deletion did while the lock was awaited.
	return t.findCrawl(ctx, site, number)
}

func (t transaction) findCrawl(ctx context.Context, site string, number int64) (ref crawlRef, err error) {
	err = t.row(ctx, `SELECT site_id, id FROM {schema}.crawl_records WHERE site_id = `+theSite+` AND number = $2`,
		key(site), number).Scan(&ref.site, &ref.crawl)
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("crawl %d of %s: %w", number, site, storage.ErrNotFound)
	}
	return ref, err
}

func siteID(row pgx.Row, absent error) (id int64, err error) {
	if err = row.Scan(&id); errors.Is(err, pgx.ErrNoRows) {
		err = absent
	}
	return id, err
}

// Commit implements [storage.Storage]. If the connection is lost, the batch has landed whole or not at all, and
// committing it again is harmless.
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	return s.write(ctx, func(t transaction) error {
		site, err := t.renew(ctx, batch.Lease)
		if err != nil || batch.Crawl == nil {
			return err
		}
		row, err := storable(sqlcommon.CrawlRow(site, batch.Crawl, timeColumn))
		w := batchWriter{script: &script{ctx, t, err}, site: site}
		w.each([]any{&w.crawl}, func() {}, `INSERT INTO {schema}.`+sqlcommon.UpsertCrawl, row...)
		w.putBlobs(batch.Blobs)
		pages, visited := lastOfEach(batch.Pages, func(page storage.Page) string { return page.URL })
		w.putQueue(batch.Queued, visited)
		w.putPages(pages, visited)
		w.putGraph(batch.Graph)
		return w.err
	})
}

func timeColumn(t time.Time) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()}
}

// batchWriter applies one batch. COPY cannot replace or skip a row, but nobody else writes to a locked site, so
// it is safe to delete or look first.
type batchWriter struct {
	*script
	site, crawl int64
}

// lastOfEach returns the last item for each URL, and their URLs as stored, in order.
func lastOfEach[T any](items []T, url func(T) string) (last []T, urls []string) {
	byURL := make(map[string]int, len(items))
	for i, item := range items {
		byURL[textutil.Storable(url(item))] = i
	}
	urls = slices.Sorted(maps.Keys(byURL))
	for _, url := range urls {
		last = append(last, items[byURL[url]])
	}
	return last, urls
}

// remove deletes the crawl's rows for some URLs.
func (w *batchWriter) remove(table string, urls []string) {
	if len(urls) > 0 {
		w.exec(`DELETE FROM {schema}.`+table+` WHERE crawl_id = $1 AND url = ANY ($2::text[])`, w.crawl, urls)
	}
}

// putQueue adds to the queue and takes the visited URLs, which are in order, out of it.
func (w *batchWriter) putQueue(queue []storage.QueuedURL, visited []string) {
	queue, urls := lastOfEach(queue, func(queued storage.QueuedURL) string { return queued.URL })
	w.remove("queue", append(urls, visited...))
	queue = slices.DeleteFunc(queue, func(queued storage.QueuedURL) bool {
		_, found := slices.BinarySearch(visited, textutil.Storable(queued.URL))
		return found
	})
	copyInto(w.script, "queue", "crawl_id url rest", queue, func(queued storage.QueuedURL) ([]any, error) {
		return sqlcommon.QueuedRow(w.crawl, queued.URL, queued)
	})
}

func (w *batchWriter) putPages(pages []storage.Page, urls []string) {
	const columns = `crawl_id url final_url outcome reason status content_type size content_hash
		title description h1 word_count language canonical indexable links_hash rest redirects`
	w.remove("page_records", urls)
	copyInto(w.script, "page_records", columns, pages, func(page storage.Page) ([]any, error) {
		row, err := sqlcommon.PageRow(w.crawl, page.URL, page)
		return append(row, len(page.Redirects)), err
	})
}

func (w *batchWriter) putGraph(nodes []storage.PageGraph) {
	const columns = "crawl_id url in_sitemap depth inbound outbound link_score duplicate_group rest"
	nodes, urls := lastOfEach(nodes, func(node storage.PageGraph) string { return node.URL })
	w.remove("page_graph", urls)
	copyInto(w.script, "page_graph", columns, nodes, func(node storage.PageGraph) ([]any, error) {
		return sqlcommon.GraphRow(w.crawl, node.URL, node.Graph)
	})
}

// putBlobs stores the blobs that the site lacks, and has the crawl refer to them all.
func (w *batchWriter) putBlobs(blobs []storage.Blob) {
	if len(blobs) == 0 {
		return
	}
	hashes := make([]string, len(blobs))
	for i, blob := range blobs {
		hashes[i] = string(blob.Hash)
	}
	var hash storage.Hash
	known := make(map[storage.Hash]bool, len(blobs))
	w.each([]any{&hash}, func() { known[hash] = true }, `SELECT hash FROM `+blobsByHash("$1"), w.site, hashes)
	var fresh []storage.Blob
	for _, blob := range blobs {
		if known[blob.Hash] {
			continue
		}
		if len(blob.Data) == 0 {
			w.err = cmp.Or(w.err, fmt.Errorf("blob %s: %w", blob.Hash, storage.ErrNotFound))
		}
		known[blob.Hash] = true
		fresh = append(fresh, blob)
	}
	ids := w.targetIDs(fresh)
	copyInto(w.script, "blobs", "site_id hash kind targets data", fresh, func(blob storage.Blob) ([]any, error) {
		var targets []int64
		for _, target := range blob.Targets {
			id := ids[textutil.Storable(target.URL)]
			if target.Nofollow {
				id = -id
			}
			targets = append(targets, id)
		}
		return []any{w.site, string(blob.Hash), string(blob.Kind), targets, blob.Data}, nil
	})
	w.exec(`
		INSERT INTO {schema}.crawl_blobs (blob_id, crawl_id, html)
		SELECT id, $3::bigint, kind = $4 FROM `+blobsByHash("$1")+`
		ON CONFLICT DO NOTHING`, w.site, hashes, w.crawl, string(storage.BlobHTML))
}

// targetIDs counts the links of new blobs, and returns the row ids of their targets.
func (w *batchWriter) targetIDs(blobs []storage.Blob) map[string]int64 {
	links := map[string]int64{}
	for _, blob := range blobs {
		for _, target := range blob.Targets {
			links[textutil.Storable(target.URL)]++
		}
	}
	if len(links) == 0 {
		return nil
	}
	urls := slices.Sorted(maps.Keys(links))
	counts := make([]int64, len(urls))
	for i, url := range urls {
		counts[i] = links[url]
	}
	ids := make(map[string]int64, len(urls))
	var url string
	var id int64
	w.each([]any{&url, &id}, func() { ids[url] = id }, `
		INSERT INTO {schema}.urls (site_id, url, blobs) SELECT $1::bigint, * FROM unnest($2::text[], $3::bigint[])
		ON CONFLICT (site_id, url) DO UPDATE SET blobs = urls.blobs + excluded.blobs RETURNING url, id`, w.site, urls, counts)
	return ids
}

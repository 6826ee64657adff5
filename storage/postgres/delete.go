package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/sitewalk-go/sitewalk/storage"
)

// A deletion removes a crawl's references, and then those of the things referred to that have no other. So its cost
// does not depend on what stays.

// A cascade is statements that run in turn. The first takes a crawl's row id, and each of the others the ids that
// the one before it returned.
type cascade []string

const (
	// freeBlobs returns the URLs that have lost a link. The counts are looked up in a JSON object, where a join might be
	// planned as a scan of the table.
	freeBlobs = `
		WITH freed AS (
			DELETE FROM {schema}.blobs b WHERE id = ANY ($1::bigint[])
			AND NOT EXISTS (SELECT FROM {schema}.crawl_blobs WHERE blob_id = b.id OFFSET 0) RETURNING targets),
		lost AS (SELECT abs(link) AS url_id, count(*) AS links FROM freed, unnest(targets) link GROUP BY 1)
		UPDATE {schema}.urls SET blobs = blobs - ((SELECT jsonb_object_agg(url_id, links) FROM lost) ->> id::text)::bigint
		WHERE id = ANY (ARRAY(SELECT url_id FROM lost)) RETURNING id`

	freeURLs = `DELETE FROM {schema}.urls WHERE id = ANY ($1::bigint[]) AND blobs = 0`

	freeEmbeddings = `
		DELETE FROM {schema}.page_embeddings e WHERE id = ANY ($1::bigint[])
		AND NOT EXISTS (SELECT FROM {schema}.crawl_embeddings WHERE embedding_id = e.id OFFSET 0)`
)

var (
	deleteHTML = []cascade{{`DELETE FROM {schema}.crawl_blobs WHERE crawl_id = $1 AND html RETURNING blob_id`, freeBlobs, freeURLs}}

	deleteCrawl = []cascade{
		{`DELETE FROM {schema}.crawl_blobs WHERE crawl_id = $1 RETURNING blob_id`, freeBlobs, freeURLs},
		{`DELETE FROM {schema}.crawl_embeddings WHERE crawl_id = $1 RETURNING embedding_id`, freeEmbeddings},
		{`DELETE FROM {schema}.page_records WHERE crawl_id = $1`},
		{`DELETE FROM {schema}.page_graph WHERE crawl_id = $1`},
		{`DELETE FROM {schema}.queue WHERE crawl_id = $1`},
		{`DELETE FROM {schema}.crawl_records WHERE id = $1`},
	}
)

const siteCrawls = `ANY (ARRAY(SELECT id FROM {schema}.crawl_records WHERE site_id = $1))`

// siteRows are all the rows of the site whose row id is $1, in the order of their deletion.
var siteRows = []string{
	`documents WHERE site = (SELECT key FROM {schema}.sites WHERE id = $1)`,
	`crawl_blobs WHERE crawl_id = ` + siteCrawls,
	`crawl_embeddings WHERE crawl_id = ` + siteCrawls,
	`queue WHERE crawl_id = ` + siteCrawls,
	`page_graph WHERE crawl_id = ` + siteCrawls,
	`page_records WHERE crawl_id = ` + siteCrawls,
	`crawl_records WHERE site_id = $1`,
	`blobs WHERE site_id = $1`,
	`urls WHERE site_id = $1`,
	`page_embeddings WHERE site_id = $1`,
	`sites WHERE id = $1`,
}

// Delete implements [storage.Storage]. PostgreSQL reuses the space after its next vacuum.
func (s *Store) Delete(ctx context.Context, deletion storage.Deletion) error {
	return s.write(ctx, func(t transaction) error {
		// This locks the site against every write that refers to a crawl.
		const lock = `SELECT id FROM {schema}.sites WHERE key = $1 AND lease_holder = $2 FOR UPDATE`
		site, err := siteID(t.row(ctx, lock, deletion.Lease.Site, deletion.Lease.Token), storage.ErrLeaseLost)
		if err != nil {
			return err
		}
		switch deletion.Scope {
		case storage.DeleteHTML:
			return t.deleteFromCrawl(ctx, deletion, deleteHTML)
		case storage.DeleteCrawl:
			const documents = `DELETE FROM {schema}.documents WHERE site = $1 AND crawl = $2 AND crawl <> 0`
			if err := t.exec(ctx, documents, deletion.Lease.Site, deletion.Crawl); err != nil {
				return err
			}
			return t.deleteFromCrawl(ctx, deletion, deleteCrawl)
		case storage.DeleteSite:
			var batch pgx.Batch
			for _, rows := range siteRows {
				batch.Queue(s.sql(`DELETE FROM {schema}.`+rows), site)
			}
			return t.tx.SendBatch(ctx, &batch).Close()
		}
		return fmt.Errorf("a deletion cannot have the scope %q", deletion.Scope)
	})
}

func (t transaction) deleteFromCrawl(ctx context.Context, deletion storage.Deletion, cascades []cascade) error {
	ref, err := t.findCrawl(ctx, deletion.Lease.Site, deletion.Crawl)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	s := script{ctx, t, err}
	for _, statements := range cascades {
		ids := s.ids(statements[0], ref.crawl)
		for _, statement := range statements[1:] {
			if ids != nil {
				ids = s.ids(statement, ids)
			}
		}
	}
	return s.err
}

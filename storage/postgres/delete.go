package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sitewalk-go/sitewalk/storage"
)

// In these statements @site is the site's row id, @key its key and @crawl a crawl's number, or NULL for all of them.
const (
	siteCrawls = `ARRAY(SELECT id FROM {schema}.crawl_records WHERE site_id = @site)`
	crawlIDs   = `ARRAY(SELECT id FROM {schema}.crawl_records WHERE site_id = @site AND number = coalesce(@crawl::bigint, number))`

	sweepBlobs = `
		DELETE FROM {schema}.blobs b WHERE site_id = @site
		AND NOT EXISTS (SELECT FROM {schema}.crawl_blobs WHERE blob_id = b.id OFFSET 0)`
)

var (
	deleteHTML = []string{`DELETE FROM {schema}.crawl_blobs WHERE crawl_id = ANY (` + crawlIDs + `) AND html`, sweepBlobs}

	deleteCrawls = []string{
		`DELETE FROM {schema}.documents WHERE site = @key AND crawl = @crawl AND crawl <> 0`,
		`DELETE FROM {schema}.crawl_blobs WHERE crawl_id = ANY (` + crawlIDs + `)`,
		`DELETE FROM {schema}.crawl_embeddings WHERE crawl_id = ANY (` + crawlIDs + `)`,
		`DELETE FROM {schema}.queue WHERE crawl_id = ANY (` + crawlIDs + `)`,
		`DELETE FROM {schema}.page_graph WHERE crawl_id = ANY (` + crawlIDs + `)`,
		`DELETE FROM {schema}.page_records WHERE crawl_id = ANY (` + crawlIDs + `)`,
		`DELETE FROM {schema}.crawl_records WHERE id = ANY (` + crawlIDs + `)`,
		sweepBlobs,
		`DELETE FROM {schema}.page_embeddings e WHERE site_id = @site
		AND NOT EXISTS (SELECT FROM {schema}.crawl_embeddings WHERE embedding_id = e.id OFFSET 0)`,
		`DELETE FROM {schema}.urls WHERE id = ANY (ARRAY(
			SELECT id FROM {schema}.urls WHERE site_id = @site
			EXCEPT SELECT abs(unnest(targets)) FROM {schema}.blobs WHERE site_id = @site))`,
		`WITH unused AS (
			DELETE FROM {schema}.page_texts WHERE id = ANY (ARRAY(
				SELECT id FROM {schema}.page_texts WHERE site_id = @site
				EXCEPT SELECT text_id FROM {schema}.page_records WHERE crawl_id = ANY (` + siteCrawls + `)))
			RETURNING id)
		DELETE FROM {schema}.text_parts WHERE text_id = ANY (ARRAY(SELECT id FROM unused))`,
	}

	deleteSite = slices.Concat(deleteCrawls, []string{
		`DELETE FROM {schema}.documents WHERE site = @key`,
		`DELETE FROM {schema}.sites WHERE id = @site`,
	})
)

// Delete implements [storage.Storage]. PostgreSQL reuses the space after its next vacuum.
func (s *Store) Delete(ctx context.Context, deletion storage.Deletion) error {
	statements, crawl := deleteCrawls, &deletion.Crawl
	switch deletion.Scope {
	case storage.DeleteCrawl:
	case storage.DeleteHTML:
		statements = deleteHTML
	case storage.DeleteSite:
		statements, crawl = deleteSite, nil
	default:
		return fmt.Errorf("a deletion cannot have the scope %q", deletion.Scope)
	}
	return s.write(ctx, func(t transaction) error {
		site, err := t.lockForDeletion(ctx, deletion.Lease)
		if err != nil {
			return err
		}
		for _, statement := range statements {
			if err := t.exec(ctx, statement, pgx.NamedArgs{"site": site, "key": deletion.Lease.Site, "crawl": crawl}); err != nil {
				return err
			}
		}
		return nil
	})
}

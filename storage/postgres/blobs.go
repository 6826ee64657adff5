package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

var blobsTable = table{"blobs", []string{"site_id", "hash", "kind", "targets", "data"}}

// putBlobs stores the blobs that the site lacks, and has the crawl refer to them all.
func (w *batchWriter) putBlobs(ctx context.Context, blobs []storage.Blob) error {
	if len(blobs) == 0 {
		return nil
	}
	hashes := make([]string, len(blobs))
	for i, blob := range blobs {
		hashes[i] = string(blob.Hash)
	}
	fresh, err := w.newBlobs(ctx, blobs, hashes)
	if err != nil {
		return err
	}
	ids, err := w.targetIDs(ctx, fresh)
	if err != nil {
		return err
	}
	err = copyInto(ctx, w.transaction, blobsTable, fresh, func(blob storage.Blob) ([]any, error) {
		var targets []int64
		for _, target := range blob.Targets {
			id := ids[text(target.URL)]
			if target.Nofollow {
				id = -id
			}
			targets = append(targets, id)
		}
		return []any{w.site, string(blob.Hash), string(blob.Kind), targets, blob.Data}, nil
	})
	if err != nil {
		return err
	}
	return w.exec(ctx, `
		INSERT INTO {schema}.crawl_blobs (blob_id, crawl_id, html)
		SELECT id, $3::bigint, kind = $4 FROM `+blobsByHash("$1")+`
		ON CONFLICT DO NOTHING`, w.site, hashes, w.crawl, string(storage.BlobHTML))
}

// newBlobs returns the blobs that are not stored, once each.
func (w *batchWriter) newBlobs(ctx context.Context, blobs []storage.Blob, hashes []string) (fresh []storage.Blob, err error) {
	var hash storage.Hash
	known := make(map[storage.Hash]bool, len(blobs))
	err = w.each(ctx, `SELECT hash FROM `+blobsByHash("$1"),
		[]any{w.site, hashes}, []any{&hash}, func() { known[hash] = true })
	if err != nil {
		return nil, err
	}
	for _, blob := range blobs {
		if known[blob.Hash] {
			continue
		}
		if len(blob.Data) == 0 {
			return nil, fmt.Errorf("blob %s: %w", blob.Hash, storage.ErrNotFound)
		}
		known[blob.Hash] = true
		fresh = append(fresh, blob)
	}
	return fresh, nil
}

// targetIDs counts the links of new blobs, and returns the row ids of their targets.
func (w *batchWriter) targetIDs(ctx context.Context, blobs []storage.Blob) (map[string]int64, error) {
	links := map[string]int64{}
	for _, blob := range blobs {
		for _, target := range blob.Targets {
			links[text(target.URL)]++
		}
	}
	if len(links) == 0 {
		return nil, nil
	}
	urls := slices.Sorted(maps.Keys(links))
	counts := make([]int64, len(urls))
	for i, url := range urls {
		counts[i] = links[url]
	}
	ids := make(map[string]int64, len(urls))
	var url string
	var id int64
	return ids, w.each(ctx, `
		INSERT INTO {schema}.urls (site_id, url, blobs) SELECT $1::bigint, * FROM unnest($2::text[], $3::bigint[])
		ON CONFLICT (site_id, url) DO UPDATE SET blobs = urls.blobs + excluded.blobs RETURNING url, id`,
		[]any{w.site, urls, counts}, []any{&url, &id}, func() { ids[url] = id })
}

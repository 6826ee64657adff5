package sqlite

import (
	"hash/maphash"
	"slices"

	"github.com/segmentio/encoding/json"
)

// maxNewerURLs is how many ids a cache gathers before it forgets the older ones. Each takes about 40 bytes.
const maxNewerURLs = 1_500_000

// urlCache holds the row ids of the URLs that a site last used. A sweep of deleted URLs outdates it.
type urlCache struct {
	siteID, sweeps int64
	seeds          [2]maphash.Seed
	newer, older   map[urlKey]int64
}

// urlKey stands for a URL, in less memory. Two of 128 random bits are never the same.
type urlKey [2]uint64

func newURLCache(siteID, sweeps int64) urlCache {
	seeds := [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}
	return urlCache{siteID: siteID, sweeps: sweeps, seeds: seeds, newer: map[urlKey]int64{}}
}

// urlID returns a URL's row id, adding it to the site if need be.
func (w *batchWriter) urlID(url string) int64 {
	cache := &w.urls
	key := urlKey{maphash.String(cache.seeds[0], url), maphash.String(cache.seeds[1], url)}
	id := cache.newer[key]
	if id != 0 {
		return id
	}
	if id = cache.older[key]; id == 0 {
		id = w.storeURL(url)
	}
	if len(cache.newer) == maxNewerURLs {
		cache.older, cache.newer = cache.newer, map[urlKey]int64{}
	}
	cache.newer[key] = id
	return id
}

// storeURL begins with what the last URL called for, since nearly all are new to a first crawl and known to a later one.
func (w *batchWriter) storeURL(url string) (id int64) {
	const find = `SELECT id FROM urls WHERE site_id = ? AND url = ?`
	if !w.lastURLWasNew {
		if id = value[int64](w.transaction, find, w.siteID, url); id != 0 {
			return id
		}
	}
	if id, w.lastURLWasNew = w.exec(`INSERT OR IGNORE INTO urls (site_id, url) VALUES (?, ?)`, w.siteID, url); w.lastURLWasNew {
		return id
	}
	return value[int64](w.transaction, find, w.siteID, url)
}

// maxUncounted is how many links blobs a running crawl adds before their targets are counted. Pages share most of their
// targets, so it pays to count many at a time.
const maxUncounted = 20_000

// addToLinks ends a statement that inserts into url_links.
const addToLinks = ` ON CONFLICT DO UPDATE SET blobs = blobs + excluded.blobs`

// countLinks brings the site's url_links up to date, if that many blobs are waiting.
func (t *transaction) countLinks(atLeast int) {
	if value[int](t, `SELECT count(*) FROM uncounted_blobs WHERE site_id = ?`, t.siteID) < atLeast {
		return
	}
	links := map[int64]int{}
	var list []byte
	var targets []int64
	t.each([]any{&list}, func() {
		t.fail(json.Unmarshal(list, &targets))
		for _, id := range targets {
			links[max(id, -id)]++
		}
	}, `SELECT b.targets FROM uncounted_blobs u CROSS JOIN blobs b ON b.id = u.blob_id WHERE u.site_id = ?`, t.siteID)
	byCount := map[int][]int64{}
	for id, count := range links {
		byCount[count] = append(byCount[count], id)
	}
	for count, ids := range byCount {
		slices.Sort(ids)
		// Without a WHERE, SQLite would take ON for part of a join.
		t.exec(`INSERT OR FAIL INTO url_links SELECT value, ? FROM json_each(?) WHERE true`+addToLinks, count, jsonText(ids))
	}
	t.exec(`DELETE FROM uncounted_blobs WHERE site_id = ?`, t.siteID)
}

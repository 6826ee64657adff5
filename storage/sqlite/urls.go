package sqlite

import "hash/maphash"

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

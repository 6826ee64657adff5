// Package sitewalk crawls a website politely, as search and answer engines see it:
// over plain HTTP, with no browser and no JavaScript. It keeps every crawl in a
// [storage.Storage], with the site's link graph and its near-duplicate pages.
//
// [New] makes a [Crawler] from a store and [Options], and [Crawler.Crawl] returns
// the crawl, ready to be read. Packages storage/sqlite, storage/postgres and
// storage/memory are stores; package storage/archive reads the crawls of earlier runs,
// package audit says what is wrong in one, and package inventory searches it. Package
// verify reads a site on proof that its owner allows it, and package service keeps
// many sites fresh.
//
// The parts work alone too, on plain values: [LinkGraph], [Sign], [NearDuplicates] and
// [DuplicateIndex], [ParseRobots], [NewSitemapReader] and [NormalizeURL].
package sitewalk

// Package sitemaps answers questions about a crawl's sitemaps from its record alone.
package sitemaps

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// IsAbsent reports whether a sitemap is just the guess at /sitemap.xml, and is not there.
func IsAbsent(file *storage.SitemapFile) bool {
	switch file.Reason {
	case storage.ReasonClientError, storage.ReasonNotSitemap, storage.ReasonRobots, storage.ReasonOutOfScope, storage.ReasonAsset:
		return file.NamedBy == ""
	default:
		return false
	}
}

// AllRead reports whether a crawl knows all that the site's sitemaps list.
func AllRead(crawl *archive.Crawl) bool { return len(crawl.Sitemaps) > 0 && !AnyMissed(crawl) }

// AnyMissed reports whether a crawl looked for sitemaps, and could not read them all.
func AnyMissed(crawl *archive.Crawl) bool {
	failed := func(file storage.SitemapFile) bool { return file.Reason != "" && !IsAbsent(&file) }
	stopped := slices.Contains(crawl.Incomplete, storage.ReasonMaxSitemaps) || slices.Contains(crawl.Incomplete, storage.ReasonCancelled)
	return len(crawl.Sitemaps) > 0 && stopped || slices.ContainsFunc(crawl.Sitemaps, failed)
}

// HaveHreflang reports whether a crawl's sitemaps have hreflang links.
func HaveHreflang(crawl *archive.Crawl) bool {
	return slices.ContainsFunc(crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.Translated > 0 })
}

// Source is that of an hreflang link in a sitemap.
const Source storage.Source = "sitemap"

// Package sitemaps answers questions about a crawl's sitemaps from its record alone.
package sitemaps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// IsAbsent reports whether a sitemap is just a guess at sitemap.xml, and is not there.
func IsAbsent(file *storage.SitemapFile) bool {
	switch file.Reason {
	case storage.ReasonClientError, storage.ReasonNotSitemap, storage.ReasonRobots, storage.ReasonOutOfScope, storage.ReasonAsset:
		return file.NamedBy == ""
	default:
		return false
	}
}

// Folder returns the folder to which the protocol confines a sitemap that was found there and that nothing names, or "".
func Folder(file *storage.SitemapFile) string {
	if file.NamedBy != "" || urls.Path(file.URL) == "/sitemap.xml" {
		return ""
	}
	return urls.Folder(cmp.Or(file.FinalURL, file.URL))
}

// InFolder reports whether a URL is in a folder, or is that folder without its slash. Every URL is in "".
func InFolder(url, folder string) bool { return strings.HasPrefix(url+"/", folder) }

// Answerable reports whether a URL is where one of a crawl's sitemaps should list it: not outside the folder of the only ones.
func Answerable(crawl *archive.Crawl, url string) bool {
	return slices.ContainsFunc(crawl.Sitemaps, func(file storage.SitemapFile) bool {
		isPart := file.NamedBy != "" && !strings.HasSuffix(file.NamedBy, "/robots.txt")
		return !isPart && file.URLs+file.Sitemaps > 0 && InFolder(url, Folder(&file))
	})
}

// AllRead reports whether a crawl knows all that the site's sitemaps list.
func AllRead(crawl *archive.Crawl) bool { return len(crawl.Sitemaps) > 0 && !AnyMissed(crawl) }

// AnyMissed reports whether a crawl looked for sitemaps, and could not read them all.
func AnyMissed(crawl *archive.Crawl) bool {
	failed := func(file storage.SitemapFile) bool { return file.Reason != "" && !IsAbsent(&file) }
	stopped := slices.Contains(crawl.Incomplete, storage.ReasonMaxSitemaps) || assess.WasCutShort(&crawl.Crawl)
	return len(crawl.Sitemaps) > 0 && stopped || slices.ContainsFunc(crawl.Sitemaps, failed)
}

// HaveHreflang reports whether a crawl's sitemaps have hreflang links.
func HaveHreflang(crawl *archive.Crawl) bool {
	return slices.ContainsFunc(crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.Translated > 0 })
}

// Source is that of an hreflang link in a sitemap.
const Source storage.Source = "sitemap"

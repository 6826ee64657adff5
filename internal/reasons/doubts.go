package reasons

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
)

// NoSitemaps is why a crawl that only followed links cannot have met the pages that have none.
const NoSitemaps = "the crawl did not look for sitemaps"

// Incomplete says why a crawl does not show the whole site, or is empty.
func Incomplete(crawl *storage.Crawl) string {
	switch {
	case crawl.State == storage.CrawlFailed:
		return "the start page did not load"
	case crawl.Complete:
		return ""
	}
	return "the crawl is incomplete: " + words.List(Shortfalls(crawl.Incomplete))
}

// HiddenLinks says why a crawl may have missed a link that a search engine would see, or is empty. A page
// that robots.txt keeps from Googlebot too hides no such link; keptOutAlone is whether it keeps any from
// this crawler and not from Googlebot.
func HiddenLinks(crawl *storage.Crawl, keptOutAlone bool) string {
	switch doubt := Incomplete(crawl); {
	case doubt != "":
		return doubt
	case slices.Contains(crawl.Hidden, storage.ReasonExcluded):
		return "patterns left URLs out of the crawl, and their links are not known"
	case keptOutAlone:
		return "robots.txt keeps this crawler from pages that search engines may read, and their links are not known"
	}
	return ""
}

// UnreadLinks owns up to links that neither a crawl nor a search engine can see, or is empty.
func UnreadLinks(crawl *storage.Crawl) string {
	if len(crawl.Hidden) == 0 {
		return ""
	}
	return "links on disallowed or endless URLs were not read"
}

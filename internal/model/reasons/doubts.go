package reasons

import (
	"github.com/sitewalk-go/sitewalk/storage"
)

// NoSitemaps is why a crawl that only followed links cannot have met the pages that have none.
const NoSitemaps = "the crawl did not look for sitemaps"

// UnreadLinks owns up to links that neither a crawl nor a search engine can see, or is empty.
func UnreadLinks(crawl *storage.Crawl) string {
	if len(crawl.Hidden) == 0 {
		return ""
	}
	return "links on disallowed or endless URLs were not read"
}

// Both joins two reasons, either of which may be empty.
func Both(one, other string) string {
	if one == "" || other == "" {
		return one + other
	}
	return one + "; " + other
}

package reasons

import (
	"net/http"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
)

// NoSitemaps is why a crawl that only followed links cannot have met the pages that have none.
const NoSitemaps = "the crawl did not look for sitemaps"

const excluded = "patterns left URLs out of the crawl"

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

// MissingPages says why the site may have pages that a crawl lacks, or is empty.
func MissingPages(crawl *storage.Crawl) string {
	doubt := Incomplete(crawl)
	if doubt == "" && slices.Contains(crawl.Hidden, storage.ReasonExcluded) {
		return excluded
	}
	return doubt
}

// HiddenLinks says why a crawl may have missed a link that a search engine would see, or is empty. A page
// that robots.txt keeps from Googlebot too hides no such link; keptOutAlone is whether it keeps any from
// this crawler and not from Googlebot.
func HiddenLinks(crawl *storage.Crawl, keptOutAlone bool) string {
	switch doubt := Incomplete(crawl); {
	case doubt != "":
		return doubt
	case slices.Contains(crawl.Hidden, storage.ReasonExcluded):
		return excluded + ", and their links are not known"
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

// FailsForNow reports whether a URL failed in a way that says nothing of whether it has a page.
func FailsForNow(record *storage.Page) bool {
	return record.Outcome == storage.OutcomeBroken && (record.Reason != storage.ReasonClientError || record.Status == http.StatusRequestTimeout)
}

// FailedLinks owns up to the links on the URLs that [FailsForNow], or is empty if there are none. One crawl cannot
// tell a passing failure from a page that is always broken, so this qualifies a claim and does not withdraw it.
func FailedLinks(home string, failed []string) string {
	if len(failed) == 0 {
		return ""
	}
	which := urls.Short(home, slices.Min(failed))
	if len(failed) > 1 {
		which += " and " + words.Plural(len(failed)-1, "other URL")
	}
	return which + " failed to load, and any links there are not known"
}

// Both joins two reasons, either of which may be empty.
func Both(one, other string) string {
	if one == "" || other == "" {
		return one + other
	}
	return one + "; " + other
}

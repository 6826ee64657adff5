package assess

import (
	"cmp"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Shortfall says in words why a crawl is incomplete, such as "it reached the page limit".
func Shortfall(reason storage.Reason) string {
	return cmp.Or(map[storage.Reason]string{
		storage.ReasonMaxPages:          "it reached the page limit",
		storage.ReasonMaxDepth:          "some pages lie past the depth limit",
		storage.ReasonMaxURLs:           "it found more URLs than it keeps track of",
		storage.ReasonMaxHosts:          "the site has too many subdomains",
		storage.ReasonMaxLinks:          "some pages have too many links to keep",
		storage.ReasonMaxSitemaps:       "there are too many sitemaps to read",
		storage.ReasonMaxQueryVariants:  "a path has too many combinations of parameters",
		storage.ReasonMaxBytes:          "some pages are too large to read",
		storage.ReasonSecretInURL:       "some URLs have a secret in them",
		storage.ReasonCrawlDelay:        "robots.txt asks for too long a Crawl-delay",
		storage.ReasonCancelled:         "it was cancelled",
		storage.ReasonThrottled:         "the server throttled the crawler",
		storage.ReasonChallenge:         "a firewall challenged the crawler",
		storage.ReasonHostGivenUp:       "a host kept refusing and was given up on",
		storage.ReasonRobotsUnreadable:  "a robots.txt could not be read",
		storage.ReasonSitemapUnreadable: "a sitemap could not be read",
		storage.ReasonPrivateAddress:    "a host has a private address",
		storage.ReasonUnauthorized:      "some URLs were not authorised",
		storage.ReasonURLList:           "it read only the listed URLs",
	}[reason], strings.ReplaceAll(string(reason), "_", " "))
}

// Shortfalls is [Shortfall] for each of a crawl's reasons.
func Shortfalls(incomplete []storage.Reason) []string {
	phrases := make([]string, len(incomplete))
	for i, reason := range incomplete {
		phrases[i] = Shortfall(reason)
	}
	return phrases
}

// NoSitemaps is why a crawl that only followed links cannot have found the pages that nothing links to.
const NoSitemaps = "the crawl did not look for sitemaps"

// UnreadLinks is the caveat for links that neither the crawl nor a search engine can see. It is empty if there are none.
func UnreadLinks(crawl *storage.Crawl) string {
	if len(crawl.Hidden) == 0 {
		return ""
	}
	return "links on disallowed or endless URLs were not read"
}

// JoinReasons joins two reasons, either of which may be empty.
func JoinReasons(one, other string) string {
	if one == "" || other == "" {
		return one + other
	}
	return one + "; " + other
}

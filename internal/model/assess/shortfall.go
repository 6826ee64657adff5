package assess

import (
	"cmp"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Shortfall says in words why a crawl is incomplete, such as "it reached the page limit".
func Shortfall(reason storage.Reason) string {
	return cmp.Or(map[storage.Reason]string{
		storage.ReasonOnlyLive:          "only the live site leads there",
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
		storage.ReasonSignedOut:         "the site ended its session or did not accept its sign-in",
		storage.ReasonThrottled:         "the server throttled the crawler",
		storage.ReasonChallenge:         "a firewall challenged the crawler",
		storage.ReasonProxy:             "the proxy gave no answer for some URLs",
		storage.ReasonHostGivenUp:       "a host " + GivenUp(""),
		storage.ReasonRobotsUnreadable:  "a robots.txt could not be read",
		storage.ReasonSitemapUnreadable: "a sitemap could not be read",
		storage.ReasonPrivateAddress:    "a host has a private address",
		storage.ReasonUnauthorized:      "some URLs were not authorised",
		storage.ReasonFamily:            "it skipped a family of utility URLs",
		storage.ReasonAction:            "it does not request actions",
		storage.ReasonURLList:           "it read only the listed URLs",
	}[reason], strings.ReplaceAll(string(reason), "_", " "))
}

// givenUpPhrases has the last failures of a host that do not mean that it went down.
var givenUpPhrases = map[storage.Reason]string{
	"":                      "kept failing or refusing",
	storage.ReasonThrottled: "kept refusing",
	storage.ReasonChallenge: "kept refusing",
	storage.ReasonProxy:     "could not be reached through the proxy",
}

// GivenUp says what became of a host, by how it last failed, such as "went down and was given up on".
func GivenUp(failure storage.Reason) string {
	return cmp.Or(givenUpPhrases[failure], "went down") + " and was given up on"
}

// ShortfallOf is [Shortfall] with what a crawl's record adds.
func ShortfallOf(crawl *storage.Crawl, reason storage.Reason) string {
	if reason == storage.ReasonHostGivenUp {
		return "a host " + GivenUp(crawl.GivenUpFor)
	}
	return Shortfall(reason)
}

// ShortfallsOf is [ShortfallOf] for each reason why a crawl is incomplete.
func ShortfallsOf(crawl *storage.Crawl) []string {
	phrases := make([]string, len(crawl.Incomplete))
	for i, reason := range crawl.Incomplete {
		phrases[i] = ShortfallOf(crawl, reason)
	}
	return phrases
}

// WentDown reports whether a crawl gave up on a host that was down, and not on one that was refusing it.
func WentDown(crawl *storage.Crawl) bool {
	return crawl.GivenUpFor != "" && givenUpPhrases[crawl.GivenUpFor] == ""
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

package audit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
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

// incomplete says why the crawl does not show the whole site, or is empty if it does.
func (s *site) incomplete() string {
	switch {
	case s.crawl.State == storage.CrawlFailed:
		return "the start page did not load"
	case s.crawl.Complete:
		return ""
	}
	var reasons []string
	for _, reason := range s.crawl.Incomplete {
		reasons = append(reasons, Shortfall(reason))
	}
	return "the crawl is incomplete: " + words.List(reasons)
}

// short returns a URL as a message names it.
func (s *site) short(url string) string { return clip(urls.Short(s.home, url), 200) }

// others names the records other than one, as "/a, /b and 3 more".
func (s *site) others(records []*Record, except *Record) string {
	const most = 3
	var names []string
	for _, record := range records[:min(len(records), most+1)] {
		if record != except && len(names) < most {
			names = append(names, s.short(record.URL))
		}
	}
	if rest := len(records) - 1 - len(names); rest > 0 {
		names = append(names, words.Number(rest)+" more")
	}
	return words.List(names)
}

// failure says how a URL fails, to follow "which" or its name.
func (s *site) failure(r *Record) string {
	switch {
	case r.Outcome == storage.OutcomeRedirect:
		return fmt.Sprintf("redirects to %s, which %s", s.short(r.FinalURL), s.failure(r.final))
	case r.Reason == storage.ReasonClientError || r.Reason == storage.ReasonServerError:
		return "answers " + r.Detail
	case r.Reason == storage.ReasonRedirectLoop:
		return "redirects in a loop"
	}
	return "could not be read: " + r.Detail
}

// linkedFrom says which pages link to a URL.
func (s *site) linkedFrom(r *Record) string {
	switch {
	case r.linkers == 1:
		return "linked from " + s.short(r.linker.URL)
	case r.linkers > 1:
		return fmt.Sprintf("linked from %s and %s", s.short(r.linker.URL), words.Plural(r.linkers-1, "other page"))
	case r.Graph.InSitemap:
		return "listed in a sitemap"
	}
	return ""
}

// describe says where on its page a link can be found.
func (l *Link) describe() string {
	text := "a link without text"
	switch {
	case l.Kind == storage.LinkRefresh:
		return "the page's refresh"
	case l.Anchor != "":
		text = "the link " + quote(l.Anchor)
	}
	return text + l.where()
}

func (l *Link) where() string {
	if l.Region == "" {
		return ""
	}
	return " in <" + string(l.Region) + ">"
}

func times(n int) string {
	return cmp.Or(map[int]string{1: "once", 2: "twice"}[n], words.Number(n)+" times")
}

func quote(text string) string { return "“" + clip(text, 240) + "”" }

// clip makes a site's text fit to store, and no longer than a limit.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = words.Truncate(text, limit) + "…"
	}
	return words.Storable(text)
}

// joined puts "; " between the parts that are not empty.
func joined(parts ...string) string {
	text := ""
	for _, part := range parts {
		if text != "" && part != "" {
			text += "; "
		}
		text += part
	}
	return text
}

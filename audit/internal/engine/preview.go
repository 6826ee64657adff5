package engine

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// beyondPreview returns why the crawl of a preview cannot show what a rule would find once it is published, or "".
func beyondPreview(preview *storage.Preview, rule string) string {
	isOneOf := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(rule, prefix) })
	}
	switch {
	case preview == nil:
	case isOneOf("security.tls", "http.slow", "http.uncompressed", "vitals."):
		return "a preview does not show the live server's TLS, speed or compression"
	case urls.IsHTTPS(preview.LiveURL) && !urls.IsHTTPS(preview.URL) && isOneOf("security.mixed", "security.http-link", "security.form"):
		return "the preview is served over HTTP, and addresses on other hosts may follow the page's scheme"
	case slices.Contains(preview.SetAside, storage.BlanketSitemap) && isOneOf("sitemap.", "change.sitemap"):
		return "the preview has no sitemap of its own"
	case slices.Contains(preview.SetAside, storage.BlanketRobots) &&
		isOneOf("robots.", "index.blocked", "change.robots", "sitemap.missing", "ai.search-bot", "ai.training-policy", "ai.content-signal"):
		return "the preview's robots.txt is not the one that will be published"
	}
	return ""
}

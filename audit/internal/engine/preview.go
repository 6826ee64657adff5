package engine

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Live is audit.Live.
type Live uint8

// See audit.LiveServer.
const (
	LiveServer Live = 1 << iota
	LiveScheme
	LiveSitemaps
	LiveRobots
)

// beyondPreview returns why the crawl of a preview cannot show what a rule would find once it is published, or "".
func beyondPreview(preview *storage.Preview, needs Live) string {
	switch {
	case preview == nil:
	case needs&LiveServer != 0:
		return "a preview does not show the live server's TLS, speed or compression"
	case needs&LiveScheme != 0 && urls.IsHTTPS(preview.LiveURL) && !urls.IsHTTPS(preview.URL):
		return "the preview is served over HTTP, and addresses on other hosts may follow the page's scheme"
	case needs&LiveSitemaps != 0 && slices.Contains(preview.SetAside, storage.BlanketSitemap):
		return "the preview has no sitemap of its own"
	case needs&LiveRobots != 0 && slices.Contains(preview.SetAside, storage.BlanketRobots):
		return "the preview's robots.txt is not the one that will be published"
	}
	return ""
}

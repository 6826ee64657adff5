package verify

import (
	"context"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// ReadInterval is how often a verified site is read.
const ReadInterval = 7 * 24 * time.Hour

// Read crawls a verified site with the site-read profile, and returns the crawl as [sitewalk.Crawler.CrawlAs] does.
// [Summarize] reports on it. Without a proof no request is sent, and the error matches [ErrUnverified] or
// [ErrOptedOut]. If the proof goes while it runs, it makes no further request and ends incomplete.
func (v *Verifier) Read(ctx context.Context, site, url string) (*archive.Crawl, error) {
	extractors := append(slices.Clone(v.config.Wiring.Extractors), BusinessExtractor())
	return v.crawler(purposeRead, v.Authorize, extractors...).CrawlAs(ctx, site, url)
}

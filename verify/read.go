package verify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// ReadInterval is how often a verified site is read.
const ReadInterval = 7 * 24 * time.Hour

// Read crawls a verified site with the site-read profile, and returns the crawl as [sitewalk.Crawler.CrawlAs] does.
// [Summarize] reports on it. Without a proof no request is sent, and the error matches [ErrUnverified] or
// [ErrOptedOut]. If the proof goes while it runs, it makes no further request, and the crawl
// is returned incomplete with such an error.
func (v *Verifier) Read(ctx context.Context, site, url string) (*archive.Crawl, error) {
	extractors := append(slices.Clone(v.config.Wiring.Extractors), minimalBusinessExtractor())
	crawl, err := v.crawler(purposeRead, v.Authorize, extractors...).CrawlAs(ctx, site, url)
	if crawl != nil && crawl.State.Ended() && (err != nil || slices.Contains(crawl.Incomplete, storage.ReasonUnauthorized)) {
		if refusal := v.Authorize(ctx, site, url); refusal != nil {
			return crawl, fmt.Errorf("the read ended after %s: %w", textutil.Plural(crawl.Counts.OK, "page"), refusal)
		}
	}
	return crawl, err
}

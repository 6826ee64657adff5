package sitewalk

import (
	"context"

	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Check runs [Options.Check] on a finished crawl, and returns the crawl with its [storage.Crawl.Checks]. It waits for any
// running crawl of the site. If ctx ends, the same call later goes on from there. Audit the crawl again for the findings.
func (c *Crawler) Check(ctx context.Context, site string, id int64) (*archive.Crawl, error) {
	return archive.New(c.store).Crawl(ctx, site, id)
}

package storeio

import (
	"context"
	"fmt"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// A crawl's check results are documents that each hold a batch, in the order in which they were written.

func (c Crawl) checksPrefix() string { return CrawlKey("checks", c.ID) + "/" }

// AddCheckResults stores a batch of results. Each replaces any earlier one for its URL.
func (c Crawl) AddCheckResults(ctx context.Context, results []storage.CheckResult) error {
	return Put(ctx, c.Store, c.Site, fmt.Sprintf("%s%020d", c.checksPrefix(), time.Now().UnixNano()), c.ID, &results)
}

// CheckResults returns the crawl's results by URL.
func (c Crawl) CheckResults(ctx context.Context) (map[string]*storage.CheckResult, error) {
	results := map[string]*storage.CheckResult{}
	for batch, err := range Values[[]storage.CheckResult](ctx, c.Store, c.Site, c.checksPrefix()) {
		if err != nil {
			return nil, err
		}
		for i := range *batch {
			results[(*batch)[i].URL] = &(*batch)[i]
		}
	}
	return results, nil
}

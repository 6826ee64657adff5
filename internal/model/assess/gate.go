package assess

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// GateFailure is the document of a crawl that failed a gate for something that its baseline did not have.
type GateFailure struct {
	Crawl int64 `json:"crawl"`
	// Severity is that of the most lenient gate that it fails.
	Severity string `json:"severity"`
}

const gatePrefix = "sitewalk/gate/"

// GateFailures returns those of a site, by crawl.
func GateFailures(ctx context.Context, store storage.Storage, site string) (map[int64]GateFailure, error) {
	failures := map[int64]GateFailure{}
	for failure, err := range storeio.Values[GateFailure](ctx, store, site, gatePrefix) {
		if err != nil {
			return nil, err
		}
		failures[failure.Crawl] = *failure
	}
	return failures, nil
}

// SetGateFailure records the severity for which a crawl failed, or with "" that it did not.
func SetGateFailure(ctx context.Context, store storage.Storage, crawl *storage.Crawl, severity string) error {
	var failure *GateFailure
	if severity != "" {
		failure = &GateFailure{Crawl: crawl.ID, Severity: severity}
	}
	return storeio.Put(ctx, store, crawl.Site, storeio.CrawlKey("gate", crawl.ID), crawl.ID, failure)
}

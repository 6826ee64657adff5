package report

import (
	"context"
	"errors"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// changes compares the findings with the baseline crawl's.
type changes struct {
	Baseline int64
	// CrawledAt is zero if the baseline has since been deleted.
	CrawledAt                  time.Time
	New, Resolved, Unconfirmed int
	NewCauses, ResolvedCauses  causeList
}

func loadChanges(ctx context.Context, store storage.Storage, s *site, lists *causeLists) (*changes, error) {
	if s.result.Baseline == 0 {
		return nil, nil
	}
	c := &changes{Baseline: s.result.Baseline, Unconfirmed: s.result.Unconfirmed}
	baseline, err := archive.New(store).Crawl(ctx, s.crawl.Site, c.Baseline)
	if err == nil {
		c.CrawledAt = baseline.StartedAt
	} else if !errors.Is(err, storage.ErrNotFound) {
		return nil, err
	}
	var grown []audit.Cause
	for _, cause := range s.result.Causes {
		if c.New += cause.New; cause.New > 0 {
			grown = append(grown, cause)
		}
	}
	for _, cause := range s.result.Resolved {
		c.Resolved += cause.Count
	}
	c.NewCauses, c.ResolvedCauses = lists.add(listNew, "", grown), lists.add(listResolved, "", s.result.Resolved)
	return c, nil
}

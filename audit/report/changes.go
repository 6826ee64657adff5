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
	CrawledAt                                  time.Time
	New, Resolved, Unconfirmed                 int
	MaybeNew, NotJudged                        int
	NewCauses, ResolvedCauses, NotJudgedCauses causeList
}

// loadBaseline returns the crawl that the audit was compared with, or nil if there was none or it is deleted.
func loadBaseline(ctx context.Context, store storage.Storage, s *site) (*archive.Crawl, error) {
	if s.result.Baseline == 0 {
		return nil, nil
	}
	baseline, err := archive.New(store).Crawl(ctx, s.crawl.Site, s.result.Baseline)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, nil
	}
	return baseline, err
}

func newChanges(s *site, baseline *archive.Crawl, lists *causeLists) *changes {
	if s.result.Baseline == 0 {
		return nil
	}
	c := &changes{Baseline: s.result.Baseline, Unconfirmed: s.result.Unconfirmed}
	if baseline != nil {
		c.CrawledAt = baseline.StartedAt
	}
	var grown []audit.Cause
	for _, cause := range s.result.Causes {
		c.New += cause.New
		c.MaybeNew += cause.MaybeNew
		if cause.New > 0 {
			grown = append(grown, cause)
		}
	}
	c.Resolved = audit.CountFindings(s.result.Resolved)
	c.NotJudged = audit.CountFindings(s.result.NotJudged)
	c.NewCauses = lists.add(listNew, "", grown)
	c.ResolvedCauses = lists.add(listResolved, "", s.result.Resolved)
	if c.NotJudged > 0 {
		c.NotJudgedCauses = lists.add(listNotJudged, "", s.result.NotJudged)
	}
	return c
}

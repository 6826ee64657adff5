package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Tally counts an audit's findings, waived or not, so that a waiver that comes or goes is no change in the site.
type Tally struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notices  int `json:"notices"`
	// Baseline is the crawl since which findings are New or Resolved, or 0.
	Baseline int64 `json:"baseline,omitempty"`
	New      int   `json:"new"`
	Resolved int   `json:"resolved"`
}

func tallyKey(crawl int64) string { return storeio.CrawlKey("tally", crawl) }

// tallyOf needs only the causes of a result to which no waiver has been applied.
func tallyOf(result *Result) *Tally {
	tally := &Tally{Baseline: result.Baseline, Resolved: CountFindings(result.Resolved)}
	for _, cause := range result.Causes {
		tally.New += cause.New
		switch cause.Severity {
		case Error:
			tally.Errors += cause.Count
		case Warning:
			tally.Warnings += cause.Count
		default:
			tally.Notices += cause.Count
		}
	}
	return tally
}

// LoadTally returns the counts of a crawl's stored audit, without reading its findings. If it has no audit, or a damaged one,
// the error matches [storage.ErrNotFound].
func LoadTally(ctx context.Context, store storage.Storage, site string, crawl int64) (*Tally, error) {
	tally, err := storeio.Value[Tally](ctx, store, site, tallyKey(crawl))
	if tally != nil || err != nil && !isDamage(err) {
		return tally, err
	}
	// An earlier release stored the audit, and no tally.
	result, err := storeio.Value[Result](ctx, store, site, resultKey(crawl))
	if err != nil && !isDamage(err) {
		return nil, err
	}
	if result == nil {
		return nil, fmt.Errorf("an audit of crawl %d of %s: %w", crawl, site, storage.ErrNotFound)
	}
	tally = tallyOf(result)
	if err := saveTally(ctx, store, site, crawl, tally); err != nil && !errors.Is(err, storage.ErrReadOnly) {
		return nil, err
	}
	return tally, nil
}

func saveTally(ctx context.Context, store storage.Storage, site string, crawl int64, tally *Tally) error {
	return storeio.Put(ctx, store, site, tallyKey(crawl), crawl, tally)
}

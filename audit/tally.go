package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Tally counts an audit's findings as [Load] gives them, so without those that are waived now. A finding has its cause's severity.
type Tally struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notices  int `json:"notices"`
	// Baseline is the crawl since which findings are New or Resolved, or 0.
	Baseline int64 `json:"baseline,omitempty"`
	New      int   `json:"new"`
	Resolved int   `json:"resolved"`
}

// storedTally is a tally's document.
type storedTally struct {
	Tally
	// Waivers is the [cover.sum] of those that it was counted with.
	Waivers uint64 `json:"waivers,omitempty,string"`
}

func tallyKey(crawl int64) string { return storeio.CrawlKey("tally", crawl) }

// tallyOf needs only the causes of a result, and not their findings.
func tallyOf(result *Result) Tally {
	tally := Tally{Baseline: result.Baseline, Resolved: CountFindings(result.Resolved)}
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

// LoadTally returns the counts of a crawl's stored audit. It reads the findings only if the waivers in force have changed since
// the last call. If the crawl has no audit, or a damaged one, the error matches [storage.ErrNotFound].
func LoadTally(ctx context.Context, store storage.Storage, site string, crawl int64) (*Tally, error) {
	tally, err := lastTally(ctx, store, site, crawl)
	if err != nil {
		return nil, err
	}
	waivers, err := waiversInForce(ctx, store, site)
	if err != nil {
		return nil, err
	}
	waived := coverOfWaivers(waivers)
	if tally.Waivers == waived.sum() {
		return &tally.Tally, nil
	}
	// The audit is read within the update, so that the counts of one that is replaced meanwhile are not kept.
	err = storeio.Update(ctx, store, site, tallyKey(crawl), func(last *storedTally) (*storedTally, error) {
		result, err := loadByID(ctx, store, site, crawl)
		if result == nil {
			return nil, noAudit(site, crawl, err)
		}
		result.waive(waived)
		tally = &storedTally{tallyOf(result), waived.sum()}
		if last == nil {
			return nil, storeio.ErrUnchanged
		}
		return tally, nil
	})
	if err != nil && !errors.Is(err, storage.ErrReadOnly) {
		return nil, err
	}
	return &tally.Tally, nil
}

// lastTally returns the stored one. It makes one without waivers for an audit that an earlier release stored.
func lastTally(ctx context.Context, store storage.Storage, site string, crawl int64) (*storedTally, error) {
	tally, err := storeio.Value[storedTally](ctx, store, site, tallyKey(crawl))
	if tally != nil || err != nil && !isDamage(err) {
		return tally, err
	}
	result, err := storeio.Value[Result](ctx, store, site, resultKey(crawl))
	if result == nil {
		return nil, noAudit(site, crawl, err)
	}
	tally = &storedTally{Tally: tallyOf(result)}
	if err := storeio.Put(ctx, store, site, tallyKey(crawl), crawl, tally); err != nil && !errors.Is(err, storage.ErrReadOnly) {
		return nil, err
	}
	return tally, nil
}

// noAudit returns the error of reading an audit that did not come: a damaged one is as good as none.
func noAudit(site string, crawl int64, err error) error {
	if err != nil && !isDamage(err) {
		return err
	}
	return fmt.Errorf("an audit of crawl %d of %s: %w", crawl, site, storage.ErrNotFound)
}

// sum tells a cover from another. It is 0 for an empty one.
func (c cover) sum() (sum uint64) {
	for _, id := range c.ids {
		sum += xxhash.Sum64String(id)
	}
	for _, identity := range c.identities { // They are hashes already.
		sum += identity
	}
	return sum
}

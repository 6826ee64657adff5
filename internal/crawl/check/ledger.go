package check

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// ledger is how far one check has got.
type ledger struct {
	summary storage.CheckSummary
	log     *storeio.CheckLog
	// unsaved are the results since the last batch.
	unsaved []*storage.CheckResult
}

// count takes a URL off the unasked.
func (l *ledger) count(result *storage.CheckResult, cached bool) {
	l.summary.Unasked--
	switch result.Verdict {
	case storage.VerdictAlive:
		l.summary.Alive++
	case storage.VerdictDead:
		l.summary.Dead++
	default:
		l.summary.Unknown++
	}
	if cached {
		l.summary.Cached++
	}
	if result.Reason == storage.ReasonOffline {
		l.summary.Offline++
	}
}

func (l *ledger) add(result *storage.CheckResult, cached bool) {
	l.count(result, cached)
	l.unsaved = append(l.unsaved, result)
}

// save stores the unsaved results. It writes a batch even if there are none, for what has been spent.
func (l *ledger) save(ctx context.Context, spent storeio.CheckCost, cached bool) error {
	if len(l.unsaved) == 0 {
		return l.log.Add(ctx, storeio.CheckBatch{Spent: spent})
	}
	for results := range slices.Chunk(l.unsaved, storeio.MaxCheckBatch) {
		batch := storeio.CheckBatch{Results: make([]storage.CheckResult, len(results)), Cached: cached, Spent: spent}
		for i, result := range results {
			batch.Results[i] = *result
		}
		if err := l.log.Add(ctx, batch); err != nil {
			return err
		}
	}
	l.unsaved = nil
	return nil
}

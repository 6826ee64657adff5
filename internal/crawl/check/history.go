package check

import (
	"context"
	"maps"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// historyLasts is how long a URL that is no longer asked stays in its site's history.
const historyLasts = 90 * 24 * time.Hour

// writeHistory adds the checks' results to the site's. It reads them back from the store, so that none is held while they run.
func (s *Stage) writeHistory(ctx context.Context) error {
	for _, l := range s.ledgers {
		err := l.log.Replay(ctx, func(batch *storeio.CheckBatch) {
			for i := range batch.Results {
				s.remember(&batch.Results[i])
			}
		})
		if err != nil {
			return err
		}
	}
	maps.DeleteFunc(s.history, func(_ string, result *storage.CheckResult) bool {
		return min(time.Since(result.CheckedAt), time.Since(result.FailedAt)) > historyLasts
	})
	return s.History.Write(ctx, s.history)
}

// remember puts a result in the history, unless it says nothing of its URL or the history has a later one.
func (s *Stage) remember(result *storage.CheckResult) {
	known := s.history[result.URL]
	saysNothing := result.Reason == storage.ReasonHostGivenUp && result.FailingSince.IsZero()
	if !saysNothing && (known == nil || !known.CheckedAt.After(result.CheckedAt)) {
		s.history[result.URL] = result
	}
}

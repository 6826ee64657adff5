package record

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

// maxParsing is how much HTML one crawl parses at once. Parsing takes some ten times a page's
// size, and a worker has left the host's gate by then, so nothing else would bound it.
const maxParsing = 4 << 20

// ParseBudget bounds the memory in which a crawl's visitors read pages.
type ParseBudget struct {
	bytes *semaphore.Weighted
	// turns has room for one page for each processor. More would be no faster, and each needs its own buffers and encoders.
	turns chan struct{}
}

// NewParseBudget returns the budget that a crawl's visitors share.
func NewParseBudget() *ParseBudget {
	return &ParseBudget{bytes: semaphore.NewWeighted(maxParsing), turns: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

func (v *Visitor) withinBudget(ctx context.Context, size int64, work func()) error {
	size = min(size, maxParsing)
	if err := v.ParseBudget.bytes.Acquire(ctx, size); err != nil {
		return err
	}
	defer v.ParseBudget.bytes.Release(size)
	work()
	return nil
}

// takeTurn waits for a processor. A turn must end before anything that may wait: the store, or a user's code. It may be ended twice.
func (b *ParseBudget) takeTurn() (end func()) {
	b.turns <- struct{}{}
	return sync.OnceFunc(func() { <-b.turns })
}

package journal

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/storage"
)

type runningKey struct{}

// running is the crawl that a context fetches for.
type running struct {
	journal  *Journal
	contents stored.Crawl
}

// Queued returns the URLs that have no record yet, in the order in which they were queued, of the crawl that
// [Join] runs with ctx. Outside a crawl there are none. Any goroutine may call it.
func Queued(ctx context.Context) ([]storage.QueuedURL, error) {
	crawl, ok := ctx.Value(runningKey{}).(*running)
	if !ok || crawl.journal == nil {
		return nil, nil
	}
	if err := crawl.journal.Sync(); err != nil {
		return nil, err
	}
	var queue []storage.QueuedURL
	for batch, err := range crawl.contents.Queue(ctx) {
		if err != nil {
			return nil, err
		}
		queue = append(queue, batch...)
	}
	slices.SortStableFunc(queue, func(a, b storage.QueuedURL) int { return cmp.Compare(a.Order, b.Order) })
	return queue, nil
}

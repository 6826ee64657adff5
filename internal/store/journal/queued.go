package journal

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// QueueReader returns a function that any goroutine may call for the URLs of the journal's crawl that have no
// record yet, in the order in which they were queued.
func (j *Journal) QueueReader() func(context.Context) ([]storage.QueuedURL, error) {
	contents := j.Contents()
	return func(ctx context.Context) ([]storage.QueuedURL, error) {
		if err := j.Sync(); err != nil {
			return nil, err
		}
		return inOrder(ctx, contents)
	}
}

func inOrder(ctx context.Context, contents storeio.Crawl) ([]storage.QueuedURL, error) {
	var queue []storage.QueuedURL
	for batch, err := range contents.Queue(ctx) {
		if err != nil {
			return nil, err
		}
		queue = append(queue, batch...)
	}
	slices.SortStableFunc(queue, func(a, b storage.QueuedURL) int { return cmp.Compare(a.Order, b.Order) })
	return queue, nil
}

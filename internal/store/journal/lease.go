package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

const pollInterval = 250 * time.Millisecond

// use runs work, and gives up the lease even if that panics.
func (j *Journal) use(work func(*Journal) error) (err error) {
	defer func() {
		// A failure to save matters more than the interruption that led to saving.
		err = cmp.Or(j.close(), err)
	}()
	return work(j)
}

// Try runs work under a site's lease, or returns [storage.ErrLeased].
func Try(ctx context.Context, store storage.Storage, site string, work func(*Journal) error) error {
	j, err := open(ctx, store, site)
	if err != nil {
		return fmt.Errorf("%s: %w", site, err)
	}
	return j.use(work)
}

// await waits for a site's lease and runs work under it, unless isDone reports, while it waits or once it has the lease,
// that someone else has done the job.
func await(
	ctx context.Context, store storage.Storage, site string, waiting func(), isDone func() (bool, error), work func(*Journal) error,
) error {
	for first := true; ; first = false {
		j, err := open(ctx, store, site)
		if err == nil {
			return j.use(func(j *Journal) error {
				if done, err := isDone(); done || err != nil {
					return err
				}
				return work(j)
			})
		}
		if !errors.Is(err, storage.ErrLeased) {
			return err
		}
		if first {
			waiting()
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if done, err := isDone(); done || err != nil {
			return err
		}
	}
}

// Amend runs change on a stored crawl, waiting for its site, unless the crawl is or
// gets into a state that needs none.
func Amend(
	ctx context.Context, store storage.Storage, site string, id int64, settled func(storage.CrawlState) bool, change func(*Journal) error,
) error {
	var crawl storage.Crawl
	isDone := func() (_ bool, err error) {
		crawl, err = storeio.Get(ctx, store, site, id)
		return settled(crawl.State), err
	}
	return await(ctx, store, site, func() {}, isDone, func(j *Journal) error {
		j.Crawl = crawl
		return change(j)
	})
}

// Join answers a request for a crawl, given as the record that a new one would have.
// If one with the same fingerprint and analyzers ends while it waits for the site, that is the
// answer. Otherwise it resumes or starts one and runs crawl, which gets the last
// finished crawl with that fingerprint, or nil. The ID is 0 if it got to neither.
func Join(
	ctx context.Context, store storage.Storage, request storage.Crawl, sameAnalyzers func(*storage.Crawl) bool, waiting func(),
	crawl func(j *Journal, resumed bool, previous *storage.Crawl) error,
) (id int64, err error) {
	lastEnded := func() (int64, error) {
		ended, err := storeio.Newest(ctx, store, request.Site, func(other *storage.Crawl) bool {
			return other.Fingerprint == request.Fingerprint && sameAnalyzers(other) && other.State.Ended()
		})
		return cmp.Or(ended, &storage.Crawl{}).ID, err
	}
	before, err := lastEnded()
	if err != nil {
		return 0, err
	}
	shared := func() (bool, error) {
		latest, err := lastEnded()
		if latest > before {
			id = latest
		}
		return id != 0, err
	}
	err = await(ctx, store, request.Site, waiting, shared, func(j *Journal) error {
		resumed, previous, err := j.begin(request, sameAnalyzers)
		if err != nil {
			return err
		}
		id = j.Crawl.ID
		return crawl(j, resumed, previous)
	})
	return id, err
}

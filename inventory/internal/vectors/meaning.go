package vectors

import (
	"context"
	"errors"
	"sync"
	"time"
)

// The errors of [Source.MeaningWithin] when its time is up.
var (
	ErrPagesPending = errors.New("the embedder has not finished with the pages")
	ErrQueryPending = errors.New("the embedder did not answer in time")
)

// Meaning is what a search by meaning needs.
type Meaning struct {
	Space *Space
	// Query is the query's vector, or nil if it can match nothing.
	Query []float32
}

// Meaning returns the vectors of the crawl and of a query, however long the embedder takes over the crawl.
func (s *Source) Meaning(ctx context.Context, query string) (m Meaning, err error) {
	if m.Space, err = s.Space(ctx); err != nil {
		return m, err
	}
	m.Query, err = m.Space.QueryVector(ctx, query)
	return m, err
}

// MeaningWithin is [Source.Meaning] with a limit on the wait for the user's embedder. What that has yet to finish goes on,
// so a later call may find it done. The time counts from when the embedder is first needed: reading the store is no fault of its.
func (s *Source) MeaningWithin(ctx context.Context, query string, wait time.Duration) (Meaning, error) {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	pages := s.join(ctx, &s.pagesErrand, "", func(ctx context.Context) ([]float32, error) {
		_, err := s.Space(ctx)
		return nil, err
	})
	select {
	case <-pages.done:
	case <-s.asked.channel():
	case <-ctx.Done():
		return Meaning{}, ctx.Err()
	}
	timed, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	if err := pages.wait(timed); err != nil {
		return Meaning{}, orPending(timed, err, ErrPagesPending)
	}
	space, err := s.Space(timed)
	if err != nil {
		return Meaning{}, orPending(timed, err, ErrPagesPending)
	}
	asking := s.join(ctx, &s.queryErrand, query, func(ctx context.Context) ([]float32, error) { return space.QueryVector(ctx, query) })
	if err := asking.wait(timed); err != nil {
		return Meaning{}, orPending(timed, err, ErrQueryPending)
	}
	return Meaning{space, asking.vector}, nil
}

// orPending returns pending in place of an error that only says that the time is up.
func orPending(timed context.Context, err, pending error) error {
	if timed.Err() != nil && errors.Is(err, timed.Err()) {
		return pending
	}
	return err
}

// errand is work for the embedder that the searches which need it share.
type errand struct {
	*batch
	query  string
	vector []float32
}

// join returns the errand in a slot, or starts another there if that has failed or is for another query.
func (s *Source) join(ctx context.Context, slot **errand, query string, work func(context.Context) ([]float32, error)) *errand {
	s.errands.Lock()
	defer s.errands.Unlock()
	if last := *slot; last != nil && last.query == query && (last.running() || last.err == nil) {
		return last
	}
	e := &errand{query: query}
	e.batch = s.Background.start(ctx, func(detached context.Context) (err error) {
		if e.vector, err = work(detached); err != nil && ctx.Err() != nil {
			s.Logger.WarnContext(detached, "embedding failed after its search left", "site", s.Crawl.Site, "crawl", s.Crawl.ID, "error", err)
		}
		return err
	})
	*slot = e
	return e
}

// event is something that happens once. The zero value has not happened.
type event struct {
	made, closed sync.Once
	happened     chan struct{}
}

func (e *event) channel() chan struct{} {
	e.made.Do(func() { e.happened = make(chan struct{}) })
	return e.happened
}

func (e *event) happen() { e.closed.Do(func() { close(e.channel()) }) }

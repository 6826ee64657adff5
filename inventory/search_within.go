package inventory

import (
	"context"
	"errors"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// DefaultSearchWait is a wait for the embedder that a person will sit through.
const DefaultSearchWait = 5 * time.Second

// Fallback says why a search by meaning was answered by words alone.
type Fallback struct {
	// Reason is a phrase that anyone may be shown, such as "the embedder did not answer in time".
	Reason string
	// Err is the failure, which may name the embedder's server and quote it. It is nil if the time ran out first.
	Err error
}

// SearchWithin is [Inventory.Search] for someone who is waiting. If [Config.Embedder] fails, or takes longer than wait over
// the crawl and the query together, the hits are those of [SearchText], and the fallback is not nil. A wait of 0 is
// [DefaultSearchWait]. With [sitewalk.NoLimit], or the built-in embedder, it never falls back.
//
// What the embedder has yet to finish goes on until ten minutes after the last search that waited for it, so a later one may
// find it done.
func (inv *Inventory) SearchWithin(ctx context.Context, crawl *archive.Crawl, query Query, wait time.Duration) ([]Hit, *Fallback, error) {
	return search(ctx, inv, crawl, query, wait, (*ranker).pageHits)
}

// SearchPassagesWithin is [Inventory.SearchWithin] for passages, as in [Inventory.SearchPassages].
func (inv *Inventory) SearchPassagesWithin(
	ctx context.Context, crawl *archive.Crawl, query Query, wait time.Duration,
) ([]PassageHit, *Fallback, error) {
	return search(ctx, inv, crawl, query, wait, (*ranker).passageHits)
}

// findMeaning gets the vectors that the search's mode needs, or else makes it a search by words.
func (r *ranker) findMeaning(ctx context.Context, wait time.Duration) (_ *Fallback, err error) {
	if r.Mode == SearchText {
		return nil, nil
	}
	if r.Embedder == nil || wait == sitewalk.NoLimit {
		r.meaning, err = r.Meaning(ctx, r.typed())
		return nil, err
	}
	r.meaning, err = r.MeaningWithin(ctx, r.typed(), wait)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil || errors.Is(err, sitewalk.ErrInvalid):
		return nil, err
	}
	r.Mode = SearchText
	if errors.Is(err, vectors.ErrPagesPending) || errors.Is(err, vectors.ErrQueryPending) {
		return &Fallback{Reason: err.Error()}, nil
	}
	return &Fallback{Reason: "the embedder failed", Err: err}, nil
}

package inventory

import (
	"cmp"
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
// [DefaultSearchWait]. With [sitewalk.NoLimit] only a failure makes it fall back, and with the built-in embedder nothing does.
//
// What the embedder has yet to finish goes on until ten minutes after the last search that waited for it, or until
// [Inventory.StopEmbedding], so a later search may find it done.
func (inv *Inventory) SearchWithin(ctx context.Context, crawl *archive.Crawl, query Query, wait time.Duration) ([]Hit, *Fallback, error) {
	return search(ctx, inv, crawl, query, cmp.Or(wait, DefaultSearchWait), (*ranker).pageHits)
}

// SearchPassagesWithin is [Inventory.SearchWithin] for passages, as in [Inventory.SearchPassages].
func (inv *Inventory) SearchPassagesWithin(
	ctx context.Context, crawl *archive.Crawl, query Query, wait time.Duration,
) ([]PassageHit, *Fallback, error) {
	return search(ctx, inv, crawl, query, cmp.Or(wait, DefaultSearchWait), (*ranker).passageHits)
}

// StopEmbedding cancels all that [Config.Embedder] is doing, which may have outlived the calls that asked for it. Call it
// before you close the store. A call that is waiting for that work fails, and later calls start it again.
func (inv *Inventory) StopEmbedding() { inv.background.Stop() }

// noFallback is the wait of a search that is by meaning or fails.
const noFallback time.Duration = 0

// findMeaning gets the vectors that the search's mode needs, or else makes it a search by words.
func (r *ranker) findMeaning(ctx context.Context, wait time.Duration) (_ *Fallback, err error) {
	if r.Mode == SearchText {
		return nil, nil
	}
	mayFallBack := r.Embedder != nil && wait != noFallback
	if mayFallBack && wait != sitewalk.NoLimit {
		r.meaning, err = r.MeaningWithin(ctx, r.typed(), wait)
	} else {
		r.meaning, err = r.Meaning(ctx, r.typed())
	}
	switch {
	case err == nil || !mayFallBack || errors.Is(err, sitewalk.ErrInvalid):
		return nil, err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	r.Mode = SearchText
	if errors.Is(err, vectors.ErrPagesPending) || errors.Is(err, vectors.ErrQueryPending) {
		return &Fallback{Reason: err.Error()}, nil
	}
	return &Fallback{Reason: "the embedder failed", Err: err}, nil
}

package vectors

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// batchSize is how many pages are embedded and then stored at a time, and so the most that an
	// outage can waste.
	batchSize = 64
	// maxUnattended is how long a batch goes on while nobody waits for it.
	maxUnattended = 10 * time.Minute
)

// errExited is the result of work that ended its goroutine, as t.Fatal does.
var errExited = errors.New("the embedder ended its goroutine")

// batch is work that outlives the call that started it. It may take longer than any caller waits, so if it
// ended with its caller, no retry would get further.
type batch struct {
	done chan struct{}
	err  error
	// expiry cancels the work. A wait stops it, and one that gives up starts it anew.
	expiry *time.Timer
}

// Background is the batches that are running. The zero value has none.
type Background struct {
	// running has the cancel function of each.
	running sync.Map
}

// Stop cancels the batches, and does not wait for them.
func (g *Background) Stop() {
	for _, cancel := range g.running.Range {
		cancel.(context.CancelFunc)()
	}
}

func (g *Background) start(ctx context.Context, work func(context.Context) error) *batch {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	b := &batch{done: make(chan struct{}), err: errExited, expiry: time.AfterFunc(maxUnattended, cancel)}
	g.running.Store(b, cancel)
	go func() {
		defer close(b.done)
		defer g.running.Delete(b)
		defer cancel()
		defer pool.Recover(&b.err)
		b.err = work(ctx)
	}()
	return b
}

func (b *batch) wait(ctx context.Context) error {
	b.expiry.Stop()
	select {
	case <-b.done:
		return b.err
	case <-ctx.Done():
		b.expiry.Reset(maxUnattended)
		return ctx.Err()
	}
}

func (b *batch) running() bool {
	select {
	case <-b.done:
		return false
	default:
		return true
	}
}

// resume gathers the vectors that the user's embedder has already given: those in the store, and those of an
// unfinished pass, which may not have been able to store them. It waits for that pass's batch.
func (p *pass) resume(ctx context.Context, name string) error {
	last := p.unfinished
	if last != nil && last.batch != nil && last.batch.running() {
		if err := last.batch.wait(ctx); err != nil {
			return err
		}
	}
	if err := p.fetchVectors(ctx, name); err != nil {
		return err
	}
	if last != nil && last.Model == name {
		maps.Copy(p.vectors, last.vectors)
	}
	p.unfinished = p
	return nil
}

func (p *pass) embedMissing(ctx context.Context) error {
	// The crawl refers to the vectors that it reuses, so that they outlive the one that they were made for.
	for reused := range slices.Chunk(slices.Sorted(maps.Keys(p.vectors)), 16*batchSize) {
		if err := p.putVectors(ctx, reused); err != nil {
			return err
		}
	}
	for pages := range slices.Chunk(p.missing(), batchSize) {
		if err := p.embedPages(ctx, pages); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) embedPages(ctx context.Context, pages []*model.Row) error {
	var texts []string
	if err := p.readPassages(ctx, pages, func(_ *model.Row, text string) { texts = append(texts, text) }); err != nil {
		return err
	}
	hashes := lists.Map(pages, p.passageOf)
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.Embedder == nil { // The built-in model takes milliseconds.
		return p.embedTexts(ctx, hashes, texts)
	}
	p.asked.happen()
	p.batch = p.Background.start(ctx, func(detached context.Context) error {
		err := p.embedTexts(detached, hashes, texts)
		if err != nil && ctx.Err() != nil {
			p.Logger.WarnContext(detached, "embedding failed after its caller left",
				"site", p.Crawl.Site, "crawl", p.Crawl.ID, "error", err)
		}
		return err
	})
	return p.batch.wait(ctx)
}

func (p *pass) embedTexts(ctx context.Context, hashes []storage.Hash, texts []string) error {
	vectors, err := p.embedder.EmbedDocuments(ctx, texts)
	if err != nil {
		return err
	}
	if err := p.checkAnswer(vectors, len(hashes)); err != nil {
		return err
	}
	for i, vector := range vectors {
		p.vectors[hashes[i]] = slices.Clone(vector)
	}
	p.embedded += len(vectors)
	return p.putVectors(ctx, hashes)
}

// checkAnswer comes before any of an answer is kept, as a bad vector would be reused for ever.
func (p *pass) checkAnswer(vectors [][]float32, texts int) error {
	if len(vectors) != texts {
		return fmt.Errorf("the embedder gave %d vectors for %d texts", len(vectors), texts)
	}
	dimensions := len(vectors[0])
	for _, earlier := range p.vectors {
		dimensions = len(earlier)
		break
	}
	for _, vector := range vectors {
		if err := checkVector(p.Model, vector, dimensions); err != nil {
			return err
		}
	}
	return nil
}

func checkVector(name string, vector []float32, dimensions int) error {
	switch {
	case len(vector) == 0:
		return errors.New("the embedder gave an empty vector")
	case len(vector) != dimensions:
		return fmt.Errorf("the model %q has given vectors of both %d and %d dimensions; a model that has changed needs a new name",
			name, dimensions, len(vector))
	case slices.ContainsFunc(vector, func(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }):
		return errors.New("the embedder gave a vector with a value that is not a finite number")
	}
	return nil
}

// Package vectors gives the pages of a crawl their embeddings, and stores them.
package vectors

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

// MinSimilarity is the cosine up to which two texts are unrelated, in any model.
const MinSimilarity = 0.05

// queryTimeout cuts short the retries that suit a pass, as someone is waiting.
const queryTimeout = 30 * time.Second

// Source supplies a crawl's vectors.
type Source struct {
	*snapshot.Snapshot
	// Embedder is the user's, or nil for the built-in model.
	Embedder embed.Embedder
	Logger   *slog.Logger

	space pool.Lazy[Space]
}

// Embed runs the embedding pass, and fails if it cannot store the result.
func (s *Source) Embed(ctx context.Context) (*Space, error) {
	return s.space.Update(ctx, func(*Space) (*Space, error) { return s.newPass().run(ctx) })
}

// Space returns the vectors from memory, the store or a new pass.
func (s *Source) Space(ctx context.Context) (*Space, error) {
	return s.space.Get(ctx, func() (*Space, error) {
		p := s.newPass()
		if space, err := p.load(ctx); space != nil || err != nil {
			return space, err
		}
		p.mayNotStore = true
		return p.run(ctx)
	})
}

// Space is the vectors of a crawl's pages. It has no index: comparing with ten thousand takes a few milliseconds.
type Space struct {
	embed.Embedder
	// Pages counts those that have a vector, and Embedded the texts that the model was given for them.
	Dimensions, Pages, Embedded int

	vectors [][]float32
}

func (p *pass) newSpace(embedder embed.Embedder) (*Space, error) {
	s := &Space{Embedder: embedder, Embedded: p.embedded}
	for hash, vector := range p.vectors {
		s.Dimensions = cmp.Or(s.Dimensions, len(vector))
		if err := checkVector(s.Model(), vector, s.Dimensions); err != nil {
			return nil, err
		}
		p.vectors[hash] = linear.Unit(vector)
	}
	for _, hash := range p.Passages {
		s.vectors = append(s.vectors, p.vectors[hash])
		if hash != "" {
			s.Pages++
		}
	}
	return s, nil
}

// Vector returns a page's, which has unit length, or nil if it has no text.
func (s *Space) Vector(page *model.Row) []float32 { return s.vectors[page.PageID] }

// Similarity returns the cosine of two pages.
func (s *Space) Similarity(a, b *model.Row) float64 { return linear.Dot(s.Vector(a), s.Vector(b)) }

// QueryVector returns a query's, or nil if it can match nothing.
func (s *Space) QueryVector(ctx context.Context, query string) ([]float32, error) {
	if s.Dimensions == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	vector, err := s.EmbedQuery(ctx, query)
	if err == nil {
		err = checkVector(s.Model(), vector, s.Dimensions)
	}
	if err != nil {
		return nil, fmt.Errorf("embedding the query, which a text search does not need: %w", err)
	}
	return linear.Unit(vector), nil
}

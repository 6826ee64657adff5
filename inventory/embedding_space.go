package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
	"github.com/sitewalk-go/sitewalk/storage"
)

// leastLikeness is the cosine up to which two texts have nothing to do with one another, in any model.
const leastLikeness = 0.05

// queryTimeout cuts short the retries that suit a pass, as someone is waiting.
const queryTimeout = 30 * time.Second

// space is the vectors of a crawl's pages. Comparing with each of them is exact, and takes a few milliseconds
// for ten thousand.
type space struct {
	embedder   embed.Embedder
	dimensions int
	// vectors has each page's, of unit length, or nil if it has no text.
	vectors [][]float32
}

// newSpace takes over the vectors.
func newSpace(embedder embed.Embedder, passages []storage.Hash, vectors map[storage.Hash][]float32) (*space, error) {
	s := &space{embedder: embedder, vectors: make([][]float32, len(passages))}
	for hash, vector := range vectors {
		s.dimensions = cmp.Or(s.dimensions, len(vector))
		if err := checkVector(embedder.Model(), vector, s.dimensions); err != nil {
			return nil, err
		}
		vectors[hash] = linear.Unit(vector)
	}
	for page, hash := range passages {
		s.vectors[page] = vectors[hash]
	}
	return s, nil
}

// embedQuery returns a query's vector, or nil if it can match nothing.
func (s *space) embedQuery(ctx context.Context, query string) ([]float32, error) {
	if s.dimensions == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	vector, err := s.embedder.EmbedQuery(ctx, query)
	if err == nil {
		err = checkVector(s.embedder.Model(), vector, s.dimensions)
	}
	if err != nil {
		return nil, fmt.Errorf("embedding the query, which a text search does not need: %w", err)
	}
	return linear.Unit(vector), nil
}

// scoredPage is a page's place in a ranking.
type scoredPage struct {
	page  int
	score float64
}

func rankPages(ranking []scoredPage) []scoredPage {
	slices.SortFunc(ranking, func(a, b scoredPage) int { return cmp.Or(cmp.Compare(b.score, a.score), a.page-b.page) })
	return ranking
}

func rankedPages(ranking []scoredPage) []int {
	pages := make([]int, len(ranking))
	for i, scored := range ranking {
		pages[i] = scored.page
	}
	return pages
}

// nearest ranks the pages that are at all like a vector.
func (s *space) nearest(vector []float32) (ranking []scoredPage) {
	for page, other := range s.vectors {
		if score := linear.Dot(vector, other); score > leastLikeness {
			ranking = append(ranking, scoredPage{page, score})
		}
	}
	return rankPages(ranking)
}

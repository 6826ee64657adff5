package lsa

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

const (
	// maxTerms bounds a model's size. Those that the fewest texts have are left out.
	maxTerms      = 40_000
	maxDimensions = 256
	// With as many dimensions as texts nothing is generalised, and with very few all texts look alike.
	textsPerDimension = 3
	minDimensions     = 16
	// rarityPower softens the inverse document frequency. In full, it lets a query's one unusual word outweigh the rest.
	rarityPower = 0.6
)

// Corpus is the texts to fit a model on. The zero value is empty.
type Corpus struct {
	ids   map[string]int32
	terms []string
	texts []int32  // for each term, how many have it
	bags  [][]cell // for each text, its terms and their damped counts
}

// Add adds a text, whose first line is its title if it has several.
func (c *Corpus) Add(text string) {
	if c.ids == nil {
		c.ids = map[string]int32{}
	}
	b := bagOf(text)
	counts := make([]cell, len(b.features))
	for i, feature := range b.features {
		id, ok := c.ids[feature]
		if !ok {
			id = int32(len(c.terms))
			c.ids[feature] = id
			c.terms = append(c.terms, feature)
			c.texts = append(c.texts, 0)
		}
		c.texts[id]++
		counts[i] = cell{id, damped(b.counts[i])}
	}
	c.bags = append(c.bags, counts)
}

// Fit returns the model of the texts. The same texts in the same order give the same model.
func (c *Corpus) Fit(ctx context.Context) (*Model, error) {
	kept := c.vocabulary()
	if len(kept) == 0 {
		return &Model{dimensions: 1}, nil
	}
	m := &Model{terms: make([]uint64, len(kept)), scales: make([]float32, len(kept))}
	rows := slices.Repeat([]int32{-1}, len(c.terms))
	rarities := make([]float64, len(kept))
	for row, id := range kept {
		rows[id] = int32(row)
		m.terms[row] = xxhash.Sum64String(c.terms[id])
		rarities[row] = math.Pow(math.Log(float64(len(c.bags)+1)/float64(c.texts[id])), rarityPower)
	}
	m.indexTerms()
	wanted := min(max(len(c.bags)/textsPerDimension, minDimensions), maxDimensions)
	err := c.weighted(rows, rarities).leftSingularVectors(ctx, len(c.bags), wanted, func(row int, values []float32) {
		step := float64(cmp.Or(max(slices.Max(values), -slices.Min(values)), 1)) / math.MaxInt8
		m.dimensions = len(values)
		m.scales[row] = float32(step * rarities[row])
		for _, value := range values {
			m.directions = append(m.directions, int8(math.Round(float64(value)/step)))
		}
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// vocabulary returns the ids of the terms to keep.
func (c *Corpus) vocabulary() []int32 {
	ids := make([]int32, len(c.terms))
	for i := range ids {
		ids[i] = int32(i)
	}
	slices.SortFunc(ids, func(a, b int32) int {
		return cmp.Or(cmp.Compare(c.texts[b], c.texts[a]), strings.Compare(c.terms[a], c.terms[b]))
	})
	return ids[:min(len(ids), maxTerms)]
}

// weighted returns the TF-IDF matrix, given the row of each term that is kept. Its columns have unit length, so
// that a long text counts as a short one does.
func (c *Corpus) weighted(rows []int32, rarities []float64) sparse {
	matrix := make(sparse, len(rarities))
	for id, row := range rows {
		if row >= 0 {
			matrix[row] = make([]cell, 0, c.texts[id])
		}
	}
	for text, bag := range c.bags {
		squares := 0.0
		for _, count := range bag {
			if row := rows[count.index]; row >= 0 {
				weight := float64(count.value) * rarities[row]
				squares += weight * weight
			}
		}
		for _, count := range bag {
			if row := rows[count.index]; row >= 0 {
				matrix[row] = append(matrix[row], cell{int32(text), float32(float64(count.value) * rarities[row] / math.Sqrt(squares))})
			}
		}
	}
	return matrix
}

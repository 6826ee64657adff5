package lsa

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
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
	texts []int32 // for each term, how many have it
	rows  sparse
}

// Add adds a text, whose first line is its title if it has several.
func (c *Corpus) Add(text string) {
	if c.ids == nil {
		c.ids = map[string]int32{}
	}
	b := bagOf(text)
	row := make([]cell, len(b.features))
	for i, feature := range b.features {
		id, ok := c.ids[feature]
		if !ok {
			id = int32(len(c.terms))
			c.ids[feature], c.terms, c.texts = id, append(c.terms, feature), append(c.texts, 0)
		}
		c.texts[id]++
		row[i] = cell{id, damped(b.counts[i])}
	}
	c.rows = append(c.rows, row)
}

// Fit returns the model of the texts. The same texts in the same order give the same model.
func (c *Corpus) Fit(ctx context.Context) (*Model, error) {
	kept := c.vocabulary()
	m := &Model{terms: make([]string, len(kept)), scales: make([]float32, len(kept))}
	columns, rarities := slices.Repeat([]int32{-1}, len(c.terms)), make([]float64, len(kept))
	for column, id := range kept {
		columns[id], m.terms[column] = int32(column), c.terms[id]
		rarities[column] = math.Pow(math.Log(float64(len(c.rows)+1)/float64(c.texts[id])), rarityPower)
	}
	m.indexTerms()
	wanted := min(max(len(c.rows)/textsPerDimension, minDimensions), maxDimensions)
	basis, err := c.weighted(columns, rarities).rightSingularVectors(ctx, len(kept), wanted)
	if err != nil {
		return nil, err
	}
	if basis == nil { // No text has a word.
		return &Model{dimensions: 1}, nil
	}
	_, m.dimensions = basis.Dims()
	m.directions = make([]int8, len(kept)*m.dimensions)
	for id := range kept {
		row := basis.RawRowView(id)
		step := cmp.Or(floats.Norm(row, math.Inf(1)), 1) / math.MaxInt8
		m.scales[id] = float32(step * rarities[id])
		for d, value := range row {
			m.directions[id*m.dimensions+d] = int8(math.Round(value / step))
		}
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

// weighted returns the TF-IDF matrix, with rows of unit length so that a long text counts as a short one does.
func (c *Corpus) weighted(columns []int32, rarities []float64) sparse {
	matrix := make(sparse, len(c.rows))
	for i, counts := range c.rows {
		row, squares := make([]cell, 0, len(counts)), 0.0
		for _, count := range counts {
			if column := columns[count.column]; column >= 0 {
				weight := float64(count.value) * rarities[column]
				row, squares = append(row, cell{column, float32(weight)}), squares+weight*weight
			}
		}
		for j := range row {
			row[j].value /= float32(math.Sqrt(squares))
		}
		matrix[i] = row
	}
	return matrix
}

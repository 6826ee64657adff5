package lsa

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"gonum.org/v1/gonum/mat"

	"github.com/sitewalk-go/sitewalk/internal/numbering"
	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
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
	ids *numbering.Table[string]
	// terms has them one after another, since a site of part numbers has millions, and ends says where each ends.
	terms strings.Builder
	ends  []uint32
	texts []int32  // for each term, how many have it
	bags  [][]cell // for each text, its terms and their damped counts
}

// Add adds a text, whose first line is its title if it has several.
func (c *Corpus) Add(text string) {
	if c.ids == nil {
		c.ids = numbering.New(c.term)
	}
	b := bagOf(text)
	counts := make([]cell, len(b.features))
	for i, feature := range b.features {
		id, isNew := c.ids.Number(feature)
		if isNew {
			c.terms.WriteString(feature)
			c.ends = append(c.ends, uint32(c.terms.Len()))
			c.texts = append(c.texts, 0)
		}
		c.texts[id]++
		counts[i] = cell{id, damped(b.counts[i])}
	}
	c.bags = append(c.bags, counts)
}

func (c *Corpus) term(id int32) string {
	if id == 0 {
		return c.terms.String()[:c.ends[0]]
	}
	return c.terms.String()[c.ends[id-1]:c.ends[id]]
}

// Fit returns the model of the texts. The same texts in the same order give the same model.
func (c *Corpus) Fit(ctx context.Context) (*Model, error) {
	kept := c.vocabulary()
	if len(kept) == 0 {
		return &Model{dimensions: 1}, nil
	}
	m := &Model{terms: make([]uint64, len(kept)), scales: make([]float32, len(kept))}
	rows := slices.Repeat([]int32{-1}, len(c.ends))
	rarities := make([]float64, len(kept))
	for row, id := range kept {
		rows[id] = int32(row)
		m.terms[row] = xxhash.Sum64String(c.term(id))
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

func (c *Corpus) vocabulary() []int32 {
	ids := make([]int32, len(c.ends))
	for i := range ids {
		ids[i] = int32(i)
	}
	slices.SortFunc(ids, func(a, b int32) int {
		return cmp.Or(cmp.Compare(c.texts[b], c.texts[a]), strings.Compare(c.term(a), c.term(b)))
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

// The truncated decomposition is found by randomised subspace iteration, which reads the sparse matrix a few
// times. gonum has only the full one, of a dense matrix. Every dense matrix here has a row for each text: one with
// a row for each term would be several times as large, and reading it at random would take most of the time.
const (
	// oversampling is how many extra dimensions are carried along, so that the last of those wanted converge too.
	oversampling = 16
	rounds       = 3
	// negligible is the share of the largest eigenvalue below which one is taken for rounding error.
	negligible = 1e-11
)

// sparse is a matrix with a row for each term, which lists the texts that have it.
type sparse [][]cell

type cell struct {
	index int32
	value float32
}

// leftSingularVectors yields, for each row in turn, its values in up to n of the leading left singular vectors.
// The matrix has that many columns, and is not all zeros.
func (a sparse) leftSingularVectors(ctx context.Context, columns, n int, yield func(row int, values []float32)) error {
	random := rand.New(rand.NewPCG(1, 1))
	basis := mat.NewDense(columns, min(n+oversampling, columns), nil)
	basis.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, basis)
	for range rounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		image := a.gramProduct(basis)
		var err error
		if basis, err = whiten(image, image, n+oversampling); err != nil {
			return err
		}
	}
	basis, err := whiten(basis, a.gramProduct(basis), n)
	if err != nil {
		return err
	}
	_, width := basis.Dims()
	rows := float32Columns(basis, 0, width)
	values := make([]float32, width)
	for i, row := range a {
		combine(values, row, rows)
		yield(i, values)
	}
	return nil
}

// gramProduct returns AᵀAB. Each half of B's columns has a goroutine.
func (a sparse) gramProduct(b *mat.Dense) *mat.Dense {
	height, width := b.Dims()
	product := mat.NewDense(height, width, nil)
	half := func(from, to int) {
		in := float32Columns(b, from, to)
		rowProduct := make([]float32, to-from)
		out := float32Columns(product, from, to)
		for _, row := range a {
			combine(rowProduct, row, in)
			for _, c := range row {
				linear.AddScaled(out[c.index], c.value, rowProduct)
			}
		}
		for i, values := range out {
			for j, value := range values {
				product.Set(i, from+j, float64(value))
			}
		}
	}
	var other sync.WaitGroup
	other.Go(func() { half(0, width/2) })
	half(width/2, width)
	other.Wait()
	return product
}

func float32Columns(m *mat.Dense, from, to int) [][]float32 {
	height, _ := m.Dims()
	rows := make([][]float32, height)
	values := make([]float32, 0, height*(to-from))
	for i := range rows {
		for _, value := range m.RawRowView(i)[from:to] {
			values = append(values, float32(value))
		}
		rows[i] = values[len(values)-(to-from):]
	}
	return rows
}

// combine sets sum to a sparse row times a matrix.
func combine(sum []float32, row []cell, matrix [][]float32) {
	clear(sum)
	for _, c := range row {
		linear.AddScaled(sum, c.value, matrix[c.index])
	}
}

// whiten returns BWΛ^-½, where W and Λ are up to n of the leading eigenvectors and eigenvalues of the small symmetric
// matrix BᵀC. If C is B, that is an orthonormal basis of B. If C is AᵀAB, then A times it is one of AB.
func whiten(b, c *mat.Dense, n int) (*mat.Dense, error) {
	var gram mat.Dense
	gram.Mul(b.T(), c)
	size, _ := gram.Dims()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(size, gram.RawMatrix().Data), true) {
		return nil, errors.New("the decomposition did not converge")
	}
	values := eigen.RawValues() // in ascending order
	rank := 1
	for rank < min(n, size) && values[size-1-rank] > negligible*values[size-1] {
		rank++
	}
	vectors := eigen.RawQ()
	transform := mat.NewDense(size, rank, nil)
	transform.Apply(func(i, j int, _ float64) float64 { return vectors.At(i, size-1-j) / math.Sqrt(values[size-1-j]) }, transform)
	var whitened mat.Dense
	whitened.Mul(b, transform)
	return &whitened, nil
}

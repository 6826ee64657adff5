package lsa

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
)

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

// float32Columns returns some of a matrix's columns, by rows and in single precision.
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

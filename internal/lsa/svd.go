package lsa

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// The truncated decomposition is found by randomised subspace iteration, which reads the sparse matrix a few
// times. gonum has only the full one, of a dense matrix.
const (
	// spare dimensions are carried along, so that the last of those wanted converge too.
	spare  = 16
	rounds = 3
	// negligible is the share of the largest eigenvalue below which one is taken for rounding error.
	negligible = 1e-11
)

// sparse is a matrix by rows.
type sparse [][]cell

type cell struct {
	column int32
	value  float32
}

// rightSingularVectors returns up to n of them as columns, the leading first, or nil if the matrix is empty.
func (a sparse) rightSingularVectors(ctx context.Context, columns, n int) (*mat.Dense, error) {
	if columns == 0 {
		return nil, nil
	}
	random := rand.New(rand.NewPCG(1, 1))
	left := mat.NewDense(len(a), min(n+spare, len(a)), nil)
	left.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, left)
	for range rounds {
		err := ctx.Err()
		if err == nil {
			left, err = orthonormal(a.times(a.transposedTimes(left, columns)), n+spare)
		}
		if err != nil {
			return nil, err
		}
	}
	return orthonormal(a.transposedTimes(left, columns), n)
}

func (a sparse) times(b *mat.Dense) *mat.Dense {
	_, width := b.Dims()
	product := mat.NewDense(len(a), width, nil)
	for i, row := range a {
		for _, c := range row {
			floats.AddScaled(product.RawRowView(i), float64(c.value), b.RawRowView(int(c.column)))
		}
	}
	return product
}

func (a sparse) transposedTimes(b *mat.Dense, columns int) *mat.Dense {
	_, width := b.Dims()
	product := mat.NewDense(columns, width, nil)
	for i, row := range a {
		for _, c := range row {
			floats.AddScaled(product.RawRowView(int(c.column)), float64(c.value), b.RawRowView(i))
		}
	}
	return product
}

// orthonormal returns up to n of the left singular vectors of a tall matrix that is not all zeros, the leading
// first. They follow from the eigenvectors of its Gram matrix, which is small.
func orthonormal(tall *mat.Dense, n int) (*mat.Dense, error) {
	var gram mat.Dense
	gram.Mul(tall.T(), tall)
	size, _ := gram.Dims()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(size, gram.RawMatrix().Data), true) {
		return nil, errors.New("the decomposition did not converge")
	}
	values, rank := eigen.RawValues(), 1 // in ascending order
	for rank < min(n, size) && values[size-1-rank] > negligible*values[size-1] {
		rank++
	}
	vectors, transform := eigen.RawQ(), mat.NewDense(size, rank, nil)
	transform.Apply(func(i, j int, _ float64) float64 { return vectors.At(i, size-1-j) / math.Sqrt(values[size-1-j]) }, transform)
	var basis mat.Dense
	basis.Mul(tall, transform)
	return &basis, nil
}

// Package linear is the arithmetic on vectors that embeddings need. Two vectors in one call have the same length.
package linear

import "gonum.org/v1/gonum/blas/blas32"

// alignedFrom is the length from which Go puts a slice of its own at a multiple of 16 bytes. gonum's assembly adds
// in an order that depends on that, so for a shorter one its last bits would differ from run to run.
const alignedFrom = 8

// Dot returns the dot product, which for vectors of unit length is their cosine. It is 0 if either is nil.
func Dot(a, b []float32) (sum float64) {
	if len(a) >= alignedFrom && b != nil {
		return float64(blas32.Implementation().Sdot(len(a), a, 1, b, 1))
	}
	for i := range min(len(a), len(b)) {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// AddScaled adds factor times values to sum.
func AddScaled(sum []float32, factor float32, values []float32) {
	blas32.Implementation().Saxpy(len(sum), factor, values, 1, sum, 1)
}

// Unit returns a copy of a vector that has length 1, or nil for one of zeros.
func Unit(values []float32) []float32 {
	length := blas32.Implementation().Snrm2(len(values), values, 1)
	if length == 0 {
		return nil
	}
	unit := make([]float32, len(values))
	for i, value := range values {
		unit[i] = value / length
	}
	return unit
}

package linear

import (
	"math"
	"slices"
	"testing"
)

func TestDotOfUnitVectorsIsTheirCosine(t *testing.T) {
	for _, copies := range []int{1, 50} {
		a, b := Unit(slices.Repeat([]float32{3, 4}, copies)), Unit(slices.Repeat([]float32{0, 2}, copies))
		if got := Dot(a, b); math.Abs(got-0.8) > 1e-6 || Dot(a, nil) != 0 || Dot(nil, b) != 0 {
			t.Errorf("with %d values the cosine is %v, want 0.8, and 0 with nil", 2*copies, got)
		}
	}
	if got := Unit([]float32{0, 0}); got != nil {
		t.Errorf("zeros gave %v", got)
	}
}

func TestAShortDotDoesNotDependOnWhereItLies(t *testing.T) {
	values, want := []float32{1e8, 1, -1e8, 1, 1}, 3.0
	for offset := range 4 {
		if got := Dot(append(make([]float32, offset, 16), values...)[offset:], []float32{1, 1, 1, 1, 1}); got != want {
			t.Errorf("at offset %d it is %v, want %v", offset, got, want)
		}
	}
}

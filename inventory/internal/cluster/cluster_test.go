package cluster

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
)

const dimensions = 256

// subjects returns vectors on some subjects of the sizes given, in order. Two on one subject have a cosine of about
// 0.6 and others of about 0, or with a floor both are that share of the way to 1.
func subjects(floor float64, sizes ...int) (vectors [][]float32) {
	random := rand.New(rand.NewPCG(1, 2))
	for subject, size := range sizes {
		for range size {
			v := make([]float32, dimensions)
			for d := range v {
				v[d] = float32(random.NormFloat64() * math.Sqrt(0.4/dimensions))
			}
			v[subject+1] += float32(math.Sqrt(0.6))
			v[0] = float32(math.Sqrt(floor / (1 - floor)))
			vectors = append(vectors, linear.Unit(v))
		}
	}
	return vectors
}

func find(t *testing.T, in Input) *Result {
	t.Helper()
	result, err := Find(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFindsTheSubjects(t *testing.T) {
	for name, test := range map[string]struct {
		floor float64
		sizes []int
		// groups is how many of the first subjects are found; the rest are left out.
		groups, most int
	}{
		"no items":                     {0, nil, 0, 5},
		"one item":                     {0, []int{1}, 0, 5},
		"nothing alike":                {0, []int{1, 1, 1}, 0, 5},
		"a small site":                 {0, []int{6, 5, 3, 1}, 3, 5},
		"cosines that are all high":    {0.65, []int{6, 5, 3, 1}, 3, 5},
		"large subjects stay whole":    {0, []int{400, 300, 20, 1, 1}, 3, 30},
		"too many to compare in pairs": {0.65, []int{1200, 700, 400, 150, 100}, 5, 30},
		"no room for the smallest":     {0, []int{9, 8, 7, 6}, 2, 2},
	} {
		t.Run(name, func(t *testing.T) {
			var want []int
			for subject, size := range test.sizes {
				if subject >= test.groups {
					subject = -1
				}
				want = append(want, slices.Repeat([]int{subject}, size)...)
			}
			got := find(t, Input{Vectors: subjects(test.floor, test.sizes...), MaxGroups: test.most, MinSize: 2})
			if !slices.Equal(want, got.GroupOf) {
				t.Error(cmp.Diff(want, got.GroupOf))
			}
		})
	}
}

func TestWhatAllShareMakesNoGroup(t *testing.T) {
	vectors := subjects(0, 60, 60)
	for _, wide := range [][][]float32{vectors[:20], vectors[60:80]} {
		for i := range wide {
			wide[i][0] = 1.2
			wide[i] = linear.Unit(wide[i])
		}
	}
	for i := range vectors {
		vectors[i][0] += 0.5
		vectors[i] = linear.Unit(vectors[i])
	}
	got := find(t, Input{Vectors: vectors, MaxGroups: 5, MinSize: 2})
	if got.GroupOf[0] == got.GroupOf[60] || !got.Related(30, 31) || got.Related(30, 90) {
		t.Errorf("the groups are %v", got.GroupOf)
	}
}

func TestAListJoinsWhatItRefersTo(t *testing.T) {
	in := Input{Vectors: subjects(0, 6, 5, 1, 1), Refers: make([][]int, 13), MaxGroups: 5}
	in.Refers[11], in.Refers[12] = []int{6, 7, 8, 9}, []int{0, 1, 6, 7}
	if got := find(t, in).GroupOf; got[11] != got[6] || got[12] != -1 {
		t.Errorf("groups = %v, want the list of the second subject in it, and the list of both in none", got)
	}
}

func TestMembersComeMostCentralFirst(t *testing.T) {
	vectors := [][]float32{linear.Unit([]float32{1, 0.5, 0}), {1, 0, 0}, linear.Unit([]float32{1, -0.6, 0}), {0, 0, 1}, {0, 0, 1}}
	var got []int
	for _, member := range find(t, Input{Vectors: vectors, MaxGroups: 5}).Groups[0].Members {
		got = append(got, member.Item)
	}
	if diff := cmp.Diff([]int{1, 0, 2}, got); diff != "" {
		t.Error(diff)
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, Input{Vectors: subjects(0, 5, 5), MaxGroups: 5}); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

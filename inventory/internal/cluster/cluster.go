// Package cluster sorts vectors into groups without being told how many there are.
//
// Each vector is joined to its nearest neighbours, the communities of that graph are found by the Louvain
// method, and those that are much alike, or too many, are merged. The same input gives the same groups.
package cluster

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
)

// Input is what to group. An item is known by its index in Vectors.
type Input struct {
	// Vectors are of unit length. Their cosines may lie in any range.
	Vectors [][]float32
	// Refers has for each item the others that it points to. That draws together items that are alike, and
	// no others. It may be nil.
	Refers [][]int
	// Adjoins has those that stand next to it in some order, which does the same. It may be nil.
	Adjoins [][]int
	// MaxGroups is the most groups to return, and MinSize the fewest items in one.
	MaxGroups, MinSize int
}

// Group is some items that are alike.
type Group struct {
	// Members has the most central first.
	Members []Member
	centre  []float32
}

// Member is an item in a group.
type Member struct {
	Item int
	// Likeness is to the group's centre, from 0 to 1.
	Likeness float64
}

// Result is the groups, the largest first. An item that is like no others is in none.
type Result struct {
	Groups []Group
	// GroupOf has the index of each item's group, or -1.
	GroupOf []int
	space   *space
}

// Likeness returns how alike two groups are, from 0 to 1.
func (r *Result) Likeness(a, b int) float64 {
	return r.space.similarity(r.Groups[a].centre, r.Groups[b].centre)
}

// Related reports whether two items are alike enough to be on one subject, whatever groups they are in.
func (r *Result) Related(a, b int) bool {
	const related = 0.3
	return r.space.similarity(r.space.Vectors[a], r.space.Vectors[b]) >= related
}

// centred subtracts the mean vector. General texts lie close to it, and would form one large group with no
// subject. A small set is left alone, since its mean may be its subject.
func centred(vectors [][]float32) [][]float32 {
	const fewest = 60
	if len(vectors) < fewest {
		return vectors
	}
	total := make([]float32, len(vectors[0]))
	result := slices.Clone(vectors)
	for _, vector := range vectors {
		linear.AddScaled(total, 1, vector)
	}
	for i, vector := range vectors {
		rest := slices.Clone(vector)
		linear.AddScaled(rest, -1/float32(len(vectors)), total)
		if unit := linear.Unit(rest); unit != nil {
			result[i] = unit
		}
	}
	return result
}

// Find groups the items.
func Find(ctx context.Context, in Input) (*Result, error) {
	if len(in.Vectors) < max(in.MinSize, 2) {
		return &Result{GroupOf: groupOf(len(in.Vectors), nil)}, ctx.Err()
	}
	in.Vectors = centred(in.Vectors)
	s := &space{in, unrelatedCosine(in.Vectors)}
	near, err := s.neighbours(ctx)
	if err != nil {
		return nil, err
	}
	communities, err := s.newGraph(near).communities(ctx)
	if err != nil {
		return nil, err
	}
	groups := s.adopt(s.refine(s.reassign(s.merge(communities))))
	slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
	result := &Result{GroupOf: groupOf(len(in.Vectors), groups), space: s}
	for _, items := range groups {
		result.Groups = append(result.Groups, s.newGroup(items))
	}
	return result, ctx.Err()
}

type space struct {
	Input
	// unrelated is the cosine of items that have nothing to do with one another: about 0 in some models, and 0.7 in others.
	unrelated float64
}

func unrelatedCosine(vectors [][]float32) float64 {
	const (
		sampled = 100
		// Beyond this, the items are all alike in any model.
		highest = 0.8
	)
	var cosines []float64
	sample := evenSample(vectors, sampled)
	for i, a := range sample {
		for _, b := range sample[:i] {
			cosines = append(cosines, linear.Dot(a, b))
		}
	}
	slices.Sort(cosines)
	return min(max(cosines[len(cosines)/5], 0), highest)
}

// scaled turns a cosine into a similarity, from 0 for unrelated items to 1.
func (s *space) scaled(cosine float64) float64 {
	return min(max((cosine-s.unrelated)/(1-s.unrelated), 0), 1)
}

func (s *space) similarity(a, b []float32) float64 { return s.scaled(linear.Dot(a, b)) }

func evenSample(vectors [][]float32, n int) [][]float32 {
	chosen := make([][]float32, min(n, len(vectors)))
	for i := range chosen {
		chosen[i] = vectors[i*len(vectors)/len(chosen)]
	}
	return chosen
}

func (s *space) sum(items []int) []float32 {
	total := make([]float32, len(s.Vectors[0]))
	for _, item := range items {
		linear.AddScaled(total, 1, s.Vectors[item])
	}
	return total
}

package cluster

import (
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
)

const (
	// Two piles are one subject if their items are this much as alike across them as within them.
	sameSubject = 0.7
	// leastKinship is what two piles need to be merged only because there are too many.
	leastKinship = 0.25
	// maxPiles bounds the communities that are considered, as each is compared with every other.
	maxPiles = 400
)

// pile is a group in the making.
type pile struct {
	items []int
	sum   []float32
	// cohesion is the mean likeness of two of its items.
	cohesion float64
}

func newPile(vectors [][]float32, scale scale, items []int) *pile {
	p, n := &pile{items: items, sum: sum(vectors, items)}, float64(len(items))
	p.cohesion = max(scale.of((linear.Dot(p.sum, p.sum)-n)/(n*(n-1))), leastLikeness/2)
	return p
}

// kinship is the mean likeness of items across two piles, as a share of that within them.
func (p *pile) kinship(q *pile, scale scale) float64 {
	return scale.of(linear.Dot(p.sum, q.sum)/float64(len(p.items)*len(q.items))) / math.Sqrt(p.cohesion*q.cohesion)
}

// merger has the piles, and the kinship of each with those before it. A pile that is gone is nil.
type merger struct {
	Input
	scale    scale
	piles    []*pile
	kinships [][]float64
}

// merge joins the communities that are on one subject, and then the smallest to its nearest kin for as long as
// it is too small or there are too many. One without kin is left out.
func merge(in Input, scale scale, communities [][]int) (groups [][]int) {
	slices.SortStableFunc(communities, func(a, b []int) int { return len(b) - len(a) })
	m := &merger{Input: in, scale: scale}
	for _, items := range communities[:min(len(communities), maxPiles)] {
		if len(items) > 1 {
			m.piles, m.kinships = append(m.piles, newPile(in.Vectors, scale, items)), append(m.kinships, make([]float64, len(m.piles)))
			m.compare(len(m.piles) - 1)
		}
	}
	for left := len(m.piles); left > 0; left-- {
		if a, b, kinship := m.closest(); kinship >= sameSubject {
			m.join(a, b)
			continue
		}
		small := m.smallest()
		if left <= in.MaxGroups && len(m.piles[small].items) >= in.MinSize {
			break
		}
		if kin, kinship := m.nearestKin(small); kinship >= leastKinship {
			m.join(kin, small)
		} else {
			m.piles[small] = nil
		}
	}
	for _, p := range m.piles {
		if p != nil {
			groups = append(groups, p.items)
		}
	}
	return groups
}

func (m *merger) compare(a int) {
	for b, other := range m.piles {
		if other != nil && b != a {
			m.kinships[max(a, b)][min(a, b)] = m.piles[a].kinship(other, m.scale)
		}
	}
}

func (m *merger) join(a, b int) {
	m.piles[a], m.piles[b] = newPile(m.Vectors, m.scale, slices.Concat(m.piles[a].items, m.piles[b].items)), nil
	m.compare(a)
}

func (m *merger) nearestKin(a int) (kin int, kinship float64) {
	for b, other := range m.piles {
		if other != nil && b != a && m.kinships[max(a, b)][min(a, b)] > kinship {
			kin, kinship = b, m.kinships[max(a, b)][min(a, b)]
		}
	}
	return kin, kinship
}

func (m *merger) closest() (a, b int, kinship float64) {
	for i, p := range m.piles {
		if p != nil {
			if kin, k := m.nearestKin(i); k > kinship {
				a, b, kinship = i, kin, k
			}
		}
	}
	return a, b, kinship
}

func (m *merger) smallest() int {
	small := -1
	for i, p := range m.piles {
		if p != nil && (small < 0 || len(p.items) <= len(m.piles[small].items)) {
			small = i
		}
	}
	return small
}

package cluster

import (
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
)

const (
	// Two candidates are one subject if their items are at least this alike across them, relative to within them.
	sameSubject = 0.7
	// minAffinity is what two candidates need to be merged only because there are too many.
	minAffinity = 0.25
	// maxCandidates bounds the communities that are considered, as each is compared with every other.
	maxCandidates = 400
)

// candidate is a group that may still be merged.
type candidate struct {
	items []int
	sum   []float32
	// cohesion is the mean similarity of two of its items.
	cohesion float64
}

func newCandidate(vectors [][]float32, scale scale, items []int) *candidate {
	p := &candidate{items: items, sum: sum(vectors, items)}
	n := float64(len(items))
	p.cohesion = max(scale.of((linear.Dot(p.sum, p.sum)-n)/(n*(n-1))), minSimilarity/2)
	return p
}

// affinity is the mean similarity of items across two candidates, as a share of that within them.
func (p *candidate) affinity(q *candidate, scale scale) float64 {
	return scale.of(linear.Dot(p.sum, q.sum)/float64(len(p.items)*len(q.items))) / math.Sqrt(p.cohesion*q.cohesion)
}

// merger has the candidates, and the affinity of each with those before it. A candidate that is gone is nil.
type merger struct {
	Input
	scale      scale
	candidates []*candidate
	affinities [][]float64
}

// merge joins the communities that are on one subject, and then the smallest to its nearest for as long as
// it is too small or there are too many. One that is close to none is left out.
func merge(in Input, scale scale, communities [][]int) (groups [][]int) {
	slices.SortStableFunc(communities, func(a, b []int) int { return len(b) - len(a) })
	m := &merger{Input: in, scale: scale}
	for _, items := range communities[:min(len(communities), maxCandidates)] {
		if len(items) > 1 {
			m.affinities = append(m.affinities, make([]float64, len(m.candidates)))
			m.candidates = append(m.candidates, newCandidate(in.Vectors, scale, items))
			m.compare(len(m.candidates) - 1)
		}
	}
	for left := len(m.candidates); left > 0; left-- {
		if a, b, affinity := m.closest(); affinity >= sameSubject {
			m.join(a, b)
			continue
		}
		small := m.smallest()
		if left <= in.MaxGroups && len(m.candidates[small].items) >= in.MinSize {
			break
		}
		if partner, affinity := m.nearest(small); affinity >= minAffinity {
			m.join(partner, small)
		} else {
			m.candidates[small] = nil
		}
	}
	for _, p := range m.candidates {
		if p != nil {
			groups = append(groups, p.items)
		}
	}
	return groups
}

func (m *merger) compare(a int) {
	for b, other := range m.candidates {
		if other != nil && b != a {
			m.affinities[max(a, b)][min(a, b)] = m.candidates[a].affinity(other, m.scale)
		}
	}
}

func (m *merger) join(a, b int) {
	m.candidates[a] = newCandidate(m.Vectors, m.scale, slices.Concat(m.candidates[a].items, m.candidates[b].items))
	m.candidates[b] = nil
	m.compare(a)
}

func (m *merger) nearest(a int) (partner int, affinity float64) {
	for b, other := range m.candidates {
		if other != nil && b != a && m.affinities[max(a, b)][min(a, b)] > affinity {
			partner, affinity = b, m.affinities[max(a, b)][min(a, b)]
		}
	}
	return partner, affinity
}

func (m *merger) closest() (a, b int, affinity float64) {
	for i, p := range m.candidates {
		if p != nil {
			if partner, k := m.nearest(i); k > affinity {
				a = i
				b = partner
				affinity = k
			}
		}
	}
	return a, b, affinity
}

func (m *merger) smallest() int {
	small := -1
	for i, p := range m.candidates {
		if p != nil && (small < 0 || len(p.items) <= len(m.candidates[small].items)) {
			small = i
		}
	}
	return small
}

package cluster

import (
	"cmp"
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

func (s *space) newCandidate(items []int) *candidate {
	p := &candidate{items: items, sum: s.sum(items)}
	n := float64(len(items))
	p.cohesion = max(s.scaled((linear.Dot(p.sum, p.sum)-n)/(n*(n-1))), minSimilarity/2)
	return p
}

// merger has the candidates, and the affinity of each with those before it. A candidate that is gone is nil.
type merger struct {
	*space
	candidates []*candidate
	affinities [][]float64
}

// merge joins the communities that are on one subject, and then the smallest to its nearest for as long as
// it is too small or there are too many. One that is close to none is left out.
func (s *space) merge(communities [][]int) (groups [][]int) {
	slices.SortStableFunc(communities, func(a, b []int) int { return len(b) - len(a) })
	m := &merger{space: s}
	for _, items := range communities[:min(len(communities), maxCandidates)] {
		if len(items) > 1 {
			m.affinities = append(m.affinities, make([]float64, len(m.candidates)))
			m.candidates = append(m.candidates, s.newCandidate(items))
			m.compare(len(m.candidates) - 1)
		}
	}
	for left := len(m.candidates); left > 0; left-- {
		if a, b := m.closest(); b.weight >= sameSubject {
			m.join(a, b.to)
			continue
		}
		small := m.smallest()
		if left <= s.MaxGroups && len(m.candidates[small].items) >= s.MinSize {
			break
		}
		if partner := m.nearest(small); partner.weight >= minAffinity {
			m.join(partner.to, small)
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

// compare works out a candidate's affinities: the mean similarity of items across two, as a share of that within them.
func (m *merger) compare(a int) {
	p := m.candidates[a]
	for b, q := range m.candidates {
		if q != nil && b != a {
			across := m.scaled(linear.Dot(p.sum, q.sum) / float64(len(p.items)*len(q.items)))
			m.affinities[max(a, b)][min(a, b)] = across / math.Sqrt(p.cohesion*q.cohesion)
		}
	}
}

func (m *merger) join(a, b int) {
	m.candidates[a] = m.newCandidate(slices.Concat(m.candidates[a].items, m.candidates[b].items))
	m.candidates[b] = nil
	m.compare(a)
}

func (m *merger) nearest(a int) (best edge) {
	for b, other := range m.candidates {
		if other != nil && b != a && m.affinities[max(a, b)][min(a, b)] > best.weight {
			best = edge{b, m.affinities[max(a, b)][min(a, b)]}
		}
	}
	return best
}

func (m *merger) closest() (a int, nearest edge) {
	for i, p := range m.candidates {
		if p != nil {
			if e := m.nearest(i); e.weight > nearest.weight {
				a, nearest = i, e
			}
		}
	}
	return a, nearest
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

const (
	// outlierShare is the share of its group's usual similarity to the centre below which an item does not belong.
	outlierShare = 0.45
	// shortList is the fewest references to one group that can move an item, and longList the fewest that can
	// move one from the inner half of its own.
	shortList, longList = 3, 10
)

// reassign moves each item that is clearly nearer to another group's centre than to that of the rest of its own. A
// chain of neighbours can lead a community far from its subject.
func (s *space) reassign(groups [][]int) [][]int {
	const rounds, clearly = 3, 1.15
	for range rounds {
		sums, centres := make([][]float32, len(groups)), make([][]float32, len(groups))
		for group, items := range groups {
			sums[group] = s.sum(items)
			centres[group] = linear.Unit(sums[group])
		}
		moved := make([][]int, len(groups))
		for group, items := range groups {
			for _, item := range items {
				rest := slices.Clone(sums[group])
				linear.AddScaled(rest, -1, s.Vectors[item])
				best := group
				toBeat := clearly * s.similarity(s.Vectors[item], linear.Unit(rest))
				for other, centre := range centres {
					if similarity := s.similarity(s.Vectors[item], centre); other != group && similarity > toBeat {
						best, toBeat = other, similarity
					}
				}
				moved[best] = append(moved[best], item)
			}
		}
		groups = slices.DeleteFunc(moved, func(items []int) bool { return len(items) < 2 })
	}
	return groups
}

// refine leaves out the items that are far from the centre of their group. It moves each that is a list of some group
// into that one, since a table of contents has too few words to be placed by them.
func (s *space) refine(groups [][]int) [][]int {
	before := groupOf(len(s.Vectors), groups)
	after := slices.Clone(before)
	inner := make([]bool, len(before))
	for _, items := range groups {
		members := s.newGroup(items).Members
		usual := members[len(members)/2].Likeness
		for _, member := range members {
			inner[member.Item] = member.Likeness > usual
			if member.Likeness < outlierShare*usual {
				after[member.Item] = -1
			}
		}
	}
	for item, others := range s.Refers {
		group, count := mostReferred(others, before, len(groups))
		isList := count >= longList || count >= shortList && !inner[item]
		if isList && 2*count > len(others) && (4*count >= len(groups[group]) || group == before[item]) {
			after[item] = group
		}
	}
	refined := make([][]int, len(groups))
	for item, group := range after {
		if group >= 0 {
			refined[group] = append(refined[group], item)
		}
	}
	return slices.DeleteFunc(refined, func(items []int) bool { return len(items) < max(s.MinSize, 2) })
}

// adopt gives a group the items that are in none, if they adjoin a member that refers to them and mostly to that group. So
// the sections of a chapter stay with it, though they are too unlike the rest to be placed by their words.
func (s *space) adopt(groups [][]int) [][]int {
	of := groupOf(len(s.Vectors), groups)
	for parent, items := range s.Refers {
		group, count := mostReferred(items, of, len(groups))
		if s.Adjoins == nil || group != of[parent] || 2*count <= len(items) {
			continue
		}
		for _, item := range items {
			if of[item] < 0 && slices.Contains(s.Adjoins[item], parent) {
				of[item] = group
				groups[group] = append(groups[group], item)
			}
		}
	}
	return groups
}

func mostReferred(items, groupOf []int, groups int) (group, count int) {
	counts := make([]int, groups)
	for _, item := range items {
		if g := groupOf[item]; g >= 0 {
			counts[g]++
			if counts[g] > count {
				group, count = g, counts[g]
			}
		}
	}
	return group, count
}

func groupOf(items int, groups [][]int) []int {
	of := slices.Repeat([]int{-1}, items)
	for group, members := range groups {
		for _, item := range members {
			of[item] = group
		}
	}
	return of
}

func (s *space) newGroup(items []int) Group {
	g := Group{centre: linear.Unit(s.sum(items))}
	for _, item := range items {
		g.Members = append(g.Members, Member{item, s.similarity(s.Vectors[item], g.centre)})
	}
	slices.SortFunc(g.Members, func(a, b Member) int { return cmp.Or(cmp.Compare(b.Likeness, a.Likeness), a.Item-b.Item) })
	return g
}

package inventory

import (
	"cmp"
	"math"
	"slices"
)

const (
	// A tie is kept if it is the strongest of either topic, or among the closeTies strongest of both.
	closeTies = 3
	leastTie  = 0.15
)

// ties returns the strongest of each topic. A tie's strength is the likeness of the two, plus the share of their
// links to other topics that run between them.
func (m *topicMapper) ties() []TopicTie {
	between, leaving := map[[2]int]int{}, make([]int, len(m.Groups))
	for item, targets := range m.links {
		for _, target := range targets {
			if a, b := m.GroupOf[item], m.GroupOf[target]; a >= 0 && b >= 0 && a != b {
				between[[2]int{min(a, b), max(a, b)}]++
				leaving[a]++
				leaving[b]++
			}
		}
	}
	strength := func(t TopicTie) float64 {
		return t.Similarity + float64(t.Links)/math.Sqrt(float64(max(leaving[t.Topics[0]-m.firstID]*leaving[t.Topics[1]-m.firstID], 1)))
	}
	var all []TopicTie
	for b := range m.Groups {
		for a := range b {
			all = append(all, TopicTie{Topics: [2]int{m.firstID + a, m.firstID + b}, Similarity: hundredths(m.Likeness(a, b)), Links: between[[2]int{a, b}]})
		}
	}
	slices.SortStableFunc(all, func(x, y TopicTie) int { return cmp.Compare(strength(y), strength(x)) })
	kept, met := []TopicTie{}, map[int]int{}
	for _, tie := range all {
		if strength(tie) >= leastTie && (min(met[tie.Topics[0]], met[tie.Topics[1]]) == 0 || max(met[tie.Topics[0]], met[tie.Topics[1]]) < closeTies) {
			kept = append(kept, tie)
		}
		met[tie.Topics[0]]++
		met[tie.Topics[1]]++
	}
	return kept
}

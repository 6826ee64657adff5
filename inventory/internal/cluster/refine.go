package cluster

import (
	"cmp"
	"slices"

	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
)

const (
	// outlierShare is the share of its group's usual similarity to the centre below which an item does not belong.
	outlierShare = 0.45
	// shortList is the fewest references to one group that can move an item, and longList the fewest that can
	// move one from the inner half of its own.
	shortList, longList = 3, 10
)

// reassign moves each item that is clearly nearer to another group's centre than to that of the rest of its own. A
// chain of neighbours can lead a community far from its subject.
func reassign(vectors [][]float32, scale scale, groups [][]int) [][]int {
	const rounds, clearly = 3, 1.15
	for range rounds {
		sums, centres := make([][]float32, len(groups)), make([][]float32, len(groups))
		for group, items := range groups {
			sums[group] = sum(vectors, items)
			centres[group] = linear.Unit(sums[group])
		}
		moved := make([][]int, len(groups))
		for group, items := range groups {
			for _, item := range items {
				rest := slices.Clone(sums[group])
				linear.AddScaled(rest, -1, vectors[item])
				best := group
				toBeat := clearly * scale.of(linear.Dot(vectors[item], linear.Unit(rest)))
				for other, centre := range centres {
					if similarity := scale.of(linear.Dot(vectors[item], centre)); other != group && similarity > toBeat {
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
func refine(in Input, scale scale, groups [][]int) [][]int {
	before := groupOf(len(in.Vectors), groups)
	after := slices.Clone(before)
	inner := make([]bool, len(before))
	for _, items := range groups {
		members := newGroup(in.Vectors, scale, items).Members
		usual := members[len(members)/2].Likeness
		for _, member := range members {
			inner[member.Item] = member.Likeness > usual
			if member.Likeness < outlierShare*usual {
				after[member.Item] = -1
			}
		}
	}
	for item, others := range in.Refers {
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
	return slices.DeleteFunc(refined, func(items []int) bool { return len(items) < max(in.MinSize, 2) })
}

// mostReferred returns the group that has most of some items, and how many.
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

func newGroup(vectors [][]float32, scale scale, items []int) Group {
	g := Group{centre: linear.Unit(sum(vectors, items))}
	for _, item := range items {
		g.Members = append(g.Members, Member{item, scale.of(linear.Dot(vectors[item], g.centre))})
	}
	slices.SortFunc(g.Members, func(a, b Member) int { return cmp.Or(cmp.Compare(b.Likeness, a.Likeness), a.Item-b.Item) })
	return g
}

package cluster

import (
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
)

const (
	// minSimilarity is what two items need to be joined.
	minSimilarity = 0.15
	// referenceWeight is the total weight of an item's references, in neighbours.
	referenceWeight = 3.0
	// maxResolution is above 1 to favour small communities, as they can be merged but not split.
	maxResolution = 2.0
	maxSweeps     = 20
)

// graph has each node's edges. Each is listed at both of its ends, and two nodes may have several.
type graph [][]edge

func newGraph(in Input, scale scale, near [][]edge) graph {
	g := make(graph, len(in.Vectors))
	for item, edges := range near {
		for _, e := range edges {
			// Squaring lets a few close neighbours outweigh many distant ones.
			if similarity := scale.of(e.weight); similarity >= minSimilarity {
				g.join(item, e.to, similarity*similarity)
			}
		}
	}
	g.joinReferences(in.Vectors, scale, in.Refers)
	g.joinReferences(in.Vectors, scale, in.Adjoins)
	return g
}

func (g graph) joinReferences(vectors [][]float32, scale scale, refers [][]int) {
	referrers := make([]int, len(vectors))
	for _, others := range refers {
		for _, other := range others {
			referrers[other]++
		}
	}
	for item, others := range refers {
		for _, other := range others {
			// A reference says little if it is one of very many, at either end.
			const maxAmong = 2500
			if among := len(others) * referrers[other]; among <= maxAmong {
				if similarity := scale.of(linear.Dot(vectors[item], vectors[other])); similarity >= minSimilarity {
					g.join(item, other, referenceWeight*similarity/math.Sqrt(float64(among)))
				}
			}
		}
	}
}

func (g graph) join(a, b int, weight float64) {
	g[a] = append(g[a], edge{b, weight})
	g[b] = append(g[b], edge{a, weight})
}

// communities returns the nodes of each, by the Louvain method. A node without an edge is in one of its own.
func (g graph) communities(ctx context.Context) ([][]int, error) {
	members := make([][]int, len(g))
	for node := range members {
		members[node] = []int{node}
	}
	// A few items have no finer structure to find.
	resolution := min(maxResolution, max(1, math.Log10(float64(len(g)))-0.7))
	for {
		of, count := g.moveNodes(resolution)
		if err := ctx.Err(); err != nil || count == len(g) {
			return members, err
		}
		joined := make([][]int, count)
		for node, community := range of {
			joined[community] = append(joined[community], members[node]...)
		}
		g = g.contract(of, count)
		members = joined
	}
}

// moveNodes moves each node to the community where it adds most to modularity, until none moves. It returns each
// node's community, and how many there are.
func (g graph) moveNodes(resolution float64) (of []int, count int) {
	of = make([]int, len(g))
	degrees := make([]float64, len(g))
	total := 0.0
	for node, edges := range g {
		of[node] = node
		for _, e := range edges {
			degrees[node] += e.weight
			total += e.weight
		}
	}
	volumes := slices.Clone(degrees)
	links := newWeightSums(len(g))
	for sweep, moved := 0, total > 0; moved && sweep < maxSweeps; sweep++ {
		moved = false
		for node, edges := range g {
			for _, e := range edges {
				if e.to != node {
					links.add(of[e.to], e.weight)
				}
			}
			best := of[node]
			cost := resolution * degrees[node] / total
			volumes[best] -= degrees[node]
			gain := links.sums[best] - cost*volumes[best]
			for _, link := range links.drain() {
				if otherGain := link.weight - cost*volumes[link.to]; otherGain > gain+1e-9 {
					best = link.to
					gain = otherGain
					moved = true
				}
			}
			of[node] = best
			volumes[best] += degrees[node]
		}
	}
	return of, renumber(of)
}

// renumber closes the gaps between the numbers in a list, and returns how many there are.
func renumber(numbers []int) int {
	renamed := map[int]int{}
	for i, number := range numbers {
		if _, ok := renamed[number]; !ok {
			renamed[number] = len(renamed)
		}
		numbers[i] = renamed[number]
	}
	return len(renamed)
}

// contract returns the graph that has a node for each community.
func (g graph) contract(of []int, count int) graph {
	contracted := make(graph, count)
	weights := newWeightSums(count)
	for node, edges := range g {
		contracted[of[node]] = append(contracted[of[node]], edges...)
	}
	for community, edges := range contracted {
		for _, e := range edges {
			weights.add(of[e.to], e.weight)
		}
		contracted[community] = weights.drain()
	}
	return contracted
}

// weightSums adds up positive weights by node, and unlike a map keeps their order.
type weightSums struct {
	sums  []float64
	nodes []int
}

func newWeightSums(nodes int) *weightSums { return &weightSums{sums: make([]float64, nodes)} }

func (t *weightSums) add(node int, weight float64) {
	if t.sums[node] == 0 {
		t.nodes = append(t.nodes, node)
	}
	t.sums[node] += weight
}

// drain returns the sums and forgets them.
func (t *weightSums) drain() []edge {
	edges := make([]edge, len(t.nodes))
	for i, node := range t.nodes {
		edges[i] = edge{node, t.sums[node]}
		t.sums[node] = 0
	}
	t.nodes = t.nodes[:0]
	return edges
}

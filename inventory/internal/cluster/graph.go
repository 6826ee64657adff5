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

func (s *space) newGraph(near [][]edge) graph {
	g := make(graph, len(near))
	for item, edges := range near {
		for _, e := range edges {
			// Squaring lets a few close neighbours outweigh many distant ones.
			if similarity := s.scaled(e.weight); similarity >= minSimilarity {
				g.join(item, e.to, similarity*similarity)
			}
		}
	}
	g.joinReferences(s, s.Refers)
	g.joinReferences(s, s.Adjoins)
	return g
}

func (g graph) joinReferences(s *space, refers [][]int) {
	referrers := make([]int, len(g))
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
				if similarity := s.similarity(s.Vectors[item], s.Vectors[other]); similarity >= minSimilarity {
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
	links := weightSums{sums: make([]float64, len(g))}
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
	weights := weightSums{sums: make([]float64, count)}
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

func (t *weightSums) add(node int, weight float64) {
	if t.sums[node] == 0 {
		t.nodes = append(t.nodes, node)
	}
	t.sums[node] += weight
}

func (t *weightSums) drain() []edge {
	edges := make([]edge, len(t.nodes))
	for i, node := range t.nodes {
		edges[i] = edge{node, t.sums[node]}
		t.sums[node] = 0
	}
	t.nodes = t.nodes[:0]
	return edges
}

const (
	maxNeighbours = 12
	// Up to exactItems, every pair is compared. More are sorted into cells of about cellItems, and an item is
	// compared with up to maxCompared in the cells nearest to it.
	exactItems  = 2000
	cellItems   = 100
	maxCells    = 400
	probedCells = 4
	maxCompared = 1000
)

type edge struct {
	to     int
	weight float64
}

// keepBest adds an edge to a list of the n heaviest, which is in order.
func keepBest(best []edge, n int, e edge) []edge {
	at := len(best)
	for at > 0 && best[at-1].weight < e.weight {
		at--
	}
	if at == n {
		return best
	}
	return slices.Insert(best[:min(len(best), n-1)], at, e)
}

// neighbours returns for each item the nearest others, with their cosines.
func (s *space) neighbours(ctx context.Context) ([][]edge, error) {
	vectors := s.Vectors
	cells, probes, err := s.sortIntoCells(ctx)
	if err != nil {
		return nil, err
	}
	wanted := min(int(math.Sqrt(float64(len(vectors))))+1, maxNeighbours)
	near := make([][]edge, len(vectors))
	for _, home := range cells {
		for _, item := range home {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for _, probe := range probes[item] {
				cell, step := cells[probe.to], 1
				if len(cells) > 1 {
					step += len(cell) * probedCells / (2 * maxCompared)
				}
				// Each item starts at another place, so that a crowded cell stays in one piece.
				for i := item / probedCells % step; i < len(cell); i += step {
					if other := cell[i]; other != item {
						near[item] = keepBest(near[item], wanted, edge{other, linear.Dot(vectors[item], vectors[other])})
					}
				}
			}
		}
	}
	return near, nil
}

// sortIntoCells returns the items of each cell, and the cells nearest to each item, after a few rounds of k-means.
func (s *space) sortIntoCells(ctx context.Context) (cells [][]int, probes [][]edge, err error) {
	const rounds = 2
	centres := evenSample(s.Vectors, 1)
	if len(s.Vectors) > exactItems {
		centres = evenSample(s.Vectors, min(len(s.Vectors)/cellItems, maxCells))
	}
	for range rounds {
		cells = make([][]int, len(centres))
		probes = make([][]edge, len(s.Vectors))
		for item, v := range s.Vectors {
			if err := ctx.Err(); err != nil {
				return nil, nil, err
			}
			for cell, centre := range centres {
				probes[item] = keepBest(probes[item], probedCells, edge{cell, linear.Dot(v, centre)})
			}
			home := probes[item][0].to
			cells[home] = append(cells[home], item)
		}
		for cell, items := range cells {
			centres[cell] = linear.Unit(s.sum(items))
		}
	}
	return cells, probes, nil
}

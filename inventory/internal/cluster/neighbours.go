package cluster

import (
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
)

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

// edge leads to an item or a node.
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
func neighbours(ctx context.Context, vectors [][]float32) ([][]edge, error) {
	cells, probes, err := sortIntoCells(ctx, vectors)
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
func sortIntoCells(ctx context.Context, vectors [][]float32) (cells [][]int, probes [][]edge, err error) {
	const rounds = 2
	centres := evenSample(vectors, 1)
	if len(vectors) > exactItems {
		centres = evenSample(vectors, min(len(vectors)/cellItems, maxCells))
	}
	for range rounds {
		cells = make([][]int, len(centres))
		probes = make([][]edge, len(vectors))
		for item, v := range vectors {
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
			centres[cell] = linear.Unit(sum(vectors, items))
		}
	}
	return cells, probes, nil
}

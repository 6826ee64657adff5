package inventory

import (
	"context"
	"slices"
)

// yardstickPages is how many pages show what likeness to a target is usual.
const yardstickPages = 200

// soundLeads returns the leads that an editor would follow, one for each pair of pages.
func (m *mentionScan) soundLeads(ctx context.Context, space *space) ([]linkLead, error) {
	kinship := pageKinship{space: space, sample: m.sample(m.unlikePages(), yardstickPages), usual: map[int][]float32{}}
	var sound []linkLead
	places := map[[2]int]int{}
	for _, lead := range m.leads {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		trust := lead.name.trust()
		if trust == 0 {
			continue
		}
		closeness := kinship.of(lead.source, lead.target)
		if closeness < 0.9 {
			continue
		}
		lead.merit *= trust * closeness
		pair := [2]int{lead.source, lead.target}
		if place, met := places[pair]; !met {
			places[pair], sound = len(sound), append(sound, lead)
		} else if lead.merit > sound[place].merit {
			sound[place] = lead
		}
	}
	return sound, nil
}

// trust is from 0 to 1 for how surely a name means its page.
func (n *pageName) trust() float64 {
	switch {
	case n.disputed || 4*n.strays > n.votes:
		return 0
	case n.origin == namedByAnchor && n.votes < 2:
		return 0
	case n.shape == shapeWord:
		return 0
	}
	return 1
}

// pageKinship tells how related two pages are, on a scale that is the same for every model.
type pageKinship struct {
	space  *space
	sample []int
	usual  map[int][]float32
}

// of returns the share of a site's pages that are no more like the target than the source is.
func (k *pageKinship) of(source, target int) float64 {
	vectors := k.space.vectors
	like := likeness(vectors[source], vectors[target])
	if like <= leastLikeness {
		return 0
	}
	usual, known := k.usual[target]
	if !known {
		for _, page := range k.sample {
			if page != target {
				usual = append(usual, float32(likeness(vectors[page], vectors[target])))
			}
		}
		slices.Sort(usual)
		k.usual[target] = usual
	}
	below, _ := slices.BinarySearch(usual, float32(like))
	return float64(min(below+1, len(usual))) / float64(max(len(usual), 1))
}

package inventory

import (
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
)

// soundLeads returns the leads that an editor would follow, one for each pair of pages.
func (m *mentionScan) soundLeads(ctx context.Context, space *space) ([]linkLead, error) {
	kin := newPageKinship(m, space)
	var sound []linkLead
	places := map[[2]int]int{}
	for _, lead := range m.leads {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		credit := creditOf(&lead, m.Pages[lead.target])
		if credit.trust == 0 {
			continue
		}
		nearer, reach := kin.nearer(lead.source, lead.target), max(credit.pages, credit.share*kin.size(lead.target))
		if m.Pages[lead.source].URL == m.Crawl.Home && lead.name.shape != shapeWord {
			nearer = 0 // A homepage is about everything.
		}
		if nearer >= reach && !lead.name.isTitleOfStranded(m.Pages[lead.target]) || kin.prefersRival(&lead) {
			continue
		}
		lead.merit *= credit.trust * (1 - min(nearer/reach, 1)/2)
		// A sentence on several pages is a template's or a summary's, and may not be the editor's to change.
		if m.wordings[lead.wording].pages > 1 {
			lead.merit /= 2
		}
		pair := [2]int{lead.source, m.twins.leader[lead.target]}
		if place, met := places[pair]; !met {
			places[pair], sound = len(sound), append(sound, lead)
		} else if lead.merit > sound[place].merit {
			sound[place] = lead
		}
	}
	return sound, nil
}

// yardstickPages is how many pages of a language show what likeness to a target is usual.
const yardstickPages = 400

// pageKinship tells how related two pages are by rank, since each model has its own scale of likeness.
type pageKinship struct {
	vectors [][]float32
	tongues []pageTongue
	// Of each language, sizes has the number of distinct pages and samples some of them.
	sizes   map[string]int
	samples map[string][]int
	// usual has the likeness of each target to the sample, in rising order.
	usual map[int][]float32
}

func newPageKinship(m *mentionScan, space *space) *pageKinship {
	k := &pageKinship{vectors: space.vectors, tongues: m.tongues, sizes: map[string]int{}, samples: map[string][]int{}, usual: map[int][]float32{}}
	for page, twin := range m.twins.leader {
		if language := m.tongues[page].language; page == twin {
			k.samples[language] = append(k.samples[language], page)
		}
	}
	for language, pages := range k.samples {
		k.sizes[language], k.samples[language] = len(pages), m.Sample(pages, yardstickPages)
	}
	return k
}

func (k *pageKinship) size(target int) float64 { return float64(k.sizes[k.tongues[target].language]) }

// nearer returns about how many pages are more like the target than the source is.
func (k *pageKinship) nearer(source, target int) float64 {
	like := linear.Dot(k.vectors[source], k.vectors[target])
	if like <= leastLikeness {
		return math.Inf(1)
	}
	sample := k.samples[k.tongues[target].language]
	usual, known := k.usual[target]
	if !known {
		usual = make([]float32, 0, len(sample))
		for _, page := range sample {
			if page != target {
				usual = append(usual, float32(linear.Dot(k.vectors[page], k.vectors[target])))
			}
		}
		slices.Sort(usual)
		k.usual[target] = usual
	}
	noNearer, _ := slices.BinarySearch(usual, math.Nextafter32(float32(like), 2))
	return float64(len(usual)-noNearer) * k.size(target) / float64(len(sample))
}

// prefersRival reports whether the source has more to do with another page that has the name in a heading or title.
func (k *pageKinship) prefersRival(lead *linkLead) bool {
	source := k.vectors[lead.source]
	like := linear.Dot(source, k.vectors[lead.target])
	return slices.ContainsFunc(lead.name.rivals, func(rival int) bool { return linear.Dot(source, k.vectors[rival]) > like })
}

package suggest

import (
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
)

// plausible returns the candidates that an editor would follow, one for each pair of pages.
func (s *scanner) plausible(ctx context.Context, space *vectors.Space) (kept []Candidate, err error) {
	related := newRelatedness(s.pages, space)
	places := map[[2]*Page]int{}
	for _, c := range s.found {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		sure := confidenceIn(&c)
		if sure.trust == 0 {
			continue
		}
		nearer := related.nearer(c.Source, c.Target)
		if s.IsHome(c.Source.Row) && c.name.shape != shapeWord {
			nearer = 0 // A homepage is about everything.
		}
		reach := max(sure.pages, sure.share*related.sizes[c.Target.language])
		if nearer >= reach && !c.name.isTitleOfUnreachable() || related.prefersRival(&c) {
			continue
		}
		c.score *= sure.trust * (1 - min(nearer/reach, 1)/2)
		// A sentence on several pages is a template's or a summary's, and may not be the editor's to change.
		if s.wordings[c.wording].pages > 1 {
			c.score /= 2
		}
		pair := [2]*Page{c.Source, c.Target.leader}
		if place, ok := places[pair]; !ok {
			places[pair] = len(kept)
			kept = append(kept, c)
		} else if c.score > kept[place].score {
			kept[place] = c
		}
	}
	return kept, nil
}

// samplePages is how many pages of a language show what similarity to a target is usual.
const samplePages = 400

// relatedness tells how related two pages are by rank, since each model has its own scale of similarity.
type relatedness struct {
	*vectors.Space
	// Of each language, sizes has the number of distinct pages and samples some of them.
	sizes   map[string]float64
	samples map[string][]*model.Row
	// usual has the similarity of each target to the sample, in rising order.
	usual map[*Page][]float32
}

func newRelatedness(pages []*Page, space *vectors.Space) *relatedness {
	r := &relatedness{space, map[string]float64{}, map[string][]*model.Row{}, map[*Page][]float32{}}
	for _, page := range pages {
		if page.leader == page {
			r.sizes[page.language]++
			r.samples[page.language] = append(r.samples[page.language], page.Row)
		}
	}
	for language, all := range r.samples {
		r.samples[language] = model.Sample(all, samplePages)
	}
	return r
}

// nearer returns about how many pages are more like the target than the source is.
func (r *relatedness) nearer(source, target *Page) float64 {
	similarity := r.Similarity(source.Row, target.Row)
	if similarity <= vectors.MinSimilarity {
		return math.Inf(1)
	}
	sample := r.samples[target.language]
	usual, known := r.usual[target]
	if !known {
		for _, page := range sample {
			if page != target.Row {
				usual = append(usual, float32(r.Similarity(page, target.Row)))
			}
		}
		slices.Sort(usual)
		r.usual[target] = usual
	}
	noNearer, _ := slices.BinarySearch(usual, math.Nextafter32(float32(similarity), 2))
	return float64(len(usual)-noNearer) * r.sizes[target.language] / float64(len(sample))
}

// prefersRival reports whether the source is more like another page that has the name in a heading or title.
func (r *relatedness) prefersRival(c *Candidate) bool {
	similarity := r.Similarity(c.Source.Row, c.Target.Row)
	return slices.ContainsFunc(c.name.rivals, func(rival *Page) bool { return r.Similarity(c.Source.Row, rival.Row) > similarity })
}

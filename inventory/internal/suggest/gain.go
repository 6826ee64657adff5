package suggest

import (
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// flowDamping is that of [sitewalk.LinkGraph].
	flowDamping = 0.85
	// flowTolerance is the most rank that is left undelivered at any page. Every page has 1 to begin with, and
	// rank is linear in that, so no page's rank is out by a larger share than this.
	flowTolerance = 1e-4
)

// rankFlow is how link score flows through a site.
//
// What dead ends spread goes to all pages alike, so it only scales the ranks, and scores are scaled anyway. Each
// rank is therefore 1 and the damped shares of the pages that link to it.
type rankFlow struct {
	// followed has the distinct pages that each passes score to.
	followed [][]int32
	ranks    []float64
}

func newRankFlow(pages []*model.Row, links *model.LinkTable) *rankFlow {
	f := &rankFlow{followed: make([][]int32, len(pages)), ranks: make([]float64, len(pages))}
	lastSource := make([]*model.Row, len(pages))
	unit := 0.0
	for i, page := range pages {
		for _, form := range links.On(page) {
			if form.Internal && form.Target != nil && lastSource[form.Target.PageID] != page && !(storage.Link{Rel: form.Rel}).Nofollow() {
				lastSource[form.Target.PageID] = page
				f.followed[i] = append(f.followed[i], int32(form.Target.PageID))
			}
		}
		// What the pages do not pass on adds up to the 1 that each began with.
		kept := page.Graph.LinkScore
		if len(f.followed[i]) > 0 {
			kept *= 1 - flowDamping
		}
		unit += kept / float64(len(pages))
	}
	for i, page := range pages {
		f.ranks[i] = page.Graph.LinkScore / unit
	}
	return f
}

// share is the rank that a new link from a page would carry, before any of it comes round again.
func (f *rankFlow) share(source int) float64 {
	return flowDamping * f.ranks[source] / float64(len(f.followed[source])+1)
}

// ScoreWithLink returns the link score of a candidate's target once it has the link. Only the difference
// is passed along, which mostly dies out within a few hundred pages.
func (f *rankFlow) ScoreWithLink(c Candidate) float64 {
	source, target := c.Source.PageID, c.Target.PageID
	ranks, pending := slices.Clone(f.ranks), make([]float64, len(f.ranks))
	pending[target] = f.share(source)
	for _, other := range f.followed[source] {
		pending[other] -= f.share(source) / float64(len(f.followed[source]))
	}
	widened := append(slices.Clone(f.followed[source]), int32(target))
	for settled := false; !settled; {
		settled = true
		for page, amount := range pending {
			if math.Abs(amount) <= flowTolerance {
				continue
			}
			onward := f.followed[page]
			if page == source {
				onward = widened
			}
			ranks[page] += amount
			pending[page] = 0
			settled = false
			each := flowDamping * amount / float64(max(len(onward), 1))
			for _, next := range onward {
				pending[next] += each
			}
		}
	}
	for page, amount := range pending {
		ranks[page] += amount
	}
	return math.Round(ranks[target]/slices.Max(ranks)*100e6) / 1e6
}

// DepthWithLink returns the target's depth once it has the link.
func (c Candidate) DepthWithLink() *int {
	switch source, target := c.Source.Graph, c.Target.Graph; {
	case source.Depth != nil && (target.Depth == nil || *source.Depth < *target.Depth):
		return new(*source.Depth + 1)
	case target.Depth != nil:
		return new(*target.Depth)
	}
	return nil
}

package inventory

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

// scoreFlow is how link score flows through a site.
//
// What dead ends spread goes to all pages alike, so it only scales the ranks, and scores are scaled anyway. Each
// rank is therefore 1 and the damped shares of the pages that link to it.
type scoreFlow struct {
	// followed has the distinct pages that each passes score to.
	followed [][]int32
	ranks    []float64
}

func newScoreFlow(s *cachedCrawl, links *model.LinkTable) *scoreFlow {
	passes := make([]bool, len(links.Forms))
	for i := range links.Forms {
		form := &links.Forms[i]
		passes[i] = form.Internal && form.Target >= 0 && !storage.Link{Rel: form.Rel}.Nofollow()
	}
	f := &scoreFlow{followed: make([][]int32, len(s.Pages)), ranks: make([]float64, len(s.Pages))}
	lastFrom, unit := make([]int, len(s.Pages)), 0.0
	var targets []int32
	for page, rows := range links.ByPage {
		targets = targets[:0]
		for _, row := range rows {
			if target := links.Forms[row.Form].Target; passes[row.Form] && lastFrom[target] != page+1 {
				lastFrom[target], targets = page+1, append(targets, int32(target))
			}
		}
		f.followed[page] = slices.Clone(targets)
		// What the pages do not pass on adds up to the 1 that each began with.
		kept := s.Pages[page].Graph.LinkScore
		if len(targets) > 0 {
			kept *= 1 - flowDamping
		}
		unit += kept / float64(len(s.Pages))
	}
	for page := range s.Pages {
		f.ranks[page] = s.Pages[page].Graph.LinkScore / unit
	}
	return f
}

// share is the rank that a new link from a page would carry, before any of it comes round again.
func (f *scoreFlow) share(source int) float64 {
	return flowDamping * f.ranks[source] / float64(len(f.followed[source])+1)
}

// scoreWithLink returns a page's link score once the source links to it. Only the difference that the link makes
// is passed along, which mostly dies out within a few hundred pages.
func (f *scoreFlow) scoreWithLink(source, target int) float64 {
	ranks, owed := slices.Clone(f.ranks), make([]float64, len(f.ranks))
	owed[target] = f.share(source)
	for _, other := range f.followed[source] {
		owed[other] -= f.share(source) / float64(len(f.followed[source]))
	}
	widened := append(slices.Clone(f.followed[source]), int32(target))
	for settled := false; !settled; {
		settled = true
		for page, amount := range owed {
			if math.Abs(amount) <= flowTolerance {
				continue
			}
			onward := f.followed[page]
			if page == source {
				onward = widened
			}
			ranks[page], owed[page], settled = ranks[page]+amount, 0, false
			each := flowDamping * amount / float64(max(len(onward), 1))
			for _, next := range onward {
				owed[next] += each
			}
		}
	}
	for page, amount := range owed {
		ranks[page] += amount
	}
	return math.Round(ranks[target]/slices.Max(ranks)*100e6) / 1e6
}

// depthWithLink returns the target's depth once the source links to it.
func depthWithLink(source, target *storage.Graph) *int {
	switch {
	case source.Depth != nil && (target.Depth == nil || *source.Depth < *target.Depth):
		return new(*source.Depth + 1)
	case target.Depth != nil:
		return new(*target.Depth)
	}
	return nil
}

// Package suggest finds the sentences of a crawl that name a related page without linking to it.
package suggest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Need is why a page should have more links.
type Need int

// The needs, the most pressing first.
const (
	Orphan Need = iota
	Unreachable
	Deep
	Buried
	FewInbound
	None
)

// The first two are the audit's defaults.
const (
	needyDepth   = 4
	needyScore   = 5
	needyInbound = 2
	// linksPerPage is how often a page is the source, and how often the target, unless it was asked for.
	linksPerPage = 3
)

// Need returns the page's most pressing.
func (p *Page) Need() Need {
	switch graph := p.Graph; {
	case p.isLinkedByCopy:
		return FewInbound
	case graph.Depth == nil && graph.Inbound == 0:
		return Orphan
	case graph.Depth == nil:
		return Unreachable
	case *graph.Depth == 0:
		return None
	case *graph.Depth >= needyDepth:
		return Deep
	case graph.LinkScore < needyScore:
		return Buried
	case graph.Inbound <= needyInbound:
		return FewInbound
	}
	return None
}

// Candidate is a place where a page names another and does not link to it.
type Candidate struct {
	Source, Target *Page
	Sentence       string
	Anchor         storage.Span // in the sentence
	// wording is a hash of the sentence. template is one of it less the anchor.
	wording, template uint64
	name              *pageName
	anchorContext
	// score is from 0 to 1 for how well the words suit the link, until it is weighed by what the link gains.
	score float64
}

// Finder has all the links that a crawl could add. In its methods, a nil page stands for any.
type Finder struct {
	*snapshot.Snapshot
	*rankFlow
	links *model.LinkTable
	pages []*Page
	// all are in order of score, and general is the choice among them when neither end is given.
	all, general []Candidate
}

// NewFinder reads the whole crawl.
func NewFinder(ctx context.Context, source *vectors.Source) (*Finder, error) {
	space, err := source.Space(ctx) // It comes first, as fitting a model takes much memory for a while.
	if err != nil {
		return nil, err
	}
	links, err := source.LinkTable(ctx)
	if err != nil {
		return nil, err
	}
	f := &Finder{Snapshot: source.Snapshot, rankFlow: newRankFlow(source.Pages, links), links: links}
	if err := f.readPages(ctx); err != nil {
		return nil, err
	}
	if f.all, err = f.scan(ctx, space); err != nil {
		return nil, err
	}
	for i, c := range f.all {
		f.all[i].score *= f.gain(c.Source, c.Target)
		c.Target.hasCandidate = true
	}
	slices.SortStableFunc(f.all, func(a, b Candidate) int { return cmp.Compare(b.score, a.score) })
	f.general = f.Choose(nil, nil)
	return f, nil
}

// gain is a rough measure of what a link adds, for ranking. It grows slowly, so that a weak anchor does
// not come first for being on a strong page.
func (f *Finder) gain(source, target *Page) float64 {
	if source.Graph.Depth == nil {
		return 0.01
	}
	gain := math.Pow(min(f.share(source.PageID)/f.ranks[target.PageID], 1), 0.25)
	if target.Graph.Depth != nil && *source.Graph.Depth+1 < *target.Graph.Depth {
		gain *= 1.25
	}
	return gain
}

// Choose returns the best candidates between two pages that no page or sentence has too many of, in the order to show
// them. Among targets of one need, each has its first before any has a second.
func (f *Finder) Choose(from, to *Page) (chosen []Candidate) {
	general := from == nil && to == nil
	if general && f.general != nil {
		return f.general
	}
	var byNeed [None + 1][]Candidate
	for _, c := range f.all {
		if to != nil && to.preferred == c.Target && c.Source.sharesLanguage(to) {
			c.Target = to
		}
		if need := c.Target.Need(); c.isWanted(from, to) {
			byNeed[need] = append(byNeed[need], c)
		}
	}
	asSource, asTarget := map[*Page]int{}, map[*Page]int{}
	templates := map[uint64]bool{}
	for _, candidates := range byNeed {
		for round := range linksPerPage {
			for _, c := range candidates {
				if asTarget[c.Target] > round || asSource[c.Source] >= linksPerPage || templates[c.template] {
					continue
				}
				if general {
					asSource[c.Source]++
					asTarget[c.Target]++
				}
				templates[c.template] = true
				chosen = append(chosen, c)
			}
		}
	}
	return chosen
}

func (c Candidate) isWanted(from, to *Page) bool {
	switch {
	case to != nil && c.Target != to:
		return false
	case from != nil:
		return c.Source == from
	}
	return c.Source.isOriginal && (to != nil || c.Target.Need() != None)
}

// Unmatched returns the pages that could be targets and are cut off from the homepage, but have no candidate.
func (f *Finder) Unmatched(to *Page) (pages []*model.Row) {
	for _, page := range f.pages {
		asked := page == to || to == nil && page.preferred == page
		if asked && !page.preferred.hasCandidate && page.NotTarget == "" && page.Need() <= Unreachable {
			pages = append(pages, page.Row)
		}
	}
	return pages
}

// WhyNone says why there is no candidate between two pages.
func (f *Finder) WhyNone(from, to *Page) string {
	switch {
	case f.Minimal:
		return "there is no text to look in"
	case to == nil:
	case from != nil:
		if f.findLink(from.Row, func(_ model.LinkUse, form *model.LinkForm) bool { return to.sameAs(f.likelyTarget(form)) }) != nil {
			return "the source already links to the target"
		}
	case to.Graph.Inbound >= max(1, len(f.Content)-1):
		return "every other page already links to the target, if only from a menu or a footer"
	case to.preferred.namedAndLinked:
		return "the pages that clearly name the target already link to it, if only from a menu or a footer"
	}
	return "no sentence was found that clearly calls for such a link"
}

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
	unit, scored := 0.0, float64(len(model.Filter(pages, (*model.Row).IsContent)))
	for i, page := range pages {
		if page.Utility() {
			continue
		}
		for _, form := range links.On(page) {
			if form.Internal && form.Target.IsContent() && lastSource[form.Target.PageID] != page && !(storage.Link{Rel: form.Rel}).Nofollow() {
				lastSource[form.Target.PageID] = page
				f.followed[i] = append(f.followed[i], int32(form.Target.PageID))
			}
		}
		// What the pages do not pass on adds up to the 1 that each began with.
		kept := page.Graph.LinkScore
		if len(f.followed[i]) > 0 {
			kept *= 1 - flowDamping
		}
		unit += kept / scored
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

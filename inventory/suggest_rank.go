package inventory

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The first two are the audit's defaults.
const (
	needyDepth   = 4
	needyScore   = 5
	needyInbound = 2
	// leadsPerPage is how often a page is the source, and how often the target, unless it was asked for.
	leadsPerPage = 3
)

var needsInOrder = []Need{NeedOrphan, NeedUnreachable, NeedDeep, NeedBuried, NeedFewInbound, NeedNone}

func needOf(graph *storage.Graph) Need {
	switch {
	case graph.Depth == nil && graph.Inbound == 0:
		return NeedOrphan
	case graph.Depth == nil:
		return NeedUnreachable
	case *graph.Depth == 0:
		return NeedNone
	case *graph.Depth >= needyDepth:
		return NeedDeep
	case graph.LinkScore < needyScore:
		return NeedBuried
	case graph.Inbound <= needyInbound:
		return NeedFewInbound
	}
	return NeedNone
}

// linkLead is a place where a page names another and does not link to it.
type linkLead struct {
	source, target   int
	sentence, anchor storage.Span // in the source's text
	// wording is a hash of the sentence. frame is one of it less the anchor, and so the same wherever a template has it.
	wording, frame uint64
	name           *pageName
	anchorSetting
	// merit is from 0 to 1 for how well the words suit the link, until it is weighed by what the link gains.
	merit float64
}

// linkLeads is all that a crawl has to suggest.
type linkLeads struct {
	*cachedCrawl
	links   *model.LinkTable
	unfit   linkFitness
	twins   pageTwins
	tongues []pageTongue
	flow    *scoreFlow
	// namedAndLinked has the pages that some other both names and links to.
	namedAndLinked map[int]bool
	// all are in order of merit, and general is the choice among them when neither end is given.
	all, general []linkLead
}

func (inv *Inventory) linkLeads(ctx context.Context, s *cachedCrawl) (*linkLeads, error) {
	return s.linkLeads.Get(ctx, func() (*linkLeads, error) {
		links, err := s.LinkTable(ctx)
		if err != nil {
			return nil, err
		}
		space, err := inv.space(ctx, s)
		if err != nil {
			return nil, err
		}
		forwards, err := s.readForwards(ctx, links)
		if err != nil {
			return nil, err
		}
		l := &linkLeads{
			cachedCrawl: s, links: links, twins: findTwins(s, forwards), tongues: findTongues(s), flow: newScoreFlow(s, links),
			namedAndLinked: map[int]bool{},
		}
		if l.unfit, err = s.readFitness(ctx, forwards); err != nil {
			return nil, err
		}
		scan := newMentionScan(l)
		if err := scan.run(ctx); err != nil {
			return nil, err
		}
		if l.all, err = scan.soundLeads(ctx, space); err != nil {
			return nil, err
		}
		for i := range l.all {
			l.all[i].merit *= l.worth(&l.all[i])
		}
		slices.SortStableFunc(l.all, func(a, b linkLead) int { return cmp.Compare(b.merit, a.merit) })
		l.general = l.spread(snapshot.AnyPage, snapshot.AnyPage)
		return l, nil
	})
}

// worth is a rough measure of what a link gains, for ranking. It grows slowly, so that a doubtful anchor does
// not come first for being on a strong page.
func (l *linkLeads) worth(lead *linkLead) float64 {
	source, target := l.Pages[lead.source].Graph, l.Pages[lead.target].Graph
	if source.Depth == nil {
		return 0.01
	}
	worth := math.Pow(min(l.flow.share(lead.source)/l.flow.ranks[lead.target], 1), 0.25)
	if target.Depth != nil && *source.Depth+1 < *target.Depth {
		worth *= 1.25
	}
	return worth
}

// choose returns the leads between two pages, either of which may be snapshot.AnyPage, in the order to show them.
func (l *linkLeads) choose(from, to int) []linkLead {
	if from == snapshot.AnyPage && to == snapshot.AnyPage {
		return l.general
	}
	return l.spread(from, to)
}

// spread takes the best leads that no page or sentence has too many of. Among targets of one need, each has its
// first before any has a second.
func (l *linkLeads) spread(from, to int) (chosen []linkLead) {
	byNeed := map[Need][]linkLead{}
	for _, lead := range l.all {
		if to != snapshot.AnyPage && l.twins.address[to] == lead.target && l.tongues[lead.source].suits(l.tongues[to]) {
			lead.target = to
		}
		if need := needOf(l.Pages[lead.target].Graph); l.isWanted(&lead, from, to) {
			byNeed[need] = append(byNeed[need], lead)
		}
	}
	asSource, asTarget, frames := map[int]int{}, map[int]int{}, map[uint64]bool{}
	for _, need := range needsInOrder {
		for round := range leadsPerPage {
			for _, lead := range byNeed[need] {
				if asTarget[lead.target] > round || asSource[lead.source] >= leadsPerPage || frames[lead.frame] {
					continue
				}
				if from == snapshot.AnyPage && to == snapshot.AnyPage {
					asSource[lead.source]++
					asTarget[lead.target]++
				}
				frames[lead.frame], chosen = true, append(chosen, lead)
			}
		}
	}
	return chosen
}

func (l *linkLeads) isWanted(lead *linkLead, from, to int) bool {
	switch {
	case to != snapshot.AnyPage && lead.target != to:
		return false
	case from != snapshot.AnyPage:
		return lead.source == from
	}
	return l.Original[lead.source] == lead.source && (to != snapshot.AnyPage || needOf(l.Pages[lead.target].Graph) != NeedNone)
}

// unmatched returns the pages that are fit targets, are cut off from the homepage, and that no lead is to.
func (l *linkLeads) unmatched(to int) []int {
	led := make([]bool, len(l.Pages))
	for i := range l.all {
		led[l.all[i].target] = true
	}
	return slices.DeleteFunc(l.cachedCrawl.PageIDs(), func(page int) bool {
		asked := page == to || to == snapshot.AnyPage && l.twins.address[page] == page
		return !asked || led[l.twins.address[page]] || l.unfit.asTarget[page] != "" || l.Pages[page].Graph.Depth != nil
	})
}

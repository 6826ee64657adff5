package inventory

import (
	"cmp"
	"context"
	"math"
	"slices"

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
	*snapshot
	twins   pageTwins
	tongues []pageTongue
	flow    *scoreFlow
	// all are in order of merit, and general is the choice among them when neither end is given.
	all, general []linkLead
}

func (inv *Inventory) linkLeads(ctx context.Context, s *snapshot) (*linkLeads, error) {
	return s.linkLeads.get(ctx, func() (*linkLeads, error) {
		links, err := s.allLinks(ctx)
		if err != nil {
			return nil, err
		}
		space, err := inv.space(ctx, s)
		if err != nil {
			return nil, err
		}
		l := &linkLeads{snapshot: s, twins: findTwins(s, links), tongues: findTongues(s), flow: newScoreFlow(s, links)}
		scan := newMentionScan(s, links, l.twins, l.tongues)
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
		l.general = l.spread(anyPage, anyPage)
		return l, nil
	})
}

// worth is a rough measure of what a link gains, for ranking. It grows slowly, so that a doubtful anchor does
// not come first for being on a strong page.
func (l *linkLeads) worth(lead *linkLead) float64 {
	source, target := l.pages[lead.source].Graph, l.pages[lead.target].Graph
	if source.Depth == nil {
		return 0.01
	}
	worth := math.Pow(min(l.flow.share(lead.source)/l.flow.ranks[lead.target], 1), 0.25)
	if target.Depth != nil && *source.Depth+1 < *target.Depth {
		worth *= 1.25
	}
	return worth
}

// choose returns the leads between two pages, either of which may be anyPage, in the order to show them.
func (l *linkLeads) choose(from, to int) []linkLead {
	if from == anyPage && to == anyPage {
		return l.general
	}
	return l.spread(from, to)
}

// spread takes the best leads that no page or sentence has too many of. Among targets of one need, each has its
// first before any has a second, and so has each source.
func (l *linkLeads) spread(from, to int) []linkLead {
	type placed struct {
		linkLead
		need, round int
	}
	var list []placed
	for _, lead := range l.all {
		if to != anyPage && l.twins.address[to] == lead.target && l.tongues[lead.source].suits(l.tongues[to]) {
			lead.target = to
		}
		if l.isWanted(&lead, from, to) {
			list = append(list, placed{linkLead: lead, need: slices.Index(needsInOrder, needOf(l.pages[lead.target].Graph))})
		}
	}
	slices.SortStableFunc(list, func(a, b placed) int { return a.need - b.need })
	asSource, asTarget, frames := map[int]int{}, map[int]int{}, map[uint64]bool{}
	kept := list[:0]
	for _, lead := range list {
		if lead.round = max(asSource[lead.source], asTarget[lead.target]); lead.round >= leadsPerPage || frames[lead.frame] {
			continue
		}
		if from == anyPage && to == anyPage {
			asSource[lead.source]++
			asTarget[lead.target]++
		}
		frames[lead.frame], kept = true, append(kept, lead)
	}
	slices.SortStableFunc(kept, func(a, b placed) int { return cmp.Or(a.need-b.need, a.round-b.round) })
	chosen := make([]linkLead, len(kept))
	for i := range kept {
		chosen[i] = kept[i].linkLead
	}
	return chosen
}

func (l *linkLeads) isWanted(lead *linkLead, from, to int) bool {
	switch {
	case to != anyPage && lead.target != to:
		return false
	case from != anyPage:
		return lead.source == from
	}
	return l.original[lead.source] == lead.source && (to != anyPage || needOf(l.pages[lead.target].Graph) != NeedNone)
}

// unmatched returns the indexable pages that are cut off from the homepage and that no lead is to.
func (l *linkLeads) unmatched(to int) []int {
	led := make([]bool, len(l.pages))
	for i := range l.all {
		led[l.all[i].target] = true
	}
	return slices.DeleteFunc(l.snapshot.all(), func(page int) bool {
		asked := page == to || to == anyPage && l.twins.address[page] == page
		return !asked || led[l.twins.address[page]] || !l.pages[page].Indexable || l.pages[page].Graph.Depth != nil
	})
}

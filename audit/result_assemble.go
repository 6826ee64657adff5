package audit

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// assemble turns what the rules reported into ranked causes.
func (s *site) assemble(passes []*Pass) []Cause {
	byID, partOf := map[string]*Cause{}, map[string]string{}
	for _, pass := range passes {
		for key, draft := range pass.causes {
			cause := &Cause{ID: causeID(pass.rule.ID, key), Rule: pass.rule.ID, Summary: draft.hits[0].note.Message, hits: draft.hits}
			if slices.ContainsFunc(cause.hits, func(h hit) bool { return h.note.Message != cause.Summary }) {
				cause.Summary = pass.rule.Title
			}
			if !pass.ordered {
				s.sortHits(cause.hits)
			}
			byID[cause.ID], partOf[cause.ID] = cause, draft.partOf
		}
	}
	var parts []string
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		whole := id
		for byID[partOf[whole]] != nil { // The built-in rules make no circle.
			whole = partOf[whole]
		}
		if whole != id {
			byID[whole].hits, parts = append(byID[whole].hits, byID[id].hits...), append(parts, id)
		}
	}
	for _, id := range parts {
		delete(byID, id)
	}
	causes := make([]Cause, 0, len(byID))
	for _, cause := range byID {
		cause.Weight = s.weigh(cause.hits)
		causes = append(causes, cause.with(cause.hits))
	}
	rank(causes)
	return causes
}

func (s *site) sortHits(hits []hit) {
	type scored struct {
		hit
		score float64
	}
	list := make([]scored, len(hits))
	for i, h := range hits {
		list[i] = scored{h, s.score(h.url)}
	}
	slices.SortFunc(list, func(a, b scored) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(strings.Compare(a.url, b.url), strings.Compare(a.note.Subject, b.note.Subject))
	})
	for i := range list {
		hits[i] = list[i].hit
	}
}

// weigh returns a cause's weight. A URL that is not a page has that of its best-linked linker.
func (s *site) weigh(hits []hit) float64 {
	sum, counted := 0.0, make(map[*Record]bool, len(hits))
	for _, h := range hits {
		record := s.record(h.url)
		if record == nil {
			return 1
		}
		if record.Outcome != storage.OutcomeOK && record.linker != nil {
			record = record.linker
		}
		if !counted[record] {
			sum, counted[record] = sum+record.Graph.LinkScore, true
		}
	}
	// Rounding keeps the order of addition from deciding between equals.
	return math.Round(sum/max(s.totalScore, 1)*1e6) / 1e6
}

// verdict sums up a pass.
func (p *Pass) verdict() RuleResult {
	result := RuleResult{ID: p.rule.ID, Title: p.rule.Title, Why: p.rule.Why, Fix: p.rule.Fix}
	for _, cause := range p.causes {
		result.Findings += len(cause.hits)
	}
	// Finding nothing shows nothing if no page was read, or if pages are judged against a part of the site.
	if reason := p.incomplete(); !p.off && result.Findings == 0 && p.unknown == nil && reason != "" && (!p.rule.Local || p.crawl.Counts.OK == 0 && !p.listed()) {
		p.Unknown(reason)
	}
	// So it is where a preview's canonicals all name the live site.
	if p.judgesContent && result.Findings == 0 && p.unknown == nil && !p.listed() && !slices.ContainsFunc(p.records, (*Record).judged) {
		p.Unknown("no page is indexable and has content to judge")
	}
	for _, unknown := range p.unknown {
		slices.Sort(unknown.URLs)
		result.Unknown = append(result.Unknown, Unknown{Reason: unknown.Reason, URLs: slices.Compact(unknown.URLs)})
	}
	switch {
	case p.off:
		result.Status = RuleOff
	case result.Findings > 0:
		result.Status = RuleFailed
	case result.Unknown != nil:
		result.Status = RuleUnknown
	default:
		result.Status = RulePassed
	}
	return result
}

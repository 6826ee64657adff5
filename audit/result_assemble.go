package audit

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
)

// newResult turns what the rules reported into ranked causes and a status for each rule.
func (a *Auditor) newResult(s *engine.Site) *Result {
	result := &Result{Site: s.Crawl.Site, Crawl: s.Crawl.ID, AuditedAt: journal.Now(), Options: a.options, Standing: s.Assessment.Standing}
	causes := map[string]*Cause{}
	partOf := map[string]string{}
	for _, rule := range a.rules {
		output, ran := s.Outputs[rule.ID]
		summary := RuleResult{ID: rule.ID, Title: rule.Title, Why: rule.Why, Fix: rule.Fix, Status: RulePassed}
		if !ran {
			summary.Status = RuleOff
		}
		for _, unknown := range output.Unknown {
			summary.Status = RuleUnknown
			summary.Unknown = append(summary.Unknown, Unknown(unknown))
		}
		for _, reported := range output.Causes {
			summary.Status = RuleFailed
			summary.Findings += len(reported.Hits)
			cause := &Cause{ID: reported.ID, Rule: rule.ID, Summary: reported.Hits[0].Note.Message, hits: reported.Hits}
			if a.audited != nil { // The next audit starts from the same hits.
				cause.hits = slices.Clone(cause.hits)
			}
			if slices.ContainsFunc(cause.hits, func(h hit) bool { return h.Note.Message != cause.Summary }) {
				cause.Summary = rule.Title
			}
			causes[cause.ID] = cause
			partOf[cause.ID] = reported.PartOf
		}
		result.Rules = append(result.Rules, summary)
	}
	mergeParts(causes, partOf)
	var totalScore float64
	for _, record := range s.Records {
		totalScore += record.Graph.LinkScore
	}
	result.Causes = make([]Cause, 0, len(causes))
	for _, cause := range causes {
		cause.Weight = weigh(s, cause.hits, totalScore)
		result.Causes = append(result.Causes, cause.with(cause.hits))
	}
	rank(result.Causes)
	return result
}

// mergeParts moves each cause that is part of another into the outermost one. A circle ends at the last one met.
func mergeParts(causes map[string]*Cause, partOf map[string]string) {
	merged := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(causes)) {
		whole := id
		for seen := []string{id}; causes[partOf[whole]] != nil && !slices.Contains(seen, partOf[whole]); seen = append(seen, whole) {
			whole = partOf[whole]
		}
		delete(partOf, whole)
		if whole != id {
			causes[whole].hits = append(causes[whole].hits, causes[id].hits...)
			merged[id] = true
		}
	}
	maps.DeleteFunc(causes, func(id string, _ *Cause) bool { return merged[id] })
}

// weigh returns a cause's weight. A URL that is not a page has that of its best-linked linker.
func weigh(s *engine.Site, hits []hit, totalScore float64) float64 {
	var sum float64
	counted := make(map[*Record]bool, len(hits))
	for _, h := range hits {
		record := s.Record(h.URL)
		if record == nil {
			return 1
		}
		if !record.OK() {
			record = cmp.Or(record.BestLinker(), record)
		}
		if !counted[record] {
			counted[record] = true
			sum += record.Graph.LinkScore
		}
	}
	// Rounding keeps the order of addition from deciding between equals.
	return math.Round(sum/max(totalScore, 1)*1e6) / 1e6
}

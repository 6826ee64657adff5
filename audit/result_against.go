package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Against returns the audit of a crawl as it is against another baseline: an earlier crawl of the site that has ended. For any
// other the error matches [sitewalk.ErrInvalid]. It stores nothing. Call it before [Result.Filter].
//
// The built-in rules run again with the audit's options. The findings of [Result.CustomRules] stay, neither new nor resolved;
// [Auditor.AuditAgainst] compares those too.
func (r *Result) Against(ctx context.Context, store storage.Storage, crawl, baseline *archive.Crawl) (*Result, error) {
	switch {
	case baseline == nil || !baseline.State.Ended():
		return nil, fmt.Errorf("%w baseline: it must be a crawl that has ended", sitewalk.ErrInvalid)
	case baseline.Site == r.Site && baseline.ID == r.Baseline:
		return r, nil
	}
	auditor, err := r.builtInAuditor(store)
	if err != nil {
		return nil, err
	}
	own := &Result{Causes: merged(r.Causes, r.Waived)}
	result, err := auditor.against(ctx, crawl, baseline, own)
	if err != nil {
		return nil, err
	}
	for _, id := range r.CustomRules() {
		result.Rules = append(result.Rules, r.Rule(id))
	}
	result.carry(own.Causes, r.CustomRules())
	return result, waive(ctx, store, result)
}

// carry adds the findings that some rules have among the causes of another audit of the crawl, as neither new nor waived.
func (r *Result) carry(causes []Cause, rules []string) {
	carried := keepHits(causes, func(h hit) bool { return slices.Contains(rules, h.Note.Rule) })
	for i := range carried {
		carried[i].waived = false
		for k := range carried[i].hits {
			carried[i].hits[k].New, carried[i].hits[k].MaybeNew = false, false
		}
	}
	if carried == nil {
		return
	}
	r.Causes = merged(r.Causes, carried)
	for i, cause := range r.Causes {
		r.Causes[i] = cause.with(cause.hits)
	}
	rank(r.Causes)
}

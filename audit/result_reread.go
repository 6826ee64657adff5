package audit

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aligned"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// edition counts the releases in which built-in rules came to judge the same pages differently. Raise it in such a release.
const edition = 2

// reread brings a baseline's stored audit up to a later reading of its pages and to this edition of the rules, so that what
// only one release finds is neither new nor resolved. The site is the baseline, aligned with that reading.
func (a *Auditor) reread(stored *Result, site *engine.Site) error {
	again, err := a.run(site, stored)
	if err != nil {
		return err
	}
	renewed := map[string]bool{}
	for _, rule := range a.rules {
		i := slices.IndexFunc(stored.Rules, func(ran RuleResult) bool { return ran.ID == rule.ID && ran.Status != RuleOff })
		if i < 0 && stored.stale && rule.NeedsCheck != "" && stored.Rule(rule.ID).ID == "" { // An earlier release audited it.
			i = len(stored.Rules)
			stored.Rules = append(stored.Rules, again.Rule(rule.ID))
		}
		// A rule about change would need the baseline's own baseline.
		if i >= 0 && !rule.Change && !rule.Event && !a.options.disables(rule) {
			renewed[rule.ID] = true
			stored.Rules[i] = again.Rule(rule.ID)
		}
	}
	found := identitiesIn(again.Causes)
	misread := keepHits(stored.Causes, func(h hit) bool { return renewed[h.Note.Rule] && !found.has(h) && !stored.isSuperseded(h) })
	stored.misread = merged(stored.misread, misread)
	stored.Causes = merged(
		keepHits(again.Causes, func(h hit) bool { return renewed[h.Note.Rule] }),
		keepHits(stored.Causes, func(h hit) bool { return !renewed[h.Note.Rule] }),
	)
	return nil
}

// isSuperseded reports whether a stored finding rests on a check that has run again, so that its loss is no matter of reading.
func (r *Result) isSuperseded(h hit) bool { return r.stale && h.Note.Check != "" }

// keepMisread has a result remember what only an earlier release found in its crawl, before it replaces that one's audit.
func (a *Auditor) keepMisread(ctx context.Context, crawl *archive.Crawl, result *Result) error {
	// The usual audit has nothing to hand on, and its findings need not be read.
	head, err := storeio.Value[storedResult](ctx, a.store, crawl.Site, resultKey(crawl.ID))
	if isDamage(err) {
		return nil
	}
	if head == nil || head.Edition >= edition && head.Misread == nil && head.Packed != nil && head.Packed.NamesTemplates {
		return err
	}
	replaced, err := loadUnlessDamaged(ctx, a.store, crawl)
	if replaced == nil {
		return err
	}
	earlier := replaced.misread
	if replaced.outdated || !namesTemplates(replaced) && namesTemplates(result) {
		earlier = merged(earlier, keepHits(replaced.Causes, func(h hit) bool { return !replaced.isSuperseded(h) }))
	}
	ran := map[string]bool{}
	for _, rule := range a.rules {
		ran[rule.ID] = !rule.Change && !rule.Event && !a.options.disables(rule)
	}
	known := identitiesIn(slices.Concat(result.Causes, result.misread))
	result.misread = merged(result.misread, keepHits(earlier, func(h hit) bool { return ran[h.Note.Rule] && !known.has(h) }))
	return nil
}

// namesTemplates is false for the audit of a crawl that had no templates yet.
func namesTemplates(result *Result) bool {
	return slices.ContainsFunc(result.Causes, func(cause Cause) bool {
		return slices.ContainsFunc(cause.hits, func(h hit) bool { return h.Note.Template != "" })
	})
}

// exceptMisread keeps a verdict from newly calling fixed a finding that only an earlier reading made.
func (j *judge) exceptMisread(verdict verdictFunc, fixed identitySet) verdictFunc {
	misread := identitiesIn(j.result.misread)
	return func(h hit) (FixState, string) {
		state, reason := verdict(h)
		if state == FixFixed && misread.has(h) && !fixed.has(h) {
			return FixNotJudged, "it came of how an earlier release read " + j.Short(h.URL)
		}
		return state, reason
	}
}

// misread returns the findings that only an earlier reading made: those that the last audit knew to be such, and those of
// its own that its crawl lacks once it is aligned with the recheck's.
func (r *recheck) misread(ctx context.Context, scratch storage.Storage, list *archive.Crawl) ([]Cause, error) {
	if r.last == nil {
		return nil, nil
	}
	earlier, err := aligned.ToList(ctx, r.store, scratch, r.crawl, list)
	if err == nil {
		earlier, err = earlier.WithStructure(ctx)
	}
	if err != nil || earlier.Crawl == r.crawl && !r.last.outdated {
		return r.last.misread, err
	}
	site, err := engine.Open(ctx, r.store, earlier.Crawl, nil, r.options.Thresholds)
	if err != nil {
		return nil, err
	}
	err = r.reread(r.last, site)
	return r.last.misread, err
}

// keepHits returns some causes with only the hits that pass a test, less those that are left with none.
func keepHits(causes []Cause, keep func(hit) bool) (kept []Cause) {
	for _, cause := range causes {
		if hits := slices.DeleteFunc(slices.Clone(cause.hits), func(h hit) bool { return !keep(h) }); len(hits) > 0 {
			kept = append(kept, cause.with(hits))
		}
	}
	return kept
}

package audit

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// checkPlan is what a recheck has to ask of the checks.
type checkPlan struct {
	checks []storage.Check
	// keys are those of the findings' targets, whose versions and nonces may have changed since.
	keys map[string]bool
	// pages are those with a finding that rests on all the references of a check.
	pages map[pageCheck]bool
}

type pageCheck struct {
	url   string
	check storage.Check
}

func newCheckPlan() checkPlan { return checkPlan{keys: map[string]bool{}, pages: map[pageCheck]bool{}} }

func (p *checkPlan) add(h hit) {
	p.need(h.Note.Check)
	if isAboutReference(h) {
		p.keys[textcheck.ReferenceKey(h.Note.Target)] = true
	} else {
		p.pages[pageCheck{h.URL, h.Note.Check}] = true
	}
}

func (p *checkPlan) need(check storage.Check) {
	if !slices.Contains(p.checks, check) {
		p.checks = append(p.checks, check)
	}
}

// isPlanned reports whether all that a finding depends on was to be requested.
func (r *recheck) isPlanned(h hit) bool {
	switch {
	case !r.planned[h.URL]:
		return false
	case isAboutReference(h):
		return r.checks.keys[textcheck.ReferenceKey(h.Note.Target)]
	}
	return h.Note.Target == "" || r.planned[h.Note.Target]
}

// checkReferences runs the checks on the planned references that the list's pages still have, and returns the list with them.
func (r *recheck) checkReferences(
	ctx context.Context, scratch hostqueue.Scratch, list *archive.Crawl, options sitewalk.Options, wiring sitewalk.Wiring,
) (*archive.Crawl, error) {
	if r.checks.checks == nil || options.Keep == sitewalk.KeepMinimal {
		return list, nil
	}
	s, err := engine.Open(ctx, scratch.Storage, list, nil, r.options.Thresholds)
	if err != nil {
		return nil, err
	}
	scratch.Only = map[string]bool{}
	for _, record := range s.Records {
		for _, ref := range s.ReferencesAt(record) {
			if r.checks.keys[textcheck.ReferenceKey(ref.URL)] || r.checks.pages[pageCheck{record.URL, ref.Role.Check()}] {
				scratch.Only[ref.URL] = true
				r.checks.need(ref.Role.Check()) // A few pages may not show that a linked file is on the site's CDN.
			}
		}
	}
	if s.Err != nil {
		return nil, s.Err
	}
	options.Check = r.checks.checks
	options.Refetch = true
	crawler, err := sitewalk.New(scratch, options)
	if err != nil {
		return nil, err
	}
	return crawler.With(wiring).Check(ctx, list.Site, list.ID)
}

// ruleTarget is a reference as one rule sees it.
type ruleTarget struct{ rule, target string }

// mendedReferences returns the targets of some findings that were put right where they are served, which ends the fault on the
// pages that were not read too.
func (r *recheck) mendedReferences(hits []hit, verdict verdictFunc) map[ruleTarget]bool {
	mended := map[ruleTarget]bool{}
	for _, h := range hits {
		result := r.judge.CheckResults()[h.Note.Target]
		if !isAboutReference(h) || !r.isPlanned(h) || result == nil || result.Verdict != storage.VerdictAlive {
			continue
		}
		if state, _ := verdict(h); state == FixFixed {
			mended[ruleTarget{h.Note.Rule, h.Note.Target}] = true
		}
	}
	for _, h := range hitsOf(r.judge.result.Causes) {
		delete(mended, ruleTarget{h.Note.Rule, h.Note.Target})
		if slices.Contains(r.judge.noContentRules, h.Note.Rule) {
			for rule := range r.judge.rules {
				delete(mended, ruleTarget{rule, h.Note.Target})
			}
		}
	}
	return mended
}

package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/journal"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Auditor audits the crawls in a store. It is safe for concurrent use.
type Auditor struct {
	store   storage.Storage
	options Options
	rules   []Rule
}

// New returns an auditor that runs the built-in rules and any of your own. A wrong option or
// rule gives an error that matches [sitewalk.ErrInvalid].
func New(store storage.Storage, options Options, own ...Rule) (*Auditor, error) {
	if store == nil {
		return nil, fmt.Errorf("%w store: it is nil", sitewalk.ErrInvalid)
	}
	rules := slices.Concat(Rules(), own)
	if err := checkRules(rules); err != nil {
		return nil, err
	}
	options, err := options.resolve(rules)
	if err != nil {
		return nil, err
	}
	return &Auditor{store: store, options: options, rules: rules}, nil
}

// Audit audits a crawl that has ended, and stores the result in place of any earlier one. It
// fetches nothing. The baseline is the last crawl before that was asked for the same thing, read
// some pages and was not cancelled or given up on; one that has no audit yet is given one.
func (a *Auditor) Audit(ctx context.Context, crawl *archive.Crawl) (*Result, error) {
	baseline, err := previous(ctx, a.store, crawl)
	if err != nil {
		return nil, err
	}
	return a.AuditAgainst(ctx, crawl, baseline)
}

// AuditAgainst is [Auditor.Audit] with a baseline of your choice, such as the crawl of the last
// release, or with none if that is nil.
func (a *Auditor) AuditAgainst(ctx context.Context, crawl, baseline *archive.Crawl) (*Result, error) {
	var before *Result
	if baseline != nil {
		if baseline.Site != crawl.Site || baseline.ID >= crawl.ID {
			return nil, fmt.Errorf("%w baseline: crawl %d of %s is not an earlier crawl of the same site than crawl %d", sitewalk.ErrInvalid, baseline.ID, baseline.Site, crawl.ID)
		}
		var err error
		if before, err = a.loadOrAudit(ctx, baseline); err != nil {
			return nil, err
		}
	}
	result, s, err := a.run(ctx, a.store, crawl, baseline)
	if err != nil {
		return nil, err
	}
	if before != nil {
		a.newJudge(s, result).compare(before)
	}
	if err := save(ctx, a.store, result); err != nil {
		return nil, err
	}
	return result, waive(ctx, a.store, result)
}

// loadOrAudit returns a baseline's findings, waived or not.
func (a *Auditor) loadOrAudit(ctx context.Context, crawl *archive.Crawl) (*Result, error) {
	result, err := load(ctx, a.store, crawl)
	if result != nil || err != nil {
		return result, err
	}
	// It is compared with nothing, or one audit could lead to that of every crawl ever made.
	if result, _, err = a.run(ctx, a.store, crawl, nil); err != nil {
		return nil, err
	}
	return result, save(ctx, a.store, result)
}

// previous returns a crawl's default baseline, or nil.
func previous(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*archive.Crawl, error) {
	for other, err := range archive.New(store).Crawls(ctx, crawl.Site) {
		if err != nil || other.ID < crawl.ID && other.Fingerprint == crawl.Fingerprint && journal.RanItsCourse(&other.Crawl) {
			return other, err
		}
	}
	return nil, nil
}

// run runs the rules over a crawl in some store.
func (a *Auditor) run(ctx context.Context, store storage.Storage, crawl, baseline *archive.Crawl) (*Result, *site, error) {
	s, err := openSite(ctx, store, crawl, a.options.Thresholds)
	if err != nil {
		return nil, nil, err
	}
	s.previous = baseline
	passes := make([]*Pass, len(a.rules))
	var visits []func(*Page)
	for i := range a.rules {
		pass := &Pass{site: s, rule: &a.rules[i], causes: map[string]*draft{}, notes: map[note]*note{}, reported: map[uint64]*note{}}
		switch passes[i] = pass; {
		case a.options.disables(pass.rule.ID):
			pass.off = true
		case s.minimal() && !pass.rule.Minimal:
			pass.Unknown("the crawl did not keep what the rule needs")
		default:
			pass.rule.Check(pass)
			visits = append(visits, pass.eachPage...)
		}
	}
	err = s.readPages(func(page *Page) {
		for _, visit := range visits {
			visit(page)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	for _, pass := range passes {
		for len(pass.finally) > 0 { // One may register another.
			finish := pass.finally[0]
			pass.finally = pass.finally[1:]
			finish()
		}
		pass.eachPage, pass.notes, pass.reported = nil, nil, nil
	}
	if s.err != nil {
		return nil, nil, s.err
	}
	result := &Result{Site: crawl.Site, Crawl: crawl.ID, AuditedAt: journal.Now(), Options: a.options, Causes: s.assemble(passes)}
	for _, pass := range passes {
		result.Rules = append(result.Rules, pass.verdict())
	}
	return result, s, nil
}

package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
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
// fetches nothing. The baseline is [archive.Archive.Previous], if there is one. In a store that
// can only be read, the result is returned and not kept.
func (a *Auditor) Audit(ctx context.Context, crawl *archive.Crawl) (*Result, error) {
	crawl, err := assessed.Crawl(ctx, a.store, crawl)
	if err != nil {
		return nil, err
	}
	baseline, err := archive.New(a.store).Previous(ctx, crawl)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return nil, err
	}
	return a.AuditAgainst(ctx, crawl, baseline)
}

// AuditAgainst is [Auditor.Audit] with a baseline of your choice, such as the crawl of the last
// release, or with none if that is nil.
func (a *Auditor) AuditAgainst(ctx context.Context, crawl, baseline *archive.Crawl) (*Result, error) {
	if baseline != nil && (baseline.Site != crawl.Site || baseline.ID >= crawl.ID) {
		return nil, fmt.Errorf("%w baseline: crawl %d of %s does not come before crawl %d of %s", sitewalk.ErrInvalid, baseline.ID, baseline.Site, crawl.ID, crawl.Site)
	}
	s, err := openSite(ctx, a.store, crawl, a.options.Thresholds)
	if err != nil {
		return nil, err
	}
	s.previous = baseline
	if baseline != nil {
		if _, s.before, err = model.Compared(ctx, crawl, baseline); err != nil {
			return nil, err
		}
	}
	result, err := a.run(s)
	if err == nil && baseline != nil {
		err = a.compare(s, result)
	}
	if err != nil {
		return nil, err
	}
	err = save(ctx, a.store, result)
	if err != nil && !errors.Is(err, storage.ErrReadOnly) {
		return nil, err
	}
	return result, waive(ctx, a.store, result)
}

// compare sets a result against its baseline's stored audit, or else against one made for the purpose.
func (a *Auditor) compare(s *site, result *Result) error {
	before, err := load(s.ctx, a.store, s.previous)
	if err != nil {
		return err
	}
	limits := a.options.Thresholds
	if before != nil {
		limits = before.Options.Thresholds
	}
	earlier, err := openSite(s.ctx, a.store, s.previous, limits)
	if err == nil && before == nil {
		before, err = a.run(earlier)
	}
	if err != nil {
		return err
	}
	compare(a.newJudge(s, result), a.newJudge(earlier, before))
	return nil
}

// run runs the rules.
func (a *Auditor) run(s *site) (*Result, error) {
	passes := make([]*Pass, len(a.rules))
	var visits []func(*Page)
	for i := range a.rules {
		pass := &Pass{site: s, rule: &a.rules[i], causes: map[string]*draft{}, notes: map[note]*note{}, reported: map[uint64]*note{}, doubted: map[string]bool{}}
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
	s.reading = true
	err := s.readPages(func(page *Page) {
		for _, visit := range visits {
			visit(page)
		}
	})
	if err != nil {
		return nil, err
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
		return nil, s.err
	}
	result := &Result{Site: s.crawl.Site, Crawl: s.crawl.ID, AuditedAt: journal.Now(), Options: a.options, Causes: s.assemble(passes)}
	result.Standing = s.report.Standing
	for _, pass := range passes {
		result.Rules = append(result.Rules, pass.verdict())
	}
	return result, nil
}

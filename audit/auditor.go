package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aligned"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Auditor audits the crawls in a store. It is safe for concurrent use.
type Auditor struct {
	store   storage.Storage
	options Options
	rules   []Rule
	// onlyBuiltIn is true if none of the rules is the caller's own.
	onlyBuiltIn bool
	// audited maps an auditKey to the *engine.Site of its last audit, if the auditor is incremental.
	audited *sync.Map
	// storesNothing is true if its results must not replace the stored ones.
	storesNothing bool
}

type auditKey struct {
	crawl    *model.Site
	baseline int64
	// checks is the crawl's, as text.
	checks string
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
	return &Auditor{store: store, options: options, rules: rules, onlyBuiltIn: len(own) == 0}, nil
}

// Incremental returns a copy of the auditor that remembers what the rules found. When it audits the same
// *archive.Crawl again, against the same baseline, only the rules that set NeedsVitals run again, and the result is that of a
// whole audit. Use it to audit at once, measure Core Web Vitals and then bring the result up to date. It keeps every crawl
// that it has audited in memory, so make one for each crawl.
func (a *Auditor) Incremental() *Auditor {
	return &Auditor{store: a.store, options: a.options, rules: a.rules, onlyBuiltIn: a.onlyBuiltIn, audited: new(sync.Map)}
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
	result, err := a.against(ctx, crawl, baseline, nil)
	if err == nil {
		err = a.keepMisread(ctx, crawl, result)
	}
	if err != nil {
		return nil, err
	}
	if !a.storesNothing {
		err = save(ctx, a.store, crawl.ID, result)
	}
	if err != nil && !errors.Is(err, storage.ErrReadOnly) {
		return nil, err
	}
	return result, waive(ctx, a.store, result)
}

// against runs the rules, and compares what they find with a baseline, if any. Causes are joined as they are in another
// audit, which by default is the baseline's.
func (a *Auditor) against(ctx context.Context, crawl, baseline *archive.Crawl, like *Result) (*Result, error) {
	if baseline != nil && (baseline.Site != crawl.Site || baseline.ID >= crawl.ID) {
		return nil, fmt.Errorf("%w baseline: crawl %d of %s does not come before crawl %d of %s",
			sitewalk.ErrInvalid, baseline.ID, baseline.Site, crawl.ID, crawl.Site)
	}
	against := aligned.Crawl{}
	var before *Result
	if baseline != nil {
		var err error
		if against, err = aligned.To(ctx, a.store, baseline, crawl); err != nil {
			return nil, err
		}
		if against, err = against.WithStructure(ctx); err != nil {
			return nil, err
		}
		if before, err = loadUnlessDamaged(ctx, a.store, baseline); err != nil {
			return nil, err
		}
	}
	s, err := engine.Open(ctx, a.store, crawl, against.Crawl, a.options.Thresholds)
	if err != nil {
		return nil, err
	}
	result, err := a.run(s, cmp.Or(like, before))
	if err == nil && baseline != nil {
		err = a.compare(ctx, s, result, before, baseline)
	}
	return result, err
}

// compare sets a result against its baseline's stored audit, or else against one made for the purpose. The site has the
// baseline as aligned with it, and stored is the same crawl as it was made.
func (a *Auditor) compare(ctx context.Context, s *engine.Site, result, before *Result, stored *archive.Crawl) error {
	thresholds := a.options.Thresholds
	if before != nil {
		thresholds = before.Options.Thresholds
	}
	earlier, err := engine.Open(ctx, a.store, s.Baseline, nil, thresholds)
	if err == nil && before == nil {
		before, err = a.run(earlier, nil)
	} else if err == nil && (s.Baseline != stored || before.outdated || before.stale) {
		err = a.reread(before, earlier)
	}
	if err != nil {
		return err
	}
	then := a.newJudge(ctx, earlier, before)
	then.conditions.SkippedUtility = skippedUtility(&stored.Crawl) // Its families may have been found only now.
	compare(a.newJudge(ctx, s, result), then)
	return cmp.Or(s.Err, earlier.Err)
}

// run runs the rules that are not switched off. Causes are joined as in an earlier audit where they can be; that may be nil.
func (a *Auditor) run(s *engine.Site, before *Result) (*Result, error) {
	key := auditKey{crawl: s.Model, checks: fmt.Sprint(s.Crawl.Checks)}
	if s.Baseline != nil {
		key.baseline = s.Baseline.ID
	}
	if a.audited != nil {
		if last, ok := a.audited.Load(key); ok {
			s.Resume(last.(*engine.Site))
		}
	}
	s.OnlyBuiltIn = a.onlyBuiltIn
	if err := s.Run(slices.DeleteFunc(slices.Clone(a.rules), a.options.disables)); err != nil {
		return nil, err
	}
	if a.audited != nil {
		a.audited.Store(key, s)
	}
	result := a.newResult(s)
	if !s.Recheck { // Its few pages would make a site's footer look like their own content.
		result.regroup(s, before)
	}
	return result, nil
}

// LoadOrRun is [Load], but audits a crawl that has no audit yet, with the built-in rules and default options. One that
// was checked after its audit is audited again, with the built-in rules and the options that it had.
func LoadOrRun(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Result, error) {
	result, err := Load(ctx, store, crawl)
	if !errors.Is(err, storage.ErrNotFound) {
		return result, err
	}
	last, err := load(ctx, store, crawl)
	if err != nil {
		return nil, err
	}
	if last != nil {
		return catchUp(ctx, store, crawl, last)
	}
	auditor, err := New(store, Options{})
	if err != nil {
		return nil, err
	}
	return auditor.Audit(ctx, crawl)
}

// Renew audits a crawl again with the options of its last audit, and marks the site's fixes by the result. Call it
// after sitewalk.Accept. It leaves alone an audit that has [Result.CustomRules], which only their program can run.
func Renew(ctx context.Context, store storage.Storage, crawl *archive.Crawl) error {
	last, err := load(ctx, store, crawl)
	if err == nil && last == nil {
		last, err = LoadOrRun(ctx, store, crawl)
	}
	if err != nil || last.CustomRules() != nil {
		return err
	}
	auditor, err := New(store, last.Options)
	if err != nil {
		return err
	}
	if _, err := auditor.Audit(ctx, crawl); err != nil {
		return err
	}
	_, err = auditor.CheckFixes(ctx, crawl)
	return err
}

// CustomRules returns the IDs of the audit's rules that are not built in.
func (r *Result) CustomRules() (ids []string) {
	builtIn := Rules()
	for _, ran := range r.Rules {
		if !slices.ContainsFunc(builtIn, func(rule Rule) bool { return rule.ID == ran.ID }) {
			ids = append(ids, ran.ID)
		}
	}
	return ids
}

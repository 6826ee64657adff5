package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Unchecked returns the checks that the crawl did not run, and for lack of which some rules are [RuleUnchecked].
func (r *Result) Unchecked() (checks []storage.Check) {
	for _, rule := range r.Rules {
		if rule.Status == RuleUnchecked && !slices.Contains(checks, rule.Check) {
			checks = append(checks, rule.Check)
		}
	}
	return checks
}

// predates reports whether a crawl has check results that its audit did not see.
func (r *Result) predates(crawl *archive.Crawl) bool {
	audited := storage.Crawl{Checks: r.Checks}
	return slices.ContainsFunc(crawl.Checks, func(now storage.CheckSummary) bool {
		then := audited.Checked(now.Check)
		if then == nil || !now.StartedAt.Equal(then.StartedAt) {
			return then == nil || now.StartedAt.After(then.StartedAt)
		}
		return now.FinishedAt.After(then.FinishedAt) || now.Unasked < then.Unasked
	})
}

// catchUp audits a crawl that was checked after its last audit, with the options and the baseline of that one. If that had
// rules which only their program can run, it stays in the store for that program to replace.
func catchUp(ctx context.Context, store storage.Storage, crawl *archive.Crawl, last *Result) (*Result, error) {
	auditor, err := last.builtInAuditor(store)
	if err != nil {
		return nil, err
	}
	auditor.storesNothing = last.CustomRules() != nil
	if last.Baseline == 0 {
		return auditor.AuditAgainst(ctx, crawl, nil)
	}
	baseline, err := archive.New(store).Crawl(ctx, crawl.Site, last.Baseline)
	if errors.Is(err, storage.ErrNotFound) {
		return auditor.Audit(ctx, crawl)
	}
	if err != nil {
		return nil, err
	}
	return auditor.AuditAgainst(ctx, crawl, baseline)
}

// builtInAuditor returns one with the audit's options, less what they say of rules that are not built in.
func (r *Result) builtInAuditor(store storage.Storage) (*Auditor, error) {
	options := r.Options
	builtIn := Rules()
	options.Disable = those(options.Disable, func(pattern string) bool {
		return slices.ContainsFunc(builtIn, func(rule Rule) bool { return matches(pattern, rule.ID) })
	})
	return New(store, options)
}

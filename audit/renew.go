package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// LoadOrRun is [Load], but audits a crawl that has no audit yet, with the built-in rules and default options.
func LoadOrRun(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Result, error) {
	result, err := Load(ctx, store, crawl)
	if !errors.Is(err, storage.ErrNotFound) {
		return result, err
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
	last, err := LoadOrRun(ctx, store, crawl)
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

// Package audited gives those who only read a crawl its audit.
package audited

import (
	"context"
	"errors"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Result returns a crawl's audit. One that has none, having been cancelled or made by a program, gets it now.
func Result(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*audit.Result, error) {
	result, err := audit.Load(ctx, store, crawl)
	if !errors.Is(err, storage.ErrNotFound) {
		return result, err
	}
	auditor, err := audit.New(store, audit.Options{})
	if err != nil {
		return nil, err
	}
	return auditor.Audit(ctx, crawl)
}

// Renew audits a crawl again with the options of its last audit, and marks the site's fixes by that. An audit that had
// a program's own rules is left for that program to renew.
func Renew(ctx context.Context, store storage.Storage, crawl *archive.Crawl) error {
	last, err := Result(ctx, store, crawl)
	if err != nil {
		return err
	}
	if OwnRules(last) != nil {
		return nil
	}
	auditor, err := audit.New(store, last.Options)
	if err != nil {
		return err
	}
	if _, err := auditor.Audit(ctx, crawl); err != nil {
		return err
	}
	_, err = auditor.CheckFixes(ctx, crawl)
	return err
}

// OwnRules returns the IDs of an audit's rules that are not built in.
func OwnRules(result *audit.Result) (ids []string) {
	builtIn := audit.Rules()
	for _, ran := range result.Rules {
		if !slices.ContainsFunc(builtIn, func(rule audit.Rule) bool { return rule.ID == ran.ID }) {
			ids = append(ids, ran.ID)
		}
	}
	return ids
}

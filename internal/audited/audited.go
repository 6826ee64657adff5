// Package audited gives those who only read a crawl its audit.
package audited

import (
	"context"
	"errors"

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

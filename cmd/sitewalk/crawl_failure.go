package main

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// withAdvice words the failure of a crawl that read nothing as its cause and the next step. It returns any other as it is.
func withAdvice(ctx context.Context, store storage.Storage, crawl *archive.Crawl, failure error) error {
	found, _ := diagnosis.Of(ctx, store, &crawl.Crawl) // The failure says enough without it.
	if found == nil {
		return failure
	}
	return fmt.Errorf("%w %s: %s", sitewalk.ErrStartFailed, crawl.StartURL, view.Failure(found))
}

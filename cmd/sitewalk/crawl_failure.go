package main

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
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

// notDone returns the error for a finished crawl that a script must not take for a success, or nil.
func notDone(crawl *archive.Crawl) error {
	switch {
	case assess.IsSignedOut(&crawl.Crawl):
		return fmt.Errorf("crawl %d of %s was signed out; sign in again, and crawl again", crawl.ID, crawl.Site)
	case crawl.Counts.OK == 0:
		return fmt.Errorf("no page of %s was read", crawl.Site)
	}
	return nil
}

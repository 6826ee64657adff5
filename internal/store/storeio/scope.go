package storeio

import (
	"cmp"
	"math"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Scope returns the scope that a crawl had.
func Scope(crawl *storage.Crawl) urls.Scope {
	bounds, _ := Options[urls.Bounds](crawl) // A record without them has the defaults.
	return urls.NewScope(crawl.StartURL, bounds)
}

// IsLeftOut reports whether a record is of a URL that the caller chose not to have requested.
func IsLeftOut(page *storage.Page) bool {
	return page.Outcome == storage.OutcomeSkipped && page.Reason == storage.ReasonExcluded
}

// CompareQueued orders URLs as a crawl visits them: those whose turn has come, then by priority, then as they were queued.
func CompareQueued(a, b storage.QueuedURL) int {
	return cmp.Or(
		cmp.Compare(cmp.Or(a.Turn, math.MaxInt64), cmp.Or(b.Turn, math.MaxInt64)),
		cmp.Compare(b.Priority, a.Priority),
		cmp.Compare(a.Order, b.Order),
	)
}

package journal

import (
	"context"
	"reflect"
	"sync"

	"github.com/sitewalk-go/sitewalk/storage"
)

// A crawl waits for its callbacks, so a callback that waited for the crawl's lease would wait for ever.

// held has the process's open journals as keys. It is global because a callback may pass on nothing of its crawl's, not
// even a context.
var held sync.Map

// heldHere returns the process's open journals of a site key, in any store.
func heldHere(site string) (journals []*Journal) {
	for key := range held.Range {
		if j := key.(*Journal); j.site == site {
			journals = append(journals, j)
		}
	}
	return journals
}

// IsHeldHere reports whether this process has the lease of a site, in any store.
func IsHeldHere(site string) bool { return len(heldHere(site)) > 0 }

// holderKey is the key, in a journal's contexts, of the journal.
type holderKey struct{ site string }

// IsUnder reports whether a context comes from a journal that still has a site's lease.
func IsUnder(ctx context.Context, site string) bool {
	_, isOpen := held.Load(ctx.Value(holderKey{site}))
	return isOpen
}

// NoticeCancel has the process's journal of a site look for a request to cancel now, and not at its next tick.
func NoticeCancel(store storage.Storage, site string) error {
	for _, j := range heldHere(site) {
		if reflect.ValueOf(store).Comparable() && j.store == store {
			return j.pollCancel()
		}
	}
	return nil
}

type noWaitKey struct{}

// WithoutWaiting returns a context with which [Join] and [Amend] return [storage.ErrLeased] where they would wait.
func WithoutWaiting(ctx context.Context, site string) context.Context {
	return context.WithValue(ctx, noWaitKey{}, site)
}

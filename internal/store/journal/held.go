package journal

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// stuckAfter is how long a cancelled crawl may take to get to its analysis before a callback is taken to be holding it up.
const stuckAfter = 5 * time.Second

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

// holder returns the process's open journal of a store's site, or nil.
func holder(store storage.Storage, site string) *Journal {
	for _, j := range heldHere(site) {
		if reflect.ValueOf(store).Comparable() && j.store == store {
			return j
		}
	}
	return nil
}

// NoticeCancel has the process's journal of a site look for a request to cancel now, and not at its next tick.
func NoticeCancel(store storage.Storage, site string) error {
	if j := holder(store, site); j != nil {
		return j.pollCancel()
	}
	return nil
}

// IsStuck reports whether this process has a crawl that was cancelled a while ago, and is still waiting for a callback.
func IsStuck(store storage.Storage, site string, id int64) bool {
	j := holder(store, site)
	if j == nil || !errors.Is(context.Cause(j.fetching), ErrCancelled) {
		return false
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.written.ID == id && !j.busy && time.Since(j.idleSince) > stuckAfter
}

// SetBusy marks the start and the end of work that may be long and calls no callback.
func (j *Journal) SetBusy(busy bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.busy, j.idleSince = busy, time.Now()
}

package audit

import (
	"context"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// closedFixPrefix keeps closed fixes out of the way of audits and crawls. The document there stays when its fix is opened
// again, and counts only while there is no open one, so that no order of writes can lose a history.
const closedFixPrefix = "sitewalk/closed-fix/"

// CloseFix has crawls and [Fixes] forget a fix. It keeps its findings and history: see [ClosedFixes] and [ReopenFix].
// If none is open, the error matches [storage.ErrNotFound].
func CloseFix(ctx context.Context, store storage.Storage, site, id string) error {
	return change(ctx, store, site, fixPrefix, id, "a fix", func(fix *storedFix) (*storedFix, error) {
		fix.fillIn()
		fix.ClosedAt = journal.Now()
		fix.History.add(Event{Kind: EventClosed, At: fix.ClosedAt})
		return nil, storeio.Put(ctx, store, site, closedFixPrefix+id, 0, fix)
	})
}

// ReopenFix opens a closed fix again, with the findings, the reach and the note that it had. One that is open stays as
// it is. If there is neither, the error matches [storage.ErrNotFound].
func ReopenFix(ctx context.Context, store storage.Storage, site, id string) (Fix, error) {
	if !canBeStored(site, id) {
		return Fix{}, notFound("a fix", site, id)
	}
	var reopened Fix
	err := storeio.Update(ctx, store, site, fixPrefix+id, func(open *storedFix) (*storedFix, error) {
		if open != nil {
			open.fillIn()
			reopened = open.Fix
			return nil, storeio.ErrUnchanged
		}
		fix, err := storeio.Value[storedFix](ctx, store, site, closedFixPrefix+id)
		if err != nil {
			return nil, err
		}
		if fix == nil {
			return nil, notFound("a fix", site, id)
		}
		fix.ClosedAt = time.Time{}
		fix.State, fix.Detail = FixOpen, ""
		fix.History.add(Event{Kind: EventReopened, At: journal.Now()})
		reopened = fix.Fix
		return fix, nil
	})
	return reopened, err
}

// ClosedFixes returns a site's closed fixes as they stood then, the latest to be closed first.
func ClosedFixes(ctx context.Context, store storage.Storage, site string) ([]Fix, error) {
	open, err := values[Fix](ctx, store, site, fixPrefix)
	if err != nil {
		return nil, err
	}
	isOpen := map[string]bool{}
	for _, fix := range open {
		isOpen[fix.ID] = true
	}
	closed, err := values[Fix](ctx, store, site, closedFixPrefix)
	closed = slices.DeleteFunc(closed, func(fix Fix) bool { return isOpen[fix.ID] })
	slices.SortStableFunc(closed, func(a, b Fix) int { return b.ClosedAt.Compare(a.ClosedAt) })
	return closed, err
}

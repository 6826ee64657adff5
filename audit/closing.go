package audit

import (
	"context"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These keep closed fixes and waivers out of the way of audits and crawls. The document there stays when its ID is opened
// again, and counts only while there is no open one, so that no order of writes can lose a history.
const (
	closedFixPrefix    = "sitewalk/closed-fix/"
	closedWaiverPrefix = "sitewalk/closed-waiver/"
)

// orClosed returns an open fix or waiver, or for nil the closed one at a key, if any. A damaged one is as good as none.
func orClosed[T any](ctx context.Context, store storage.Storage, site, key string, open *T) (*T, error) {
	if open != nil {
		return open, nil
	}
	closed, err := storeio.Value[T](ctx, store, site, key)
	if isDamage(err) {
		return nil, nil
	}
	return closed, err
}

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

// Unwaive takes a waiver back, so that [Waivers] no longer lists it. It keeps its findings and history: see [ClosedWaivers]
// and [ExtendWaiver]. If there is none, the error matches [storage.ErrNotFound].
func Unwaive(ctx context.Context, store storage.Storage, site, id string) error {
	if _, err := locatedWaivers(ctx, store, site); err != nil && !isDamage(err) {
		return err
	}
	return change(ctx, store, site, waiverPrefix, id, "a waiver", func(waiver *storedWaiver) (*storedWaiver, error) {
		waiver.fillIn()
		waiver.ClosedAt = journal.Now()
		waiver.History.add(Event{Kind: EventUnwaived, At: waiver.ClosedAt})
		return nil, storeio.Put(ctx, store, site, closedWaiverPrefix+id, 0, waiver)
	})
}

// ClosedFixes returns a site's closed fixes as they stood then, the latest to be closed first.
func ClosedFixes(ctx context.Context, store storage.Storage, site string) ([]Fix, error) {
	return closedValues[Fix](ctx, store, site, fixPrefix, closedFixPrefix)
}

// ClosedWaivers returns the waivers of a site that were taken back, the latest first.
func ClosedWaivers(ctx context.Context, store storage.Storage, site string) ([]Waiver, error) {
	return closedValues[Waiver](ctx, store, site, waiverPrefix, closedWaiverPrefix)
}

// closable is a fix or a waiver.
type closable interface {
	id() string
	closedAt() time.Time
}

func (f Fix) id() string             { return f.ID }
func (f Fix) closedAt() time.Time    { return f.ClosedAt }
func (w Waiver) id() string          { return w.ID }
func (w Waiver) closedAt() time.Time { return w.ClosedAt }

func closedValues[T closable](ctx context.Context, store storage.Storage, site, openPrefix, closedPrefix string) ([]T, error) {
	open, err := values[T](ctx, store, site, openPrefix)
	if err != nil {
		return nil, err
	}
	isOpen := map[string]bool{}
	for _, value := range open {
		isOpen[value.id()] = true
	}
	closed, err := values[T](ctx, store, site, closedPrefix)
	closed = slices.DeleteFunc(closed, func(value T) bool { return isOpen[value.id()] })
	slices.SortStableFunc(closed, func(a, b T) int { return b.closedAt().Compare(a.closedAt()) })
	return closed, err
}

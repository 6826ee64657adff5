package sqlite

import (
	"context"
	"time"
)

// Writes that wait at the same time share a transaction, since they change many of the same pages. Whichever gets the
// turn leads, and takes in the others.

const (
	// maxJoined is how many writes may join a transaction, and maxJoining for how long it takes in bulky ones.
	maxJoined  = 128
	maxJoining = 100 * time.Millisecond
)

type writeKind int

const (
	// A quickWrite is taken in first, or among hundreds of crawls leases and tickets would run out while they wait.
	quickWrite writeKind = iota
	bulkyWrite
	// A loneWrite has no lane, as it may take too long to make others wait for it or to do twice.
	loneWrite
)

// lane is where writes wait to be taken in. Those without one have a transaction each.
type lane chan *joiningWrite

type joiningWrite struct {
	work      func(*transaction)
	err       error // its own, with which it changed nothing
	committed chan bool
}

// write runs work in a transaction, and again in one of its own if that fails for another's sake.
func (w *writer) write(ctx context.Context, waitIn lane, work func(*transaction)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	own := &joiningWrite{work: work, committed: make(chan bool, 1)}
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
		if waitIn == nil {
			return w.transact(ctx, work)
		}
		return w.lead(ctx, work)
	case waitIn <- own:
		if <-own.committed {
			return own.err
		}
		return w.write(ctx, nil, work)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writer) lead(ctx context.Context, work func(*transaction)) error {
	var joined []*joiningWrite
	var committed bool
	defer func() {
		for _, other := range joined {
			other.committed <- committed
		}
	}()
	err := w.transact(ctx, func(t *transaction) {
		// Watching a context costs the driver a goroutine for each statement. The
		// transaction is rolled back all the same when ctx ends.
		t.ctx = context.WithoutCancel(ctx)
		began := time.Now()
		work(t)
		for t.err == nil && len(joined) < maxJoined {
			other := w.lanes[quickWrite].take()
			if other == nil && time.Since(began) < maxJoining {
				other = w.lanes[bulkyWrite].take()
			}
			if other == nil {
				return
			}
			joined = append(joined, other)
			other.run(t)
		}
	})
	committed = err == nil
	if !committed && len(joined) > 0 {
		return w.transact(ctx, work)
	}
	return err
}

func (l lane) take() *joiningWrite {
	select {
	case waiting := <-l:
		return waiting
	default:
		return nil
	}
}

// run does the work. One that is refused before it changes anything, as by a conflict, does not fail the transaction.
func (j *joiningWrite) run(t *transaction) {
	const changes = `SELECT total_changes()`
	before := value[int64](t, changes)
	t.siteID, t.crawlID = 0, 0
	if j.work(t); t.err == nil || resultCode(t.err) != 0 {
		return
	}
	j.err, t.err = t.err, nil
	if value[int64](t, changes) != before {
		t.fail(j.err)
	}
}

// Package turns lets every process on one store ask a host for one thing at a time. Those who want
// a turn line up in a document, so that a long read cannot keep a single check waiting.
package turns

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/retry"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// lifetime is how long a ticket lasts unless it is renewed, and so how long a killed process holds up a line.
	lifetime = 15 * time.Second
	renewal  = lifetime / 5
	poll     = 50 * time.Millisecond
)

// line is one host's document. The first ticket has the turn, or is about to.
type line struct {
	Tickets []ticket `json:"tickets,omitempty"`
	// LastEnd is when the last turn ended, and QuietUntil how long its holder knew the host should be left alone.
	LastEnd    time.Time `json:"last_end,omitzero"`
	QuietUntil time.Time `json:"quiet_until,omitzero"`
}

type ticket struct {
	ID      string    `json:"id"`
	Expires time.Time `json:"expires"`
}

// Turn is the right to make one request.
type Turn struct {
	store   storage.Storage
	key, id string
	gap     time.Duration
	// expires is the ticket's, as last written.
	expires time.Time
	held    context.Context
	// stop ends held and the renewals, and stopped is closed once they have.
	stop    context.CancelCauseFunc
	stopped chan struct{}
}

var errLost = errors.New("the turn at the host was lost, as the store could not be written")

// Take waits until those who came before have had their turns at a URL's host, on any port, or its www twin,
// and a gap has passed since the last of them ended. The caller must call [Turn.End].
func Take(ctx context.Context, store storage.Storage, url string, gap time.Duration) (*Turn, error) {
	host := strings.TrimPrefix(strings.TrimRight(urls.Hostname(url), "."), "www.")
	// The document outlives any site, so its key does not spell out the host.
	t := &Turn{store: store, key: stored.HashedKey("sitewalk/turns/", host), id: rand.Text(), gap: gap}
	for {
		wait, err := t.advance(ctx)
		if err == nil && wait <= 0 {
			break
		}
		if err == nil {
			err = retry.Sleep(ctx, min(wait, renewal))
		}
		if err != nil {
			t.leave(ctx, func(*line) {})
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			return nil, fmt.Errorf("waiting for a turn at %s: %w", host, err)
		}
	}
	t.held, t.stop = context.WithCancelCause(ctx)
	t.stopped = make(chan struct{})
	go t.hold()
	return t, nil
}

// Context is Take's, and also ends before anyone else can take the turn over.
func (t *Turn) Context() context.Context { return t.held }

func (t *Turn) hold() {
	defer close(t.stopped)
	loss := time.AfterFunc(time.Until(t.expires), func() { t.stop(errLost) })
	defer loss.Stop()
	for retry.Sleep(t.held, renewal) == nil {
		if _, err := t.advance(t.held); err == nil { // The ticket outlasts several renewals that fail.
			loss.Reset(time.Until(t.expires))
		}
	}
}

// End gives up the turn. Nobody starts the next before quietUntil, nor within the gap.
func (t *Turn) End(ctx context.Context, quietUntil time.Time) {
	t.stop(nil)
	<-t.stopped
	t.leave(ctx, func(l *line) {
		l.LastEnd = time.Now()
		l.QuietUntil = latest(l.QuietUntil, latest(quietUntil, l.LastEnd.Add(t.gap)))
	})
}

// advance joins the line or keeps its place there, and returns how long to wait before looking again.
func (t *Turn) advance(ctx context.Context) (wait time.Duration, err error) {
	var expires time.Time
	err = t.change(ctx, func(l *line) bool {
		now := time.Now()
		changed := l.dropExpired(now)
		place := slices.IndexFunc(l.Tickets, t.owns)
		if place < 0 {
			place, l.Tickets = len(l.Tickets), append(l.Tickets, ticket{ID: t.id})
		}
		if mine := &l.Tickets[place]; mine.Expires.Sub(now) <= lifetime-renewal {
			mine.Expires, changed = now.Add(lifetime), true
		}
		expires = l.Tickets[place].Expires
		if wait = latest(l.QuietUntil, l.LastEnd.Add(t.gap)).Sub(now); place > 0 {
			wait = max(wait, poll, t.gap*time.Duration(place)/2)
		}
		return changed
	})
	if err == nil {
		t.expires = expires
	}
	return wait, err
}

// leave takes the ticket out of the line, even if ctx has ended. Should that fail, the ticket expires.
func (t *Turn) leave(ctx context.Context, note func(*line)) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewal)
	defer cancel()
	_ = t.change(ctx, func(l *line) bool {
		l.Tickets = slices.DeleteFunc(l.Tickets, t.owns)
		note(l)
		return true
	})
}

// change writes the line if edit says that it changed it.
func (t *Turn) change(ctx context.Context, edit func(*line) bool) error {
	for {
		err := stored.Update(ctx, t.store, stored.Everyone, t.key, func(l *line) (*line, error) {
			if l == nil {
				l = new(line)
			}
			if !edit(l) {
				return nil, stored.ErrUnchanged
			}
			return l, nil
		})
		if !errors.Is(err, storage.ErrConflict) { // However many arrive at once, one of them wins each round.
			return err
		}
	}
}

func (t *Turn) owns(other ticket) bool { return other.ID == t.id }

// dropExpired removes the tickets of processes that are gone. One of them may have been in mid-request.
func (l *line) dropExpired(now time.Time) (dropped bool) {
	l.Tickets = slices.DeleteFunc(l.Tickets, func(other ticket) bool {
		if other.Expires.After(now) {
			return false
		}
		l.LastEnd, dropped = latest(l.LastEnd, other.Expires), true
		return true
	})
	return dropped
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

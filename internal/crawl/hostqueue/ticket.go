package hostqueue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// notableWait is the shortest pause left by others that is logged.
const notableWait = 5 * time.Second

var errSlow = errors.New("the store takes longer to write a ticket than a ticket can last")

// run does all of a member's reading and writing, until ctx ends.
func (m *Member) run(ctx context.Context) {
	defer close(m.stopped)
	m.catchPanic(func() { m.keepTicket(ctx) })
	<-ctx.Done()
	m.catchPanic(func() { m.leave(ctx) })
}

// catchPanic keeps a panic of the store's or the logger's from ending the user's program.
func (m *Member) catchPanic(work func()) {
	var err error
	defer func() {
		if err != nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.endTurn()
			m.panicked = err
			m.announce(nil)
		}
	}()
	defer pool.Recover(&err)
	work()
}

func (m *Member) keepTicket(ctx context.Context) {
	var next <-chan time.Time
	var logged time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.wake:
		case <-next:
		}
		isLongest := m.lifetime == maxLifetime
		q, err := m.update(ctx)
		if place := q.place(m.id); err == nil && isLongest && place >= 0 && time.Now().After(q.Tickets[place].Expires) {
			err = errSlow
		}
		if q.QuietUntil.After(logged) && time.Until(q.QuietUntil) > notableWait && m.isWaiting() {
			logged = q.QuietUntil
			m.config.Logger.InfoContext(ctx, "waiting for a host's pause to end", "host", m.host, "until", q.QuietUntil)
		}
		next = m.afterUpdate(&q, err)
	}
}

func (m *Member) isWaiting() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.wanted
}

func (m *Member) leave(ctx context.Context) {
	m.mu.Lock()
	m.endTurn()
	m.wanted = false
	m.leaving = true
	m.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewal)
	defer cancel()
	_, _ = m.update(ctx)
}

// update brings the stored queue up to date with the member, and returns it.
func (m *Member) update(ctx context.Context) (queue, error) {
	for began := time.Now(); ; {
		document, err := storeio.Document(ctx, m.config.Store, storeio.Everyone, m.key)
		if err != nil {
			return queue{}, err
		}
		q := decode(document)
		if !m.edit(&q) {
			return q, nil
		}
		if document.Version == 0 {
			sweep(ctx, m.config.Store, m.key)
		}
		content, _ := json.Marshal(q) // It is plain data.
		document.Value = codec.Data(content)
		err = m.config.Store.PutDocuments(ctx, []storage.Document{document})
		if err == nil {
			m.lifetime = min(max(writesPerLifetime*time.Since(began), lifetime), maxLifetime)
		}
		if !errors.Is(err, storage.ErrConflict) { // However many write at once, one of them wins each round.
			return q, err
		}
	}
}

// edit takes, renews or gives up the member's ticket, and reports whether the queue needs writing.
func (m *Member) edit(q *queue) (changed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.checkTurn(q, now)
	changed = q.dropExpired(m.id, now)
	if now.Sub(q.busyUntil()) > maxIdle { // Whoever comes to a host that is not in use starts afresh.
		q.Limit = 0
		q.Overrun = 0
	}

	place := q.place(m.id)
	needed := m.wanted || m.turn != nil || m.inFlight > 0
	if place == 0 && m.leaving {
		q.Overrun = m.overrun
		q.Limit = cmp.Or(m.pace.Limit, q.Limit)
	}
	if place >= 0 && (m.leaving || !needed) {
		q.Tickets = slices.Delete(q.Tickets, place, place+1)
		place = -1
		changed = true
	}
	switch {
	case needed && place < 0:
		q.Tickets = append(q.Tickets, ticket{ID: m.id, Expires: now.Add(m.lifetime)})
		changed = true
	case needed && q.Tickets[place].Expires.Sub(now) <= m.lifetime-renewal:
		q.Tickets[place].Expires = now.Add(m.lifetime)
		changed = true
	}
	return m.publishPace(q, now) || changed
}

func (m *Member) checkTurn(q *queue, now time.Time) {
	turn := m.turn
	if turn == nil {
		return
	}
	if q.place(m.id) != 0 || !now.Before(m.expires) {
		m.endTurn()
		return
	}
	idle := now.Sub(Latest(turn.began, m.lastEnd)) >= maxIdle
	m.noteContest(q, now)
	if m.inFlight > 0 || !idle && !m.turnIsOver(now) {
		return
	}
	m.overrun = 0
	if !turn.contested.IsZero() {
		m.overrun = max(0, now.Sub(Latest(turn.ends, turn.contested)))
	}
	m.leaving = true
	m.endTurn()
}

func (m *Member) noteContest(q *queue, now time.Time) {
	switch {
	case len(q.Tickets) > 1 && m.turn.contested.IsZero():
		m.turn.contested = now
	case len(q.Tickets) == 1:
		m.turn.contested = time.Time{}
		if m.wanted { // Whoever it was has gone, so the turn goes on.
			m.announce(nil)
		}
	}
}

// publishPace adds what the member knows of the host, and reports whether that cannot wait for the next write.
func (m *Member) publishPace(q *queue, now time.Time) (urgent bool) {
	quiet := m.pace.QuietUntil
	if quiet.Sub(m.lastEnd) > maxQuiet {
		quiet = m.lastEnd.Add(maxQuiet)
	}
	covered := now
	if m.turn != nil {
		covered = m.expires
	}
	urgent = quiet.After(q.QuietUntil) && quiet.After(covered)
	q.QuietUntil = Latest(q.QuietUntil, quiet)
	q.LastEnd = Latest(q.LastEnd, m.lastEnd)
	return urgent
}

// afterUpdate acts on the result of an update, and returns when to make the next: nil if not until it is woken.
func (m *Member) afterUpdate(q *queue, err error) <-chan time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if err != nil {
		if now.Before(m.expires) { // A ticket outlasts several writes that fail.
			return time.After(holderPoll)
		}
		m.endTurn()
		if m.wanted {
			m.announce(fmt.Errorf("waiting for a turn at %s: %w", m.host, err))
		}
		return nil
	}

	m.leaving = false
	place := q.place(m.id)
	if place < 0 {
		m.expires = time.Time{}
		return nil
	}
	if m.turn != nil && !now.Before(m.expires) { // The renewal came too late.
		m.endTurn()
	}
	m.expires = q.Tickets[place].Expires.Round(0) // By the wall clock, which goes on while a machine sleeps.
	if m.turn == nil {
		if wait := m.untilTurn(q, place, now); wait > 0 {
			if q.QuietUntil.Sub(now) > minTurn && !q.QuietUntil.Equal(m.quietUntil) {
				m.quietUntil = q.QuietUntil
				m.notify()
			}
			return time.After(min(wait, renewal))
		}
		if !now.Before(m.expires) {
			return time.After(0)
		}
		m.beginTurn(q, now)
	}
	m.turn.expiry.Reset(m.expires.Sub(now))
	m.noteContest(q, now)
	if m.config.Guest && m.turn.contested.IsZero() {
		return time.After(guestPoll)
	}
	return time.After(holderPoll)
}

func (m *Member) untilTurn(q *queue, place int, now time.Time) time.Duration {
	begin := q.QuietUntil
	if q.LastEnd.After(m.lastEnd) { // The gap after its own requests is the caller's to keep.
		begin = Latest(begin, q.LastEnd.Add(m.pace.Gap))
	}
	wait := begin.Sub(now)
	if place > 0 {
		wait = max(wait, time.Duration(place)*max(waiterPoll, m.pace.Gap/2))
	}
	return wait
}

// Package hostqueue is a per-host queue shared by all processes on one store.
//
// Only the member at the head of a host's queue sends it requests, so that member's limit and pauses are
// the host's. It keeps its turn for as long as nobody else wants one, at the cost of a write every few
// seconds. Once somebody does, it lets its requests end, writes down what the host has asked for, and
// goes to the back.
package hostqueue

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// lifetime is how long a ticket lasts unless it is renewed, and so how long a killed process holds up a host.
	lifetime = 10 * time.Second
	renewal  = 3 * time.Second
	// On a slow store a ticket lasts as long as writesPerLifetime of its writes, up to maxLifetime.
	writesPerLifetime = 4
	maxLifetime       = 5 * time.Minute
	// holderPoll is how often the head of the queue looks for others, and waiterPoll how often the next looks for its turn.
	holderPoll = 500 * time.Millisecond
	waiterPoll = 50 * time.Millisecond
	guestPoll  = renewal
	// A turn that others wait for lasts minTurn. After one that overran it lasts as long as the overrun, up to
	// maxTurn, so that a crawl of slow pages does not take most of the time.
	minTurn = time.Second
	maxTurn = 30 * time.Second
	// maxIdle is how long an unused turn is kept.
	maxIdle = 2 * time.Second
	// maxQuiet is the longest that one member can make the others wait, whatever its options.
	maxQuiet = time.Hour
)

// ErrLost is the cause of a [Turn]'s context ending.
var ErrLost = errors.New("the turn at the host was lost, as the store could not be written")

// Pace is what a member has learnt of a host, for the others to keep to.
type Pace struct {
	// QuietUntil is when the next request may start.
	QuietUntil time.Time
	// Gap is the least time between another's request and this member's.
	Gap time.Duration
	// Limit is how many requests may be in flight since the host refused one, or 0 if it has not.
	Limit int
}

// Turn is permission to start one request.
type Turn struct {
	// Context ends before anyone else can take the turn over.
	Context context.Context
	// Limit, unless 0, is the [Pace.Limit] that earlier turns left. Only a turn's first request has it.
	Limit int
}

// Config is what a member needs.
type Config struct {
	Store  storage.Storage
	Logger *slog.Logger
	// Single limits a turn to one request while others wait.
	Single bool
	// Guest is for a member that is one of hundreds. It looks for others less often.
	Guest bool
}

// Member is one user of a host. It is safe for concurrent use.
type Member struct {
	config   Config
	host, id string
	key      string // does not spell out the host, since the document can outlive any site
	// wake asks the goroutine that keeps the ticket to look at the queue now.
	wake    chan struct{}
	stop    context.CancelFunc // nil until that goroutine runs
	stopped chan struct{}
	// lifetime is that of its next ticket. Only that goroutine uses it.
	lifetime time.Duration

	mu      sync.Mutex
	changed chan struct{} // closed and replaced when a turn begins, cannot, or is put off
	err     error         // why it cannot, until a caller has been told
	wanted  bool          // a request is waiting for a turn
	turn    *heldTurn     // nil unless it has one
	// inFlight counts the requests that have started and not ended.
	inFlight int
	lastEnd  time.Time
	pace     Pace
	// quietUntil is the end of the latest long pause that the queue has had it wait for.
	quietUntil time.Time
	// expires is the ticket's as last written, and zero if there is none.
	expires time.Time
	// leaving is set from the end of a turn until that is written, with the turn's overrun.
	leaving bool
	overrun time.Duration
	// panicked is a panic on the member's goroutine, after which it gets no more turns.
	panicked      error
	panicReported bool
}

type heldTurn struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	expiry *time.Timer
	limit  int
	used   bool
	began  time.Time
	// ends is when it is over if others wait, and contested when one was first seen to.
	ends, contested time.Time
}

// NewMember returns a member for a URL's host and its www twin. The caller must close it.
func NewMember(url string, config Config) *Member {
	host := hostOf(url)
	return &Member{
		config: config, host: host, key: storeio.HashedKey(keyPrefix, host), id: rand.Text(), lifetime: lifetime,
		wake: make(chan struct{}, 1), stopped: make(chan struct{}), changed: make(chan struct{}),
	}
}

// Start returns permission to start a request at once, after which the caller must call [Member.End]. If it is
// not the member's turn, it joins the queue and returns a channel that is closed when it is worth asking again.
// It does not block, and the error is the store's.
func (m *Member) Start(ctx context.Context) (Turn, <-chan struct{}, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if m.turn != nil && now.Before(m.expires) && !m.turnIsOver(now) {
		turn := Turn{Context: m.turn.ctx, Limit: m.turn.limit}
		m.turn.limit = 0
		m.turn.used = true
		m.inFlight++
		return turn, nil, nil
	}
	if m.panicked != nil {
		m.panicReported = true
		return Turn{}, nil, m.panicked
	}
	if err := m.err; err != nil {
		m.err = nil
		return Turn{}, nil, err
	}
	if m.stop == nil {
		// The member outlives this request, and keeps only its context's values.
		ctx, m.stop = context.WithCancel(context.WithoutCancel(ctx))
		go m.run(ctx)
	}
	if !m.wanted {
		m.wanted = true
		m.wakeUp()
	}
	return Turn{}, m.changed, nil
}

// QuietUntil returns when the latest long pause ends that has kept the member from its turn.
func (m *Member) QuietUntil() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.quietUntil
}

// End says that a request has ended. What it showed of the host must have been given to [Member.SetPace].
func (m *Member) End() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inFlight--
	m.lastEnd = time.Now()
	if m.inFlight == 0 && (m.turn == nil || m.turnIsOver(m.lastEnd)) {
		m.wakeUp()
	}
}

// SetPace replaces what the member knows of the host.
func (m *Member) SetPace(pace Pace) {
	m.mu.Lock()
	defer m.mu.Unlock()
	longer := pace.QuietUntil.After(m.pace.QuietUntil)
	m.pace = pace
	// Until the ticket expires it keeps the others away by itself, even if this process is killed.
	if longer && pace.QuietUntil.After(m.expires) {
		m.wakeUp()
	}
}

// Close leaves the queue, once every request has ended. Should that fail, the ticket expires.
// The error is a panic that no call of [Member.Start] has returned.
func (m *Member) Close() error {
	m.mu.Lock()
	stop := m.stop
	m.mu.Unlock()
	if stop == nil {
		return nil
	}
	stop()
	<-m.stopped
	if m.panicReported {
		return nil
	}
	return m.panicked
}

func (m *Member) wakeUp() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// turnIsOver reports whether the turn has to go to someone else, and so may start no more requests.
func (m *Member) turnIsOver(now time.Time) bool {
	turn := m.turn
	return !turn.contested.IsZero() && (!now.Before(turn.ends) || m.config.Single && turn.used)
}

func (m *Member) beginTurn(q *queue, now time.Time) {
	turn := &heldTurn{limit: q.Limit, began: now, ends: now.Add(min(max(q.Overrun, minTurn), maxTurn))}
	turn.ctx, turn.cancel = context.WithCancelCause(context.Background())
	turn.expiry = time.AfterFunc(m.expires.Sub(now), func() { turn.cancel(ErrLost) })
	m.turn = turn
	m.announce(nil)
}

func (m *Member) endTurn() {
	if m.turn != nil {
		m.turn.expiry.Stop()
		m.turn.cancel(ErrLost)
		m.turn = nil
	}
}

func (m *Member) announce(err error) {
	m.wanted = false
	m.err = err
	m.notify()
}

func (m *Member) notify() {
	close(m.changed)
	m.changed = make(chan struct{})
}

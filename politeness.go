package sitewalk

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/sitewalk-go/sitewalk/internal/crawl/hosthealth"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// cleanRun is how many clean responses in a row win back one request in flight.
	cleanRun   = 10
	maxBackoff = time.Minute
)

// backoff is how hard a host may be pressed, given how it has been answering.
type backoff struct {
	limit       int // requests in flight, or 0 until the first refusal
	clean       int // responses since the limit last changed
	strikes     int // rounds of refusals since the last clean response
	pausedUntil time.Time
	pauseCause  PauseCause
	// lastFailure is how the latest refusal failed.
	lastFailure storage.Reason
	// round counts all strikes. Requests in flight together make one strike between them, and clear none.
	round int
	// lastServed is the latest request to have had a clean response.
	lastServed int
}

// admission is a request's place among its host's.
type admission struct {
	number, round int
	// turn ends before another crawler can take the host over.
	turn context.Context
	// guest is true for a request to a host that is not its site's.
	guest bool
}

func (b *backoff) allowed(o *Options) int { return min(cmp.Or(b.limit, o.MaxPerHost), o.MaxPerHost) }

func (b *backoff) observe(o *Options, v hosthealth.Verdict, a admission, now time.Time) {
	if !v.Refusal {
		b.lastServed = max(b.lastServed, a.number)
		if a.round != b.round {
			return
		}
		b.strikes = 0
		b.clean++
		if b.clean >= cleanRun && b.allowed(o) < o.MaxPerHost {
			b.limit++
			b.clean = 0
		}
		return
	}
	b.limit = max(b.allowed(o)/2, 1)
	b.clean = 0
	if a.round == b.round {
		b.round++
		b.strikes++
	}
	pause, asked := doubled(o.Backoff, b.strikes), v.RetryAfter
	if v.FixedPause {
		pause = o.Backoff
	}
	if over(asked, o.MaxRetryAfter) {
		asked = o.MaxRetryAfter
	}
	b.lastFailure = v.Reason
	if until := now.Add(max(pause, asked)); until.After(b.pausedUntil) {
		b.pausedUntil, b.pauseCause = until, backoffCause(v.Reason, asked >= pause)
	}
}

// doubled returns the nth pause of a series that starts with the given one.
func doubled(pause time.Duration, n int) time.Duration {
	for ; n > 1 && pause < maxBackoff; n-- {
		pause = min(2*pause, maxBackoff)
	}
	return pause
}

// gate admits the requests to one host and its www twin, in turns with other crawlers' gates for it.
type gate struct {
	options *Options
	member  *hostqueue.Member
	// nextInLine is held by the request that goes next, so that they go in order.
	nextInLine chan struct{}
	// guestSeat is held by the one request that may be in flight for sites that the host is no part of.
	guestSeat chan struct{}
	users     int // crawls; guarded by gates.mu

	mu sync.Mutex
	backoff
	started, inFlight int
	gap               time.Duration
	pace              *rate.Limiter
	// gapFrom is when the last request started or, in a site read, ended.
	gapFrom time.Time
	// probing holds everyone else back while one request checks on the host.
	probing bool
	changed chan struct{} // closed and replaced when waiting may be over
}

var errGivenUp = errors.New("the host was given up on")

// enter waits until a request may start, and tells paused of each long wait. Unless it fails, the caller must call leave.
func (g *gate) enter(ctx context.Context, probe bool, paused func(Pause)) (admission, error) {
	if !probe {
		select {
		case g.nextInLine <- struct{}{}:
			defer func() { <-g.nextInLine }()
		case <-ctx.Done():
		}
	}
	for ctx.Err() == nil {
		g.mu.Lock()
		now, changed := time.Now(), g.changed
		var pause Pause
		var turnChanged <-chan struct{}
		switch {
		case g.strikes >= g.options.MaxRefusals:
			g.mu.Unlock()
			return admission{}, errGivenUp
		case g.inFlight >= g.allowed(g.options) || g.probing && !probe:
		case now.Before(g.pausedUntil):
			pause = Pause{Cause: g.pauseCause, Until: g.pausedUntil}
		case g.gap > 0 && g.pace.TokensAt(now) < 1:
			pause = g.gapPause(now)
		default:
			a, wait, err := g.admit(ctx, now)
			if wait == nil {
				g.mu.Unlock()
				return a, err
			}
			turnChanged = wait
			pause = Pause{Cause: PauseInherited, Until: g.member.QuietUntil()}
		}
		g.mu.Unlock()
		if pause.Until.Sub(now) >= minPause {
			paused(pause)
		}
		var timer <-chan time.Time
		if pause.Until.After(now) {
			timer = time.After(time.Until(pause.Until))
		}
		select {
		case <-timer:
		case <-changed:
		case <-turnChanged:
		case <-ctx.Done():
		}
	}
	return admission{}, context.Cause(ctx)
}

// enterAsGuest is enter for a host outside the crawl's scope, which gets one such request at a time.
func (g *gate) enterAsGuest(ctx context.Context, probe bool, paused func(Pause)) (admission, error) {
	if probe { // It cannot wait for the seat, whose holder may be waiting for it.
		return g.enter(ctx, probe, paused)
	}
	select {
	case g.guestSeat <- struct{}{}:
	case <-ctx.Done():
		return admission{}, context.Cause(ctx)
	}
	a, err := g.enter(ctx, probe, paused)
	if err != nil {
		<-g.guestSeat
		return a, err
	}
	a.guest = true
	return a, nil
}

// admit starts a request if it is this gate's turn, and otherwise returns what to wait for.
func (g *gate) admit(ctx context.Context, now time.Time) (admission, <-chan struct{}, error) {
	turn, wait, err := g.member.Start(ctx)
	if wait != nil || err != nil {
		return admission{}, wait, err
	}
	g.limit = cmp.Or(turn.Limit, g.limit)
	g.pace.AllowN(now, 1)
	g.gapFrom = now
	g.started++
	g.inFlight++
	return admission{number: g.started, round: g.round, turn: turn.Context}, nil, nil
}

// leave ends a request, with its verdict if it was answered, and returns when the next may start.
func (g *gate) leave(a admission, v *hosthealth.Verdict) (quietUntil time.Time) {
	g.update(func() {
		now := time.Now()
		g.inFlight--
		if v != nil {
			g.observe(g.options, *v, a, now)
		}
		if g.options.Profile == ProfileSiteRead {
			g.gapFrom = now
			g.restartGap()
		}
		quietUntil = g.sharePace()
		g.member.End()
	})
	if a.guest {
		<-g.guestSeat
	}
	return quietUntil
}

// sharePace tells the other crawlers what the gate knows, and returns when it would next admit a request.
func (g *gate) sharePace() time.Time {
	quietUntil := hostqueue.Latest(g.pausedUntil, g.gapFrom.Add(g.gap))
	g.member.SetPace(hostqueue.Pace{QuietUntil: quietUntil, Gap: g.gap, Limit: g.limit})
	return quietUntil
}

// failure returns how the host last failed.
func (g *gate) failure() storage.Reason {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.lastFailure
}

// update changes the gate and wakes whoever is waiting.
func (g *gate) update(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
	close(g.changed)
	g.changed = make(chan struct{})
}

// slow raises the gap, counting from the last request.
func (g *gate) slow(gap time.Duration) {
	g.update(func() {
		if gap > g.gap {
			g.gap = gap
			g.restartGap()
			g.sharePace()
		}
	})
}

func (g *gate) restartGap() {
	g.pace = rate.NewLimiter(rate.Every(g.gap), 1)
	if !g.gapFrom.IsZero() {
		g.pace.AllowN(g.gapFrom, 1)
	}
}

// gates are a Crawler's gates, which its crawls share when they meet on a host.
type gates struct {
	options *Options
	mu      sync.Mutex
	byHost  map[string]*gate
}

// open returns the gate for a URL's host, which a crawl may use until it calls close.
func (gs *gates) open(url string, config hostqueue.Config) *gate {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	name := urls.BareHost(url)
	g := gs.byHost[name]
	if g == nil {
		g = &gate{
			options: gs.options, member: hostqueue.NewMember(url, config), pace: rate.NewLimiter(rate.Inf, 1),
			nextInLine: make(chan struct{}, 1), guestSeat: make(chan struct{}, 1), changed: make(chan struct{}),
		}
		g.slow(gs.options.Gap)
		gs.byHost[name] = g
	}
	g.users++
	return g
}

// close ends a crawl's use of its hosts' gates. What a gate that is no longer used knew stays in the store.
func (gs *gates) close(hosts map[string]*host) {
	var closing errgroup.Group
	gs.mu.Lock()
	for name, host := range hosts {
		host.gate.users--
		if host.gate.users == 0 {
			delete(gs.byHost, name)
			closing.Go(host.gate.member.Close)
		}
	}
	clear(hosts)
	gs.mu.Unlock()
	if err := closing.Wait(); err != nil {
		panic(err) // The store panicked after the last request, and no call has returned that as an error.
	}
}

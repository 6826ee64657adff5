package sitewalk

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/turns"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// cleanRun is how many clean responses in a row win back one request in flight.
	cleanRun   = 10
	maxBackoff = time.Minute
	// doubtAt is the number of refusals in a row at which it is worth finding out whether
	// the fault is the host's or those URLs'.
	doubtAt = 4
)

// verdict is what a response says of its host.
type verdict struct {
	// refusal is true if the host should be left alone for a while.
	refusal    bool
	retryAfter time.Duration
	// attempts is how often a URL that answers so is tried in all.
	attempts int
	// patience is how many URLs in a row may fail so while a probe says that the host is
	// well, since a cache can serve one page of a site that is down. At 0 none is sent.
	patience int
	// mild keeps the host's pause from growing, for a fault that is likely the URL's own.
	mild bool
}

// judge reads a response. A probe is for a page that is known to have worked.
func judge(resp *fetch.Response, probe bool) verdict {
	v := verdict{refusal: true, retryAfter: resp.RetryAfter()}
	switch failure := resp.Failure; {
	case resp.Challenged:
		v.attempts, v.patience = 1, 32 // Trying again would be trying to get round it.
	case resp.Throttled():
		v.attempts = 5
	case resp.Status == http.StatusInternalServerError:
		v.attempts, v.patience, v.mild = 3, 100, !probe
	case resp.Status >= 500:
		v.attempts, v.patience = 3, 16
	case failure != nil && failure.Reason == storage.ReasonConnection:
		v.attempts, v.patience = 2, 16
	case failure != nil && failure.Reason == storage.ReasonTimeout:
		v.attempts, v.patience = 1, 16
	default:
		return verdict{}
	}
	return v
}

// backoff is how hard a host may be pressed, given how it has been answering.
type backoff struct {
	limit       int // requests in flight
	clean       int // responses since the limit last changed
	strikes     int // rounds of refusals since the last clean response
	pausedUntil time.Time
	// round counts the strikes ever made. Requests that were in flight together
	// make one strike between them, and do not clear one.
	round int
	// lastServed is the latest request to have had a clean response, and failedURLs
	// counts the URLs that have been refused since any but a probe had one.
	lastServed, failedURLs int
}

// turn is a request's place among its host's.
type turn struct {
	number, round int
	probe         bool
	gap           time.Duration // the host's, when it started
}

// observe takes in the verdict on a request.
func (b *backoff) observe(o *Options, v verdict, t turn, now time.Time) {
	if !v.refusal {
		if b.lastServed = max(b.lastServed, t.number); t.round != b.round {
			return
		}
		if b.strikes = 0; !t.probe {
			b.failedURLs = 0
		}
		if b.clean++; b.clean >= cleanRun && b.limit < o.MaxPerHost {
			b.limit, b.clean = b.limit+1, 0
		}
		return
	}
	b.limit, b.clean = max(b.limit/2, 1), 0
	if t.round == b.round {
		b.round++
		b.strikes++
	}
	pause, asked := doubled(o.Backoff, b.strikes), v.retryAfter
	if v.mild {
		pause = o.Backoff
	}
	if over(asked, o.MaxRetryAfter) {
		asked = o.MaxRetryAfter
	}
	if until := now.Add(max(pause, asked)); until.After(b.pausedUntil) {
		b.pausedUntil = until
	}
}

// doubled returns the nth pause of a series that starts with first.
func doubled(first time.Duration, n int) time.Duration {
	pause := first
	for ; n > 1 && pause < maxBackoff; n-- {
		pause = min(2*pause, maxBackoff)
	}
	return pause
}

// gate admits the requests to one host and its www twin.
type gate struct {
	options *Options
	// turnstile is held by the request that goes next, so that they go in order.
	turnstile chan struct{}
	users     int // crawls; guarded by gates.mu

	mu sync.Mutex
	backoff
	started, inFlight int
	gap               time.Duration
	pace              *rate.Limiter
	lastStart         time.Time
	// probing holds everyone else back while one request checks on the host.
	probing bool
	changed chan struct{} // closed and replaced when waiting may be over
}

var errGivenUp = errors.New("the host was given up on")

// enter waits until a request may start.
func (g *gate) enter(ctx context.Context, probe bool) (turn, error) {
	if !probe {
		select {
		case g.turnstile <- struct{}{}:
			defer func() { <-g.turnstile }()
		case <-ctx.Done():
		}
	}
	for ctx.Err() == nil {
		g.mu.Lock()
		now, changed := time.Now(), g.changed
		var timer <-chan time.Time
		switch {
		case g.strikes >= g.options.MaxRefusals:
			g.mu.Unlock()
			return turn{}, errGivenUp
		case g.inFlight >= g.limit || g.probing && !probe:
		case now.Before(g.pausedUntil):
			timer = time.After(g.pausedUntil.Sub(now))
		case g.gap > 0 && g.pace.TokensAt(now) < 1:
			timer = time.After(time.Duration((1-g.pace.TokensAt(now))*float64(g.gap)) + 1)
		default:
			g.pace.AllowN(now, 1)
			g.started, g.inFlight, g.lastStart = g.started+1, g.inFlight+1, now
			t := turn{number: g.started, round: g.round, probe: probe, gap: g.gap}
			g.mu.Unlock()
			return t, nil
		}
		g.mu.Unlock()
		select {
		case <-timer:
		case <-changed:
		case <-ctx.Done():
		}
	}
	return turn{}, context.Cause(ctx)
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
			g.gap, g.pace = gap, rate.NewLimiter(rate.Every(gap), 1)
			if !g.lastStart.IsZero() {
				g.pace.AllowN(g.lastStart, 1)
			}
		}
	})
}

// gates are a Crawler's gates, which its crawls share when they meet on a host.
type gates struct {
	options *Options
	mu      sync.Mutex
	byHost  map[string]*gate
}

func (gs *gates) open(host string) *gate {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	old := gs.byHost[host]
	if old != nil && old.users > 0 {
		old.users++
		return old
	}
	g := &gate{options: gs.options, users: 1, turnstile: make(chan struct{}, 1), changed: make(chan struct{}), pace: rate.NewLimiter(rate.Inf, 1)}
	g.limit = gs.options.MaxPerHost
	g.slow(gs.options.Gap)
	if old != nil { // A new crawl starts afresh, once it has waited as the last one would have.
		g.pausedUntil = old.quietUntil()
	}
	gs.byHost[host] = g
	return g
}

// quietUntil returns when the gate would next admit a request, if none were in flight.
func (g *gate) quietUntil() time.Time {
	return slices.MaxFunc([]time.Time{g.pausedUntil, g.lastStart.Add(g.gap)}, time.Time.Compare)
}

// close ends a crawl's use of its gates, and forgets those that hold nothing back.
func (gs *gates) close(hosts map[string]*host) {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	for _, host := range hosts {
		host.gate.users--
	}
	now := time.Now()
	for name, g := range gs.byHost {
		if g.users == 0 && !now.Before(g.quietUntil()) {
			delete(gs.byHost, name)
		}
	}
}

// host is a host as one crawl knows it.
type host struct {
	gate *gate
	// witness is a page that has loaded, and so should load again if the host is well.
	witness string
}

func (c *siteClient) host(url string) host {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := urls.BareHost(url)
	if c.hosts[name] == nil {
		c.hosts[name] = &host{gate: c.gates.open(name)}
	}
	return *c.hosts[name]
}

// vouch notes a page that has loaded.
func (c *siteClient) vouch(url string) {
	if c.host(url).witness == "" {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.hosts[urls.BareHost(url)].witness = url
	}
}

// send makes a request, and repeats it while it is refused and worth repeating.
// The error is the context's or the store's.
func (c *siteClient) send(ctx context.Context, req fetch.Request, mayProbe bool) (*fetch.Response, error) {
	last, previous, reprieved := new(fetch.Response), turn{}, false
	for attempt := 1; ; attempt++ {
		resp, v, t, err := c.attempt(ctx, req, false)
		final := attempt >= v.attempts || c.once
		if err == nil && v.refusal {
			last = resp
			if mayProbe && v.patience > 0 {
				var unproven bool
				unproven, err = c.checkHost(ctx, req, v, cmp.Or(previous, t), attempt == 1, final && !reprieved && !resp.Challenged)
				if unproven { // It may have failed only because the host was down.
					final, reprieved = false, true
				}
			}
		}
		if errors.Is(err, errGivenUp) {
			last.Failure = fetch.Failf(storage.ReasonHostGivenUp, "%s kept refusing and was given up on", urls.Host(req.URL))
			return last, nil
		}
		if err != nil || final {
			return resp, err
		}
		// The host's pause starts afresh after any clean response; this URL's keeps growing.
		select {
		case <-time.After(doubled(c.options.Backoff, attempt)):
		case <-ctx.Done():
		}
		previous = t
	}
}

func (c *siteClient) attempt(ctx context.Context, req fetch.Request, probe bool) (resp *fetch.Response, v verdict, t turn, err error) {
	g := c.host(req.URL).gate
	if t, err = g.enter(ctx, probe); err != nil {
		return nil, v, t, err
	}
	var shared *turns.Turn
	sent := false
	defer func() {
		var pausedUntil, quietUntil time.Time
		g.update(func() {
			if g.inFlight--; resp != nil && !resp.Started.IsZero() {
				g.observe(g.options, v, t, time.Now())
			}
			pausedUntil, quietUntil = g.pausedUntil, g.quietUntil()
		})
		if shared != nil {
			shared.End(ctx, pausedUntil)
		}
		if sent {
			c.report(ctx, Request{Site: c.site, URL: req.URL, Status: resp.Status, Elapsed: resp.Elapsed, Refused: v.refusal, Pause: max(0, time.Until(quietUntil))})
		}
	}()
	if c.strict() {
		if shared, err = turns.Take(ctx, c.store, req.URL, t.gap); err != nil {
			return nil, v, t, err
		}
		ctx = shared.Context()
	}
	// The wait can be minutes, and permission may have been withdrawn meanwhile.
	if failure, err := c.unauthorized(ctx, req.URL); failure != nil || err != nil {
		return &fetch.Response{Failure: failure}, v, t, err
	}
	if resp, err = c.http.Get(ctx, req); err != nil {
		return nil, v, t, err
	}
	// To turn another crawler's name away is an answer, and says nothing of the host's health.
	if timedOut := resp.Failure != nil && resp.Failure.Reason == storage.ReasonTimeout; req.UserAgent == "" || resp.Throttled() || timedOut {
		v = judge(resp, probe)
	}
	sent = true
	return resp, v, t, nil
}

func (c *siteClient) report(ctx context.Context, request Request) {
	level := slog.LevelDebug
	if request.Refused {
		level = slog.LevelWarn
	}
	c.wiring.Logger.LogAttrs(ctx, level, "request", slog.String("url", request.URL), slog.Int("status", request.Status),
		slog.Duration("elapsed", request.Elapsed), slog.Bool("refusal", request.Refused))
	if c.wiring.Requested != nil {
		c.wiring.Requested(request)
	}
}

// checkHost tells broken URLs from a failing host, by asking again for a page that has
// loaded before. A healthy host's strikes are cleared; a failing one is waited for until
// it recovers or is given up on.
//
// It asks when errors have run on for a while, and when a URL is about to be called
// broken though nothing has loaded since its turn. The result is true for the second.
func (c *siteClient) checkHost(ctx context.Context, failed fetch.Request, v verdict, since turn, first, final bool) (unproven bool, err error) {
	host := c.host(failed.URL)
	if host.witness == "" {
		return false, nil
	}
	probe := fetch.Request{URL: host.witness, Accept: failed.Accept, Cookies: c.cookies}
	if forbidden, err := c.forbidden(ctx, probe); forbidden != nil || err != nil {
		return false, err
	}
	g, mine := host.gate, false
	g.update(func() {
		if first {
			g.failedURLs++
		}
		unproven = final && g.lastServed < since.number
		mine = !g.probing && (unproven || g.strikes >= doubtAt)
		if g.probing = g.probing || mine; mine && g.failedURLs >= v.patience {
			g.strikes = g.options.MaxRefusals
		}
	})
	if !mine {
		return unproven, nil
	}
	defer g.update(func() { g.probing = false })
	for {
		_, v, _, err := c.attempt(ctx, probe, true)
		if err != nil || !v.refusal {
			return unproven, err
		}
	}
}

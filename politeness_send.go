package sitewalk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/hosthealth"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// send repeats a request while it is refused and worth repeating. The error is the context's or the store's.
func (c *siteClient) send(ctx context.Context, req fetch.Request, mayProbe bool) (*fetch.Response, error) {
	last, previous, hadExtraTry := new(fetch.Response), admission{}, false
	for attempt := 1; ; attempt++ {
		resp, v, a, err := c.attempt(ctx, req, false)
		if errors.Is(err, hostqueue.ErrLost) { // The store may only have been slow. If it is down, there is no next turn.
			if resp, v, a, err = c.attempt(ctx, req, false); err != nil {
				err = fmt.Errorf("%w: %w", hostqueue.ErrLost, err)
			}
		}
		final := attempt >= v.Attempts || c.once
		if err == nil && v.Refusal {
			last = resp
			if mayProbe && v.MaxFailedURLs > 0 {
				var hostMayBeDown bool
				hostMayBeDown, err = c.checkHost(ctx, req, v, cmp.Or(previous, a), final && !hadExtraTry && !resp.Challenged)
				if hostMayBeDown { // It may have failed only because the host was down.
					final, hadExtraTry = false, true
				}
			}
		}
		if errors.Is(err, errGivenUp) {
			last.Failure = c.giveUp(req.URL).After(last.Failure)
			return last, nil
		}
		if err != nil || final {
			return resp, err
		}
		// The host's pause starts afresh after any clean response; this URL's keeps growing.
		_ = fetch.Sleep(ctx, doubled(c.options.Backoff, attempt)) // The gate sees the context end.
		previous = a
	}
}

// giveUp returns the failure of a URL whose host is no longer asked, and notes why for the crawl's record.
func (c *siteClient) giveUp(url string) *fetch.Failure {
	why := c.host(url).gate.failure()
	c.givenUpFor.CompareAndSwap(nil, &why)
	return hostGivenUp(url, why)
}

func hostGivenUp(url string, why storage.Reason) *fetch.Failure {
	return fetch.Failf(storage.ReasonHostGivenUp, "%s %s", urls.Host(url), assess.GivenUp(why))
}

func (c *siteClient) attempt(ctx context.Context, req fetch.Request, probe bool) (*fetch.Response, hosthealth.Verdict, admission, error) {
	return c.attemptAs(ctx, req, probe, func(resp *fetch.Response) (v hosthealth.Verdict) {
		// To turn another crawler's name away is an answer, and says nothing of the host's health.
		timedOut := resp.Failure != nil && resp.Failure.Reason == storage.ReasonTimeout
		if req.UserAgent == "" || resp.Throttled() || timedOut {
			v = hosthealth.Judge(resp, probe)
		}
		if !v.Refusal && !probe {
			c.host(req.URL).NoteServed()
		}
		return v
	})
}

// attemptAs sends a request through its host's gate, and tells the gate what judge makes of the response.
func (c *siteClient) attemptAs(
	ctx context.Context, req fetch.Request, probe bool, judge func(*fetch.Response) hosthealth.Verdict,
) (resp *fetch.Response, v hosthealth.Verdict, a admission, err error) {
	host := c.host(req.URL)
	enter := host.gate.enter
	if IsOutsideCheck(ctx) {
		enter = host.gate.enterAsGuest
	}
	a, err = enter(ctx, probe, func(pause Pause) {
		if c.wiring.Paused != nil && !IsOutsideCheck(ctx) {
			pause.Host = urls.Host(req.URL)
			c.wiring.Paused(pause)
		}
	})
	if err != nil {
		return nil, v, a, err
	}
	var answered *hosthealth.Verdict
	defer func() {
		quietUntil := host.gate.leave(a, answered)
		if answered == nil {
			return
		}
		level := slog.LevelDebug
		if v.Refusal {
			level = slog.LevelWarn
		}
		c.wiring.Logger.LogAttrs(ctx, level, "request", slog.String("url", req.URL), slog.Int("status", resp.Status),
			slog.Duration("elapsed", resp.Elapsed), slog.Bool("refusal", v.Refusal))
		if c.wiring.Requested != nil {
			c.wiring.Requested(Request{
				Site: c.site, URL: req.URL, Status: resp.Status, Elapsed: resp.Elapsed,
				Refused: v.Refusal, Pause: max(0, time.Until(quietUntil)), Outside: IsOutsideCheck(ctx),
			})
		}
	}()
	if c.isSiteRead() { // It promises never to overlap another request, so it hangs up if its turn is lost.
		var hangUp context.CancelCauseFunc
		ctx, hangUp = context.WithCancelCause(ctx)
		defer hangUp(nil)
		stop := context.AfterFunc(a.turn, func() { hangUp(context.Cause(a.turn)) })
		defer stop()
	}
	// The wait can be minutes, and permission may have been withdrawn meanwhile.
	failure, err := c.unauthorized(ctx, req.URL)
	if failure != nil || err != nil {
		return &fetch.Response{Failure: failure}, v, a, err
	}
	resp, err = c.http.Get(ctx, req)
	if err != nil {
		return nil, v, a, err
	}
	v = judge(resp)
	answered = &v
	return resp, v, a, nil
}

// probeAfterStrikes refusals in a row make it worth finding out whether the host or the URLs are at fault.
const probeAfterStrikes = 4

type host struct {
	gate *gate
	*hosthealth.Record
}

func (c *siteClient) host(url string) *host {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := urls.BareHost(url)
	if c.hosts[name] == nil {
		config := hostqueue.Config{Store: c.store, Logger: c.wiring.Logger, Single: c.isSiteRead(), Guest: !c.scope.HasHost(url)}
		c.hosts[name] = &host{gate: c.gates.open(url, config), Record: hosthealth.NewRecord()}
	}
	return c.hosts[name]
}

// checkHost tells broken URLs from a failing host, by asking again for a page that has
// loaded before. A healthy host's strikes are cleared; a failing one is waited for until
// it recovers or is given up on. If there is no such page, or only that loads, it samples the queue.
//
// It asks when errors have run on for a while, and when a URL is about to be called
// broken though nothing has loaded since its turn. The result is true for the second.
func (c *siteClient) checkHost(
	ctx context.Context, failed fetch.Request, v hosthealth.Verdict, since admission, final bool,
) (hostMayBeDown bool, err error) {
	h := c.host(failed.URL)
	probe := fetch.Request{URL: h.NoteFailed(failed.URL), Accept: failed.Accept, Cookies: c.cookies}
	if c.once {
		return false, nil
	}
	hasKnownGood := probe.URL != ""
	if hasKnownGood {
		if forbidden, err := c.forbidden(ctx, probe); forbidden != nil || err != nil {
			return false, err
		}
	}
	g, isProber := h.gate, false
	g.update(func() {
		hostMayBeDown = final && hasKnownGood && g.lastServed < since.number
		isProber = !g.probing && (hostMayBeDown || g.strikes >= probeAfterStrikes)
		g.probing = g.probing || isProber
	})
	if !isProber {
		return hostMayBeDown, nil
	}
	defer g.update(func() { g.probing = false })
	if !hasKnownGood { // If no sample loads, the strikes go on to end it.
		_, err := c.sampleQueue(ctx, failed)
		return false, err
	}
	for refused := true; refused; {
		_, answer, _, err := c.attempt(ctx, probe, true)
		if err != nil {
			return hostMayBeDown, err
		}
		refused = answer.Refusal
	}
	if !h.TooManyFailed(v) {
		return hostMayBeDown, nil
	}
	if up, err := c.sampleQueue(ctx, failed); up || err != nil {
		return hostMayBeDown, err
	}
	g.update(func() { g.strikes = g.options.MaxRefusals })
	return hostMayBeDown, errGivenUp
}

// sampleQueue reports whether a host answers for URLs beyond those that are failing.
func (c *siteClient) sampleQueue(ctx context.Context, failed fetch.Request) (up bool, err error) {
	queue, err := c.queued(ctx)
	if err != nil {
		return false, err
	}
	// Another origin's robots.txt may not have been read, and no request for it can start during a probe.
	h, origin := c.host(failed.URL), urls.Origin(failed.URL)
	mayAsk := func(url string) bool {
		if urls.Origin(url) != origin || c.secrets.StillMasked(url) || walk.CheckLink(url, true) != nil {
			return false
		}
		forbidden, err := c.robots.check(ctx, url)
		return forbidden == nil && err == nil
	}
	for _, url := range h.Samples(queue, mayAsk) {
		resp, v, _, err := c.attempt(ctx, fetch.Request{URL: url, Accept: failed.Accept, Cookies: c.cookies}, true)
		up := err == nil && !v.Refusal && resp.Status != 0
		h.NoteSample(url, up)
		if up || err != nil {
			return up, err
		}
	}
	return false, nil
}

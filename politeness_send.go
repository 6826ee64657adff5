package sitewalk

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// verdict is what a response says of its host.
type verdict struct {
	// refusal is true if the host should be left alone for a while.
	refusal    bool
	retryAfter time.Duration
	// attempts is how often a URL that answers so is tried in all.
	attempts int
	// patience is how many URLs in a row may fail so on the word of one page that still
	// loads, since a cache can serve that for a site that is down. At 0 no probe is sent.
	patience int
	// mild keeps the host's pause from growing, for a fault that is likely the URL's own.
	mild bool
}

// judge reads a response. A probe is a request made only to check on the host.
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

// send makes a request, and repeats it while it is refused and worth repeating.
// The error is the context's or the store's.
func (c *siteClient) send(ctx context.Context, req fetch.Request, mayProbe bool) (*fetch.Response, error) {
	last, previous, reprieved := new(fetch.Response), admission{}, false
	for attempt := 1; ; attempt++ {
		resp, v, a, err := c.attempt(ctx, req, false)
		final := attempt >= v.attempts || c.once
		if err == nil && v.refusal {
			last = resp
			if mayProbe && v.patience > 0 {
				var unproven bool
				unproven, err = c.checkHost(ctx, req, v, cmp.Or(previous, a), final && !reprieved && !resp.Challenged)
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
		previous = a
	}
}

// attempt makes one request through its host's gate.
func (c *siteClient) attempt(ctx context.Context, req fetch.Request, probe bool) (resp *fetch.Response, v verdict, a admission, err error) {
	host := c.host(req.URL)
	a, err = host.gate.enter(ctx, probe)
	if err != nil {
		return nil, v, a, err
	}
	var answered *verdict
	defer func() {
		quietUntil := host.gate.leave(a, answered)
		if answered != nil {
			c.report(ctx, Request{
				Site: c.site, URL: req.URL, Status: resp.Status, Elapsed: resp.Elapsed,
				Refused: v.refusal, Pause: max(0, time.Until(quietUntil)),
			})
		}
	}()
	if c.strict() { // It promises never to overlap another request, so it hangs up if its turn is lost.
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
	// To turn another crawler's name away is an answer, and says nothing of the host's health.
	timedOut := resp.Failure != nil && resp.Failure.Reason == storage.ReasonTimeout
	if req.UserAgent == "" || resp.Throttled() || timedOut {
		v = judge(resp, probe)
	}
	answered = &v
	if !v.refusal && !probe {
		host.noteServed()
	}
	return resp, v, a, nil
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

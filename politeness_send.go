package sitewalk

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/hosthealth"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// send makes a request, and repeats it while it is refused and worth repeating.
// The error is the context's or the store's.
func (c *siteClient) send(ctx context.Context, req fetch.Request, mayProbe bool) (*fetch.Response, error) {
	last, previous, hadExtraTry := new(fetch.Response), admission{}, false
	for attempt := 1; ; attempt++ {
		resp, v, a, err := c.attempt(ctx, req, false)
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
func (c *siteClient) attempt(
	ctx context.Context, req fetch.Request, probe bool,
) (resp *fetch.Response, v hosthealth.Verdict, a admission, err error) {
	host := c.host(req.URL)
	a, err = host.gate.enter(ctx, probe)
	if err != nil {
		return nil, v, a, err
	}
	var answered *hosthealth.Verdict
	defer func() {
		quietUntil := host.gate.leave(a, answered)
		if answered != nil {
			c.report(ctx, Request{
				Site: c.site, URL: req.URL, Status: resp.Status, Elapsed: resp.Elapsed,
				Refused: v.Refusal, Pause: max(0, time.Until(quietUntil)),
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
	// To turn another crawler's name away is an answer, and says nothing of the host's health.
	timedOut := resp.Failure != nil && resp.Failure.Reason == storage.ReasonTimeout
	if req.UserAgent == "" || resp.Throttled() || timedOut {
		v = hosthealth.Judge(resp, probe)
	}
	answered = &v
	if !v.Refusal && !probe {
		host.NoteServed()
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

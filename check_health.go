package sitewalk

import (
	"context"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/check"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// maxGuestWait is the longest that a check waits between two requests to an outside host, and on one that only fails.
const maxGuestWait = time.Minute

// checkHealth is how a host has been answering a check.
type checkHealth struct {
	// failures counts its latest answers in a row that showed it to be failing, and lost is the time that those cost.
	failures int
	lost     time.Duration
	last     *check.Answer
	// answered is true once it has done anything else, and wantsRest once it has asked for too long a pause.
	answered, wantsRest bool
}

// health changes or reads the record of a URL's host, and returns a copy.
func (k *checker) health(url string, change func(*checkHealth)) checkHealth {
	k.mu.Lock()
	defer k.mu.Unlock()
	h := k.healths[urls.BareHost(url)]
	if change != nil {
		change(&h)
		k.healths[urls.BareHost(url)] = h
	}
	return h
}

// givenUp returns the answer for a hop whose host is no longer asked, or nil.
func (k *checker) givenUp(hop check.Hop) *check.Answer {
	h := k.health(hop.URL, nil)
	tooMany, tooLong := h.failures >= k.options.MaxRefusals, h.lost > maxGuestWait
	if tooMany && (tooLong || !hop.Insist) || tooLong && !h.answered && !k.scope.HasHost(hop.URL) {
		return check.Unasked(hostGivenUp(hop.URL, h.last.Failure.Reason), h.last)
	}
	return nil
}

// noteHealth counts a host's failures in a row, and pauses after each unless it has been down for days.
func (k *checker) noteHealth(ctx context.Context, hop check.Hop, resp *fetch.Response, answer *check.Answer) error {
	k.health(hop.URL, func(h *checkHealth) {
		if !answer.HostFailed() && !resp.Throttled() {
			*h = checkHealth{answered: true, wantsRest: h.wantsRest}
			return
		}
		if answer.HostFailed() {
			h.failures++
		}
		h.lost += max(resp.Elapsed, resp.RetryAfter())
		h.last = answer
	})
	if !answer.HostFailed() || hop.Insist && answer.Failed() {
		return nil
	}
	return fetch.Sleep(ctx, k.options.Backoff)
}

package sitewalk

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/check"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// originRules is what an origin's robots.txt means for a check.
type originRules struct {
	loaded chan struct{} // closed once the other fields are set
	err    error

	// robots is nil if it need not be obeyed. If ban is set, it is the answer for every URL.
	robots *Robots
	ban    *check.Answer
	// isUp is set once the origin has served a URL though its robots.txt fails.
	isUp atomic.Bool
}

// robotsRefusal returns the answer for a request that robots.txt forbids, or whose origin was found down in asking for that.
func (k *checker) robotsRefusal(ctx context.Context, req fetch.Request) (*check.Answer, error) {
	origin := urls.Origin(req.URL)
	k.mu.Lock()
	rules, known := k.rules[origin]
	if !known {
		rules = &originRules{loaded: make(chan struct{}), err: fetch.ErrPanicked}
		k.rules[origin] = rules
	}
	k.mu.Unlock()
	if known {
		<-rules.loaded // The load ends with the same context.
	} else {
		defer close(rules.loaded)
		rules.err = k.loadRules(ctx, origin, req.Guard != nil, rules)
	}
	if rules.isUp.Load() {
		return &check.Answer{Failure: rules.ban.Failure}, nil
	}
	if rules.err != nil || rules.robots == nil {
		return rules.ban, rules.err
	}
	if failure := k.disallowed(rules.robots, k.http.Target(req)); failure != nil {
		return &check.Answer{Failure: failure}, nil
	}
	return nil, nil
}

func (k *checker) noteOriginUp(url string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.rules[urls.Origin(url)].isUp.Store(true)
}

func (k *checker) loadRules(ctx context.Context, origin string, publicOnly bool, rules *originRules) error {
	onSite := k.scope.HasHost(origin)
	if onSite && k.options.IgnoreRobots {
		return nil
	}
	if policy := k.robots.allowing(origin); policy != nil && onSite {
		rules.robots = policy.robots
		return nil
	}
	policy := &robotsPolicy{file: storage.RobotsFile{URL: origin + "/robots.txt"}}
	last := new(check.Answer)
	get := func(ctx context.Context, req fetch.Request) (resp *fetch.Response, err error) {
		publicOnly = publicOnly || last.Public
		if publicOnly {
			req.Guard = k.publicGuard(req.URL)
		}
		resp, last, err = k.getRobots(ctx, req)
		return resp, err
	}
	if _, err := k.readRobots(ctx, policy, k.session, get); err != nil {
		return err
	}
	rules.ban = k.robotsBan(policy, last)
	if rules.ban == nil {
		rules.robots = policy.robots
	}
	return nil
}

func (k *checker) getRobots(ctx context.Context, req fetch.Request) (*fetch.Response, *check.Answer, error) {
	if failure, err := k.unauthorized(k.mark(ctx, req.URL), req.URL); failure != nil || err != nil {
		return &fetch.Response{Failure: failure}, &check.Answer{Failure: failure}, err
	}
	resp, answer, err := k.exchange(ctx, req)
	if err == nil && answer.WorthRetrying() {
		return k.exchange(ctx, req)
	}
	return resp, answer, err
}

// robotsBan applies a policy's Crawl-delay, and returns the answer for all of its origin's URLs if none may be requested.
// Only an origin that cannot be reached at all has failed. One whose robots.txt errs or hangs may be down, or may not.
func (k *checker) robotsBan(policy *robotsPolicy, last *check.Answer) *check.Answer {
	switch {
	case policy.isUnreachable(), policy.file.Reason == storage.ReasonDNS && policy.file.FinalURL == "":
		return last
	case last.Blocked():
		return &check.Answer{Failure: fetch.Failf(last.Failure.Reason, "robots.txt could not be read: %s", last.Failure.Detail)}
	}
	var failure *fetch.Failure
	if k.scope.HasHost(policy.file.URL) {
		failure = k.robots.apply(policy)
	} else {
		failure = k.obey(policy, k.guestDelayLimit(), CrawlDelayStop)
	}
	switch {
	case failure == nil:
		return nil
	case policy.file.Unreadable:
		return check.Unasked(failure, last)
	}
	return &check.Answer{Failure: failure}
}

// guestDelayLimit is the longest Crawl-delay of an outside host that is waited out. None is cut short, as the site's may be.
func (k *checker) guestDelayLimit() time.Duration {
	if k.options.LongCrawlDelay == CrawlDelayStop || !over(maxGuestWait, k.options.MaxCrawlDelay) {
		return k.options.MaxCrawlDelay
	}
	return maxGuestWait
}

package sitewalk

import (
	"context"
	"errors"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/crawl/check"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hosthealth"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

type outsideCheckKey struct{}

// IsOutsideCheck reports whether [Wiring.Authorize] is being asked about a check's request to a host that is not the
// site's. Its owner has not asked for the crawl, and gets one request for each URL that the site's pages name.
func IsOutsideCheck(ctx context.Context) bool {
	outside, _ := ctx.Value(outsideCheckKey{}).(bool)
	return outside
}

// checker makes the requests of a check. It leaves the crawl's record of robots.txt files and of its hosts' health alone.
type checker struct {
	*siteClient
	network *check.Network
	// session is the start page's cookies, if the site's pages needed them.
	session *fetch.Cookies
	// crawled has the URLs that the crawl left out, to which no redirect is followed.
	crawled *model.Site
	watch   *checkWatch // nil for an outside host

	mu      sync.Mutex
	rules   map[string]*originRules
	healths map[string]checkHealth
}

// through returns a checker for the same check that sends with another client.
func (k *checker) through(client *siteClient) *checker {
	return &checker{
		siteClient: client, network: k.network, session: k.session, crawled: k.crawled,
		rules: map[string]*originRules{}, healths: map[string]checkHealth{},
	}
}

// signIn gets the cookies of the start page. It is called before the first request.
func (k *checker) signIn(ctx context.Context) error {
	if k.session != nil {
		return nil
	}
	get := func(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
		if !k.scope.HasHost(req.URL) {
			return &fetch.Response{Failure: k.scope.admitStart(req.URL)}, nil
		}
		if refusal, err := k.refusal(ctx, req); refusal != nil || err != nil {
			return &fetch.Response{Failure: fetch.Failf(storage.ReasonUnauthorized, "it may not be requested")}, err
		}
		resp, _, err := k.exchange(ctx, req)
		if err == nil && resp.Cookies != nil {
			k.session = resp.Cookies
		}
		return resp, err
	}
	_, _, _, err := fetch.Follow(ctx, check.Hop{URL: k.start, Role: storage.RoleLink}.Request(), k.options.MaxRedirects, get)
	return err
}

// ask makes a hop's request, or answers why not. The error is the context's, the store's or an [ErrHalt].
func (k *checker) ask(ctx context.Context, hop check.Hop) (*check.Answer, error) {
	req := k.request(hop)
	if failure := k.unfit(hop, req); failure != nil {
		return &check.Answer{Failure: failure}, nil
	}
	refusal, err := k.refusal(ctx, req)
	despiteRobots := refusal != nil && refusal.HostDown && hop.Insist
	if err != nil || refusal != nil && !despiteRobots {
		return refusal, err
	}
	if answer := k.givenUp(hop); answer != nil {
		return answer, nil
	}
	resp, answer, err := k.exchange(ctx, req)
	if err != nil {
		return nil, err
	}
	if k.scope.HasHost(hop.URL) {
		if failure, err := k.watch.excuse(ctx, hop.URL, resp); failure != nil || err != nil {
			return &check.Answer{Failure: failure}, err
		}
	}
	if despiteRobots && answer.Succeeded() {
		k.noteOriginUp(hop.URL)
	}
	return answer, k.noteHealth(ctx, hop, resp, answer)
}

func (k *checker) request(hop check.Hop) fetch.Request {
	req := hop.Request()
	req.Cookies = k.session.And(hop.Cookies)
	if hop.PublicOnly {
		req.Guard = k.publicGuard(hop.URL)
	}
	return req
}

// publicGuard returns what keeps a stranger's redirect from private addresses, if the options leave those open for the site's sake.
func (k *checker) publicGuard(url string) *fetch.Guard {
	if !k.options.AllowPrivate || k.scope.HasHost(url) {
		return nil
	}
	return fetch.NewGuard(k.wiring.Transport, k.wiring.Resolver)
}

// unfit returns why a hop is not requested whatever its host says, or nil.
func (k *checker) unfit(hop check.Hop, req fetch.Request) *fetch.Failure {
	switch {
	case urls.TooLong(hop.URL):
		return checkLength(hop.URL)
	case k.secrets.StillMasked(k.http.Target(req)):
		return fetch.Failf(storage.ReasonSecretInURL, "it has a secret in it, which cannot be stored")
	case k.crawled.Row(hop.URL).LeftOut():
		return skippedByFollow()
	case hop.IsLink():
		return walk.CheckLink(hop.URL, false)
	}
	return walk.CheckAction(hop.URL)
}

// refusal returns the answer for a request that may not be made, or nil.
func (k *checker) refusal(ctx context.Context, req fetch.Request) (*check.Answer, error) {
	if failure, err := k.unauthorized(k.mark(ctx, req.URL), req.URL); failure != nil || err != nil {
		return &check.Answer{Failure: failure}, err
	}
	if failure := req.Guard.Check(ctx, req.URL); failure != nil {
		return &check.Answer{Failure: failure}, nil
	}
	return k.robotsRefusal(ctx, req)
}

func (k *checker) mark(ctx context.Context, url string) context.Context {
	return context.WithValue(ctx, outsideCheckKey{}, !k.scope.HasHost(url))
}

// exchange sends one request through its host's gate, and shows the answer to the network.
func (k *checker) exchange(ctx context.Context, req fetch.Request) (*fetch.Response, *check.Answer, error) {
	if k.health(req.URL, nil).wantsRest {
		return notSent(req, storage.ReasonThrottled)
	}
	// A cookie's Domain, and its blindness to ports and schemes, would take the site's further than its secret headers go.
	req.Cookies = req.Cookies.SetBy(func(from string) bool {
		return !k.scope.HasHost(from) || k.scope.HasHost(req.URL) && (urls.IsHTTPS(req.URL) || !urls.IsHTTPS(from))
	})
	req.Anonymous = !k.scope.HasHost(req.URL)
	var route fetch.Route
	started := k.network.Now()
	resp, err := k.attemptInTurn(route.Trace(k.mark(ctx, req.URL)), req)
	if errors.Is(err, errGivenUp) {
		return notSent(req, k.host(req.URL).gate.failure())
	}
	if err != nil {
		return nil, nil, err
	}
	resp.Failure = route.Explain(resp.Failure)
	if req.Anonymous && resp.Throttled() && resp.RetryAfter() > maxGuestWait {
		k.health(req.URL, func(h *checkHealth) { h.wantsRest = true })
	}
	answer := check.NewAnswer(req, resp)
	answer.Public = k.options.AllowPrivate && req.Anonymous && (route.Public() || k.redirectsFromPublic(ctx, req.URL, resp))
	k.network.Observe(ctx, req.URL, started, answer, resp.TLS != nil && k.own != nil)
	return resp, answer, context.Cause(ctx)
}

func (k *checker) attemptInTurn(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	attempt := func() (*fetch.Response, error) {
		resp, _, _, err := k.attemptAs(ctx, req, false, judgeThrottling)
		return resp, err
	}
	if req.Anonymous {
		return attempt()
	}
	return k.inTurn(ctx, attempt)
}

// judgeThrottling has the gate, which crawls share, back off only if the host asks for that.
func judgeThrottling(resp *fetch.Response) hosthealth.Verdict {
	if !resp.Throttled() {
		return hosthealth.Verdict{}
	}
	return hosthealth.Judge(resp, false)
}

// notSent is the answer of a host that has refused too often, or asked for too long a pause.
func notSent(req fetch.Request, why storage.Reason) (*fetch.Response, *check.Answer, error) {
	failure := hostGivenUp(req.URL, why)
	return &fetch.Response{Failure: failure}, &check.Answer{Failure: failure}, nil
}

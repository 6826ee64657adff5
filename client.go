package sitewalk

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

// siteClient makes one crawl's requests: authorised, checked against robots.txt and paced. It is safe for concurrent use.
type siteClient struct {
	*Crawler
	http    *fetch.Client
	own     *fetch.Transport // nil if the wiring has a transport
	site    string
	start   string   // with placeholders for its tokens, as every URL is outside package fetch
	list    []string // Options.URLs, resolved
	guessed bool     // the start URL's scheme
	scope   *scope
	secrets secret.Set
	jar     *siteJar // nil if the wiring has none
	robots  *robotsCache
	// chosen are the paths and queries that the user named. Those are requested even if they look like actions.
	chosen map[string]bool
	// cookies go with every request. There are none unless the whole site turns back a visitor without the start page's.
	cookies *fetch.Cookies
	// queued lists the URLs that the crawl has yet to visit. Outside a crawl there are none.
	queued func(context.Context) ([]storage.QueuedURL, error)
	// once is true if no request is ever repeated.
	once bool
	// sendRobots, if set, makes the requests for robots.txt files and for what they redirect to.
	sendRobots func(context.Context, fetch.Request) (*fetch.Response, error)
	// givenUpFor is how the first host that was given up on last failed.
	givenUpFor atomic.Pointer[storage.Reason]

	mu    sync.Mutex
	hosts map[string]*host
}

func (c *Crawler) newSiteClient(ctx context.Context, site string, start urls.Typed) (*siteClient, error) {
	if err := c.checkTransport(); err != nil {
		return nil, err
	}
	client := &siteClient{
		Crawler: c, site: site, start: secret.Conceal(start.URL), guessed: start.Guessed,
		scope: newScope(start.URL, c.options),
	}
	client.queued = func(context.Context) ([]storage.QueuedURL, error) { return nil, nil }
	if c.wiring.Authorize != nil {
		if err := c.wiring.Authorize(ctx, site, client.start); err != nil {
			return nil, fmt.Errorf("not authorised to read %s: %w", client.start, err)
		}
	} else if client.isSiteRead() {
		return nil, errors.New("a site read needs an authoriser, to confirm that the site's owner allows it")
	}
	var secrets http.Header
	var err error
	if c.wiring.SecretHeaders != nil {
		secrets, err = c.wiring.SecretHeaders(ctx, site)
	}
	if err == nil {
		client.secrets, err = secret.New(start, secrets)
		client.secrets.Subdomains = c.wiring.SecretsToSubdomains && client.scope.HasSubdomains()
	}
	if err != nil {
		return nil, fmt.Errorf("the secret headers of %s: %w", site, err)
	}
	client.list, err = client.scope.resolveList(start.URL, c.options.URLs)
	if err != nil {
		return nil, err
	}
	client.chosen = map[string]bool{urls.RequestURI(client.start): true}
	for i, url := range client.list {
		client.list[i] = client.secrets.AddListed(url)
		client.chosen[urls.RequestURI(client.list[i])] = true
	}
	client.openJar()
	client.connect()
	if err := client.wrapTransport(); err != nil {
		return nil, err
	}
	return client, nil
}

// connect gives the client its connections, and starts its record of hosts and of their robots.txt files.
func (c *siteClient) connect() {
	c.hosts = map[string]*host{}
	c.robots = &robotsCache{siteClient: c, policies: map[string]*robotsPolicy{}, fetched: map[string]*robotsPolicy{}}
	c.newHTTP()
}

// fork returns a client for the same site that has no cookies but the jar's, and hosts and connections of its own to close.
func (c *siteClient) fork() *siteClient {
	fork := &siteClient{
		Crawler: c.Crawler, site: c.site, start: c.start, scope: c.scope, secrets: c.secrets, chosen: c.chosen, queued: c.queued,
	}
	fork.jar = c.jar
	fork.connect()
	fork.http.Wrapper = c.http.Wrapper
	if fork.own != nil {
		fork.own.ReadBufferSize = 2 << 10 // It reads little but headers, and there are hundreds of it.
	}
	return fork
}

func (c *siteClient) isSiteRead() bool { return c.options.Profile == ProfileSiteRead }

func (c *siteClient) close() {
	c.gates.close(c.hosts)
	if c.own != nil {
		c.own.Close()
	}
}

// get makes a request in scope, or returns a response whose Failure says why not.
func (c *siteClient) get(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	if forbidden, err := c.forbidden(ctx, req); forbidden != nil || err != nil {
		return &fetch.Response{Failure: forbidden}, err
	}
	return c.sendInTurn(ctx, req)
}

func (c *siteClient) sendInTurn(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	return c.inTurn(ctx, func() (*fetch.Response, error) { return c.send(ctx, req, true) })
}

func (c *siteClient) forbidden(ctx context.Context, req fetch.Request) (*fetch.Failure, error) {
	target := c.http.Target(req)
	if c.secrets.StillMasked(target) {
		return fetch.Failf(storage.ReasonSecretInURL, "it has a secret in it, which cannot be stored"), nil
	}
	if failure := walk.CheckAction(req.URL); failure != nil && !c.chosen[urls.RequestURI(req.URL)] {
		return failure, nil
	}
	if failure, err := c.unauthorized(ctx, req.URL); failure != nil || err != nil {
		return failure, err
	}
	return c.robots.check(ctx, target)
}

func (c *siteClient) unauthorized(ctx context.Context, url string) (*fetch.Failure, error) {
	if c.wiring.Authorize == nil {
		return nil, nil
	}
	err := c.wiring.Authorize(ctx, c.site, url)
	if err == nil || errors.Is(err, ErrHalt) {
		return nil, err
	}
	failure := fetch.Failf(storage.ReasonUnauthorized, "not authorised: %v", err)
	failure.Cause = c.secrets.MaskedError(err)
	if c.wiring.HideErrors {
		failure.Detail = fetch.PublicDetail(failure.Reason, failure.Detail)
		c.logHidden(ctx, url, failure.Cause)
	}
	return failure, ctx.Err() // An authoriser that was interrupted has not said no.
}

// logHidden logs an error that [Wiring.HideErrors] keeps out of the store.
func (c *siteClient) logHidden(ctx context.Context, url string, err error) {
	c.wiring.Logger.InfoContext(ctx, "a URL was not read", "site", c.site, "url", url, "error", err)
}

func (c *siteClient) detail(failure *fetch.Failure) string {
	if c.options.Keep == KeepMinimal {
		return fetch.MinimalDetail(failure.Reason, failure.Detail)
	}
	return failure.Detail
}

func (c *Crawler) open(ctx context.Context, site, url string) (*siteClient, error) {
	if err := c.Validate(site, url); err != nil {
		return nil, err
	}
	start, _ := parseStart(url) // It has been validated.
	start.URL = urls.Ignored(c.options.IgnoreParams).Drop(start.URL)
	return c.newSiteClient(ctx, site, start)
}

func (c *siteClient) newWalker() *walk.Walker {
	o := c.options
	visitor := &record.Visitor{
		Get: c.get, Internal: c.scope.HasHost, Agent: strings.ToLower(o.UserAgent.Name),
		MaxBytes: o.MaxPageBytes, MaxLinks: o.MaxLinks, MaxText: o.MaxTextBytes,
		KeepHTML: o.Keep == KeepHTML, Minimal: o.Keep == KeepMinimal, ParseBudget: record.NewParseBudget(), Analyzers: c.analyzers(),
		Ignored: o.IgnoreParams, SignedIn: c.secrets.HasSession(), Readers: c.readers(),
	}
	return &walk.Walker{Visitor: visitor, MaxRedirects: o.MaxRedirects}
}

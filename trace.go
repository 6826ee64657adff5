package sitewalk

import (
	"context"
	"iter"
	"net/http"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/crawl/check"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Trace follows each URL of a list through its redirects outside any crawl, and yields the results in the list's order.
// A page that refreshes to another within 30 seconds counts as a redirect, and its hop has the page's own status.
// One that says it was not found ends with [storage.ReasonBadResponse].
//
// Requests go only to the hosts of the list, of the targets and of [Options.Hosts], each with its www twin. A redirect to any other
// ends with [storage.ReasonOutOfScope], and a robots.txt that redirects there counts as missing. The targets are not
// requested unless a redirect leads to them.
//
// Requests are authorised, checked against robots.txt, paced and repeated as a crawl's are, and no host waits for another.
// Each host is a site of its own to the [Wiring], under its [SiteKey], and credentials in a URL go to that URL's host alone.
// A failed request is a result. An error is the last item, and matches [ErrInvalid] if a URL is none.
func (c *Crawler) Trace(ctx context.Context, list, targets []string) iter.Seq2[storage.CheckResult, error] {
	return func(yield func(storage.CheckResult, error) bool) {
		named, err := parseAll(slices.Concat(list, targets, c.options.Hosts))
		t := tracer{}
		defer t.close()
		if err == nil {
			err = t.open(ctx, c, named)
		}
		if err != nil {
			yield(storage.CheckResult{}, err)
			return
		}
		links := make([]urls.Target, len(list))
		for i, url := range named[:len(list)] {
			links[i].URL = new(secret.Set).AddListed(url.URL)
			if links[i].URL != url.Exact {
				links[i].Exact = url.Exact
			}
		}
		check.Trace(ctx, t, c.options.MaxPerHost, links)(yield)
	}
}

func parseAll(list []string) (parsed []urls.Typed, err error) {
	parsed = make([]urls.Typed, len(list))
	for i, url := range list {
		if parsed[i], err = parseStart(url); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

// tracer has the hosts that a trace may request, by their site keys.
type tracer map[string]tracedHost

func (t tracer) open(ctx context.Context, c *Crawler, named []urls.Typed) error {
	for site, start := range startsOf(named) {
		refusal, err := (&siteClient{Crawler: c, site: site}).unauthorized(ctx, start.URL)
		if err != nil {
			return err
		}
		host := tracedHost{refusal: refusal}
		if refusal == nil {
			if host.client, err = c.forTracing(site).newSiteClient(ctx, site, start); err != nil {
				return err
			}
			host.client.sendRobots = t.sendRobots
		}
		t[site] = host
	}
	for _, url := range named {
		if client := t[urls.BareHost(url.URL)].client; client != nil {
			client.chosen[urls.RequestURI(url.URL)] = true
		}
	}
	return nil
}

// forTracing returns the crawler with the options for one of a trace's hosts.
func (c *Crawler) forTracing(site string) *Crawler {
	options, scoped := *c.options, *c
	options.Scope, options.Hosts, options.URLs = ScopeHost, nil, nil
	options.AllowPrivate = options.AllowPrivate || c.wiring.TracePrivate != nil && c.wiring.TracePrivate(site)
	scoped.options = &options
	return &scoped
}

// startsOf returns the root of each host, with any credentials that were given for it. It is https if any of the host's
// URLs is, which keeps its secrets off http.
func startsOf(named []urls.Typed) map[string]urls.Typed {
	starts := map[string]urls.Typed{}
	for _, url := range named {
		site := urls.BareHost(url.URL)
		start, known := starts[site]
		if !known || urls.IsHTTPS(url.URL) {
			start.URL = urls.Origin(url.URL) + "/"
		}
		if start.User == nil {
			start.User = url.User
		}
		starts[site] = start
	}
	return starts
}

func (t tracer) close() {
	for _, host := range t {
		if host.client != nil {
			host.client.close()
		}
	}
}

// sendRobots leaves each hop to its own host's client, as an old host's robots.txt is often redirected with all the rest.
func (t tracer) sendRobots(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	client := t[urls.BareHost(req.URL)].client
	if client == nil {
		return &fetch.Response{Status: http.StatusNotFound}, nil
	}
	return client.send(ctx, req, false)
}

func (t tracer) Open(url string) check.Host {
	if host, isNamed := t[urls.BareHost(url)]; isNamed {
		return host
	}
	return tracedHost{refusal: fetch.Failf(storage.ReasonOutOfScope, "%s is not among the hosts to request", urls.Host(url))}
}

func (tracer) Judge(_ context.Context, chain *check.Chain, _ *storage.CheckResult) (storage.CheckResult, error) {
	return chain.Result(nil, journal.Now()), nil
}

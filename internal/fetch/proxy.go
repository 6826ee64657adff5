package fetch

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// lookupLife is how long the addresses of a name are used before it is looked up again.
const lookupLife = 30 * time.Second

// proxy takes a transport's connections through a proxy, and guards their targets, which the dialer never sees.
type proxy struct {
	url          *url.URL
	resolver     *net.Resolver
	allowPrivate bool
	// timeout is that of a request, or 0 for none.
	timeout time.Duration
	lookups sync.Map // a lookup by host name
}

type lookup struct {
	addrs   []netip.Addr
	expires time.Time
}

// UseProxy sends every request through a proxy from [ParseProxy], which may itself be on a private address.
// It is called before the first request.
func (t *Transport) UseProxy(through *url.URL) {
	p := &proxy{url: through, resolver: t.resolver, allowPrivate: t.allowPrivate, timeout: t.timeout}
	t.proxy = p
	t.dial = p.dial
	t.Proxy = func(req *http.Request) (*url.URL, error) {
		if !p.forwards(req) {
			return nil, nil
		}
		return &url.URL{Scheme: "http", User: through.User, Host: through.Host}, nil // Any TLS is added by dial.
	}
}

// forwards reports whether a request is handed to the proxy, and not sent through a tunnel. Few allow one to port 80.
func (p *proxy) forwards(req *http.Request) bool { return p.isHTTP() && req.URL.Scheme == "http" }

func (p *proxy) isHTTP() bool { return strings.HasPrefix(p.url.Scheme, "http") }

func (p *proxy) String() string { return p.url.Scheme + "://" + p.url.Host }

func (p *proxy) roundTrip(transport *http.Transport, req *http.Request) (*http.Response, error) {
	if !p.allowPrivate {
		if _, err := p.lookUp(req.Context(), req.URL.Hostname()); err != nil {
			return nil, unsent(req, err)
		}
	}
	if !p.forwards(req) {
		return transport.RoundTrip(req)
	}
	// Left to itself, net/http would name the request's Host, which was not checked, or for an opaque URL no host at all.
	resp, err := transport.RoundTrip(withURL(req, absoluteForm(req.URL)))
	if err != nil {
		return nil, err
	}
	if isProxysOwn(resp) {
		_ = resp.Body.Close()
		return nil, p.refusal(resp.StatusCode, req.URL.Host)
	}
	resp.Request = req
	return resp, nil
}

// isProxysOwn reports whether the answer to a forwarded request may not be the site's. Nothing tells whose a 502 or 504 is.
func isProxysOwn(resp *http.Response) bool {
	owned := resp.Header.Get("X-Squid-Error") != "" || strings.Contains(resp.Header.Get("Proxy-Status"), "error=")
	return owned && resp.StatusCode >= 400 ||
		slices.Contains([]int{http.StatusProxyAuthRequired, http.StatusBadGateway, http.StatusGatewayTimeout}, resp.StatusCode)
}

// refusal returns what a status from the proxy means for a request to a host.
func (p *proxy) refusal(status int, host string) error {
	switch {
	case status != http.StatusProxyAuthRequired:
		return unconnected(host, StatusLine(status))
	case p.url.User == nil:
		return haltf("the proxy %s needs credentials (%s)", p, StatusLine(status))
	}
	return haltf("the proxy %s does not accept the credentials (%s)", p, StatusLine(status))
}

// unconnected is the failure of a request that the proxy could not or would not pass on. It says nothing of the host.
func unconnected(host, why string) *Failure {
	return unreachable(storage.ReasonProxy, "the proxy gave no answer from %s: %s", host, why)
}

// lookUp returns the addresses of a host, or why it may not be requested. One that has none here may have a private one there.
func (p *proxy) lookUp(ctx context.Context, host string) ([]netip.Addr, error) {
	if known, _ := p.lookups.Load(host); known != nil {
		if found, _ := known.(lookup); time.Now().Before(found.expires) {
			return found.addrs, nil
		}
	}
	addrs, err := p.resolver.LookupNetIP(ctx, "ip", host)
	if !p.allowPrivate {
		failure := refuseAny(addrs)
		if failure == nil && urls.IsLoopback("http://"+strings.ToLower(host)+"/") {
			failure = privateAddress(host)
		}
		if failure != nil {
			return nil, failure
		}
	}
	if err != nil {
		return nil, err
	}
	p.lookups.Store(host, lookup{addrs, time.Now().Add(lookupLife)})
	return addrs, nil
}

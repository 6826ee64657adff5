package sitewalk

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// newHTTP gives the client its guarded transport: the wiring's, or one of its own.
func (c *siteClient) newHTTP() {
	o := c.options
	transport := c.wiring.Transport
	if transport == nil {
		c.own = fetch.NewTransport(c.wiring.Resolver, o.AllowPrivate, o.MaxPerHost, o.Timeout)
		transport = c.own
	}
	if o.Proxy != "" {
		proxy, _ := fetch.ParseProxy(o.Proxy) // It has been validated, and so has the absence of another transport.
		c.own.UseProxy(proxy)
	}
	c.http = fetch.NewClient(transport, o.UserAgent.String(), o.Timeout, c.secrets)
	if c.jar != nil {
		c.http.Jar = c.jar.Jar
	}
	c.http.NeverResend = c.isSiteRead()
	c.http.Halt = ErrHalt
	if c.wiring.HideErrors && (c.own == nil || c.wiring.WrapTransport != nil) {
		c.http.Withheld = c.logHidden
	}
	// A wrapper may answer by itself, out of the dialer's sight.
	if !o.AllowPrivate && (c.own == nil || c.wiring.WrapTransport != nil) {
		c.http.Guard = fetch.NewGuard(transport, c.wiring.Resolver)
	}
}

// wrapTransport calls [Wiring.WrapTransport]. The client's forks share the result.
func (c *siteClient) wrapTransport() (err error) {
	if c.wiring.WrapTransport == nil {
		return nil
	}
	if c.http.Wrapper, err = c.http.NewWrapper(c.wiring.WrapTransport); err != nil {
		c.close()
		return fmt.Errorf("%w wiring WrapTransport: %w", ErrInvalid, err)
	}
	return nil
}

// checkTransport refuses a proxy that would not be used.
func (c *Crawler) checkTransport() error {
	if c.options.Proxy != "" && c.wiring.Transport != nil {
		return invalidOption("Proxy", "Wiring.Transport replaces the transport that would use it; use WrapTransport")
	}
	return checkProxy(c.options.Proxy)
}

func checkProxy(proxy string) error {
	if proxy == "" {
		return nil
	}
	if _, err := fetch.ParseProxy(proxy); err != nil {
		return invalidOption("Proxy", "%v", err)
	}
	return nil
}

// redirectsFromPublic reports whether a public host has redirected a request whose route the proxy or the wrapper may hide.
func (c *siteClient) redirectsFromPublic(ctx context.Context, url string, resp *fetch.Response) bool {
	hidden := c.options.Proxy != "" || c.http.Wrapper != nil && c.own != nil
	return hidden && resp.Redirected() && !fetch.IsPrivateHost(ctx, c.wiring.Resolver, urls.Hostname(url))
}

// noteTransport records what stands between the crawl and the server, and may render its pages.
func (r *run) noteTransport() {
	var kind string
	switch isOpaque, isWrapped := fetch.IsOpaque(r.wiring.Transport), r.wiring.WrapTransport != nil; {
	case isOpaque && isWrapped:
		kind = "custom, wrapped"
	case isOpaque:
		kind = "custom"
	case isWrapped:
		kind = "wrapped"
	}
	crawl := &r.journal.Crawl
	if r.resumed && crawl.Transport != kind {
		kind = "mixed"
	}
	crawl.Transport = kind
}

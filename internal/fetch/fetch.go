// Package fetch makes single HTTP requests. It knows nothing of pacing, scope or
// redirects, and reports every failure as data.
package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Client sends the requests of one crawl.
type Client struct {
	// http.Client fails on a Location that browsers accept, even when told not to follow it.
	transport http.RoundTripper
	userAgent string
	timeout   time.Duration
	secrets   secret.Set
	// NeverResend gives each request a connection of its own. When a server drops one that has been used
	// before, net/http sends the request again at once and does not say so.
	NeverResend bool
	// Guard, if set, keeps the transport from private addresses.
	Guard *Guard
	// Wrapper, if set, is given every request in place of the transport.
	Wrapper *Wrapper
	// Halt is matched by the errors that are no URL's failure, such as that of a proxy that is down.
	Halt error
	// Withheld, if set, is given the transport's errors that a failure would quote, and the failure has fixed words instead.
	Withheld func(ctx context.Context, url string, err error)
	// Jar, if set, has the cookies of the site.
	Jar *Jar
}

// NewClient returns a client. A timeout of 0 or less is none.
func NewClient(transport http.RoundTripper, userAgent string, timeout time.Duration, secrets secret.Set) *Client {
	return &Client{transport: transport, userAgent: userAgent, timeout: timeout, secrets: secrets}
}

// Request is a GET, or a HEAD.
type Request struct {
	// URL is normalised, and is sent as it is but for its placeholders; see [Client.Target].
	URL string
	// Exact, if set, is sent in its place: the URL with the session id that a redirect gave it.
	Exact string
	// Head asks for the header alone.
	Head bool
	// UserAgent, if set, is sent in place of the client's.
	UserAgent string
	Accept    string
	Header    http.Header
	Cookies   *Cookies
	// Anonymous leaves out the secret headers, whichever host it is for.
	Anonymous bool
	// Read, if set, gets a 2xx response's decoded body within the timeout. What it leaves is never downloaded.
	Read func(resp *Response, body io.Reader) error
	// Glance, if set, takes the place of Read.
	Glance *Glance
	// Guard, if set, takes the place of the client's.
	Guard *Guard

	jarred []*http.Cookie // what the jar gave for it
}

// Response is the result of a request.
type Response struct {
	// Status is 0 if no response arrived.
	Status int
	// Header has no cookies or other credentials.
	Header http.Header
	// Challenged is true if a firewall answered with a bot challenge.
	Challenged bool
	TLS        *storage.TLS
	// Cookies are the request's, and those that it set.
	Cookies *Cookies
	// Secrets must be masked in its body: the crawl's, and those in the cookies.
	Secrets secret.Set
	// Length is the declared length of the body as sent, or -1.
	Length      int64
	Transferred int64
	// Sniffed is the media type that a [Glance] saw in the first bytes, if any.
	Sniffed string
	// MayBeRendered is true if it came by a transport that may have put another body under the server's validators.
	MayBeRendered bool

	Started            time.Time
	FirstByte, Elapsed time.Duration

	// Failure is set if there was no response, or reading its body failed.
	Failure *Failure
}

// Get sends a request. The error is the context's, if that ended it, or matches Halt.
func (c *Client) Get(ctx context.Context, req Request) (*Response, error) {
	req.jarred = c.Jar.cookies(req.URL)
	resp := &Response{Started: time.Now(), Length: -1, Secrets: c.secretsFor(req.URL, req.Cookies, req.jarred)}
	err := c.exchange(ctx, req, resp)
	resp.Elapsed = time.Since(resp.Started)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if halt := c.halted(err); halt != nil {
		return nil, resp.Secrets.MaskedError(halt)
	}
	if err != nil {
		resp.Failure = c.failure(err, resp.Secrets)
		if c.Withheld != nil && resp.Failure.withhold() {
			c.Withheld(ctx, req.URL, resp.Failure.Cause)
		}
	}
	return resp, nil
}

// Target returns the URL that a request is sent to, with the secrets that its placeholders stand for.
func (c *Client) Target(req Request) string {
	return c.secretsFor(req.URL, req.Cookies, c.Jar.cookies(req.URL)).Reveal(cmp.Or(req.Exact, req.URL))
}

func (c *Client) exchange(ctx context.Context, req Request, resp *Response) (err error) {
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer func() {
			if err != nil && ctx.Err() != nil {
				err = ctx.Err()
			}
			cancel()
		}()
	}
	guard := cmp.Or(req.Guard, c.Guard)
	if failure := guard.Check(ctx, req.URL); failure != nil {
		return failure
	}
	sending, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	target := c.Target(req)
	answer, err := c.send(c.newRequest(guard.watch(sending, req.URL, stop), req, target), guard, resp.Secrets)
	if err != nil {
		return cmp.Or(context.Cause(sending), err)
	}
	defer answer.Body.Close()
	if body, ok := answer.Body.(*wrappedBody); ok {
		defer body.settle(resp)
	}
	resp.MayBeRendered = IsOpaque(c.transport)
	resp.FirstByte = time.Since(resp.Started)
	resp.Status = answer.StatusCode
	resp.Header = answer.Header
	resp.Length = answer.ContentLength
	if state := answer.TLS; state != nil {
		resp.TLS = &storage.TLS{Version: tls.VersionName(state.Version)}
		if len(state.PeerCertificates) > 0 {
			resp.TLS.Expires = state.PeerCertificates[0].NotAfter.UTC()
		}
	}
	resp.Cookies = req.Cookies.with(target, answer.Header["Set-Cookie"])
	resp.Secrets = c.secretsFor(req.URL, resp.Cookies, append(c.Jar.take(target, req.jarred, answer), req.jarred...))
	resp.Challenged = challengeHeader(resp.Status, resp.Header)
	resp.Secrets.Clean(resp.Header)
	if req.Head {
		return nil
	}
	if req.Glance != nil {
		req.Glance.read(ctx, resp, answer.Body, func() {
			stop(nil)
			_ = answer.Body.Close() // Another's transport may not heed the context.
		})
		return nil
	}
	return readBody(ctx, req, resp, answer.Body)
}

func (c *Client) newRequest(ctx context.Context, req Request, target string) *http.Request {
	request := (&http.Request{
		Method: http.MethodGet, URL: verbatimURL(target), Host: urls.Host(req.URL),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Close: c.NeverResend,
		Header: http.Header{"Accept": {req.Accept}, "Accept-Encoding": {acceptedCodings}},
	}).WithContext(ctx)
	if req.Head {
		request.Method = http.MethodHead
	}
	if req.Glance != nil {
		req.Glance.setHeader(request.Header)
	}
	maps.Copy(request.Header, req.Header)
	if !req.Anonymous {
		maps.Copy(request.Header, c.secrets.For(req.URL))
	}
	request.Header.Set("User-Agent", cmp.Or(req.UserAgent, c.userAgent))
	c.addCookies(request.Header, req, target)
	return request
}

// verbatimURL converts a normalised URL so that net/http sends it unchanged.
// url.Parse rejects a stray "%", and re-encodes a path that has a "|" in it.
func verbatimURL(raw string) *url.URL {
	path, query, hasQuery := strings.Cut(urls.RequestURI(raw), "?")
	scheme, host, _ := strings.Cut(urls.Origin(raw), "://")
	u := &url.URL{Scheme: scheme, Host: host, Path: path, RawPath: path, RawQuery: query, ForceQuery: hasQuery && query == ""}
	if decoded, err := url.PathUnescape(path); err == nil {
		u.Path = decoded
	}
	if u.EscapedPath() != path {
		u.Opaque = path
		if strings.HasPrefix(path, "//") {
			u.Opaque = "//" + host + path // net/url would read the start of the path as a host.
		}
	}
	return u
}

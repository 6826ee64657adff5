// Package fetch makes single HTTP requests. It knows nothing of pacing, scope or
// redirects, and reports every failure as data.
package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxDrain is the longest unwanted body that is read to keep the connection.
const maxDrain = 16 << 10

// Client sends the requests of one crawl.
type Client struct {
	// http.Client is not used: it fails on a Location that browsers accept, even
	// when told not to follow it.
	transport http.RoundTripper
	userAgent string
	timeout   time.Duration
}

// NewClient returns a client. A timeout of 0 or less is none.
func NewClient(transport http.RoundTripper, userAgent string, timeout time.Duration) *Client {
	return &Client{transport: transport, userAgent: userAgent, timeout: timeout}
}

// Request is a GET.
type Request struct {
	// URL is normalised, and is sent exactly as it is.
	URL     string
	Accept  string
	Header  http.Header
	Cookies *Cookies
	// Secrets are headers that are removed from the response, should it echo them.
	Secrets http.Header
	// Read, if set, is given the decoded body of a 2xx response while the timeout
	// runs. What it leaves unread is never downloaded.
	Read func(resp *Response, body io.Reader) error
}

// Response is what came of a request.
type Response struct {
	// Status is 0 if no response arrived.
	Status int
	Header http.Header
	TLS    *storage.TLS
	// Cookies are the request's, and those that it set.
	Cookies *Cookies
	// Length is the declared length of the body as sent, or -1.
	Length      int64
	Transferred int64

	Started            time.Time
	FirstByte, Elapsed time.Duration

	// Failure is set if there was no response, or reading its body failed.
	Failure *Failure
}

// Get sends a request. The error is the context's, if that ended it.
func (c *Client) Get(ctx context.Context, req Request) (*Response, error) {
	resp := &Response{Started: time.Now(), Length: -1}
	err := c.exchange(ctx, req, resp)
	resp.Elapsed = time.Since(resp.Started)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		resp.Failure = classify(err, c.timeout)
	}
	return resp, nil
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
	request := c.newRequest(ctx, req)
	answer, err := c.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	resp.FirstByte = time.Since(resp.Started)
	resp.Status, resp.Header, resp.Length = answer.StatusCode, answer.Header, answer.ContentLength
	if state := answer.TLS; state != nil {
		resp.TLS = &storage.TLS{Version: tls.VersionName(state.Version)}
		if len(state.PeerCertificates) > 0 {
			resp.TLS.Expires = state.PeerCertificates[0].NotAfter.UTC()
		}
	}
	resp.Cookies = req.Cookies.with(req.URL, answer.Cookies())
	for name := range req.Secrets {
		answer.Header.Del(name)
	}

	wire := &wireReader{r: answer.Body, count: &resp.Transferred}
	if !resp.Succeeded() || req.Read == nil {
		if 0 < resp.Length && resp.Length <= maxDrain {
			_, _ = io.CopyN(io.Discard, wire, resp.Length) // The answer is already known.
		}
		return nil
	}
	body := &decodedBody{wire: wire, codings: answer.Header.Values("Content-Encoding")}
	defer body.close()
	if err := req.Read(resp, body); err != nil {
		if wire.err != nil {
			return wire.err
		}
		if _, ok := errors.AsType[*Failure](err); ok {
			return err
		}
		return &Failure{Reason: storage.ReasonBadResponse, Detail: "the body cannot be decoded: " + err.Error()}
	}
	return nil
}

func (c *Client) newRequest(ctx context.Context, req Request) *http.Request {
	request := (&http.Request{
		Method: http.MethodGet, URL: verbatimURL(req.URL), Host: urls.Host(req.URL),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Accept": {req.Accept}, "Accept-Encoding": {"gzip, deflate, br, zstd"}},
	}).WithContext(ctx)
	maps.Copy(request.Header, req.Header)
	maps.Copy(request.Header, req.Secrets.Clone())
	request.Header.Set("User-Agent", c.userAgent)
	if cookies := req.Cookies.For(req.URL); cookies != "" {
		request.Header.Set("Cookie", strings.Join(append(request.Header.Values("Cookie"), cookies), "; "))
	}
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
		if u.Opaque = path; strings.HasPrefix(path, "//") {
			u.Opaque = "//" + host + path // An opaque part that starts so is taken to name the host.
		}
	}
	return u
}

// wireReader counts the bytes that arrive and remembers why they stopped, which
// a decompressor or parser further up would disguise.
type wireReader struct {
	r     io.Reader
	count *int64
	err   error
}

func (w *wireReader) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	*w.count += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

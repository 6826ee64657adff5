package fetch

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"
)

const (
	// maxHeaderBytes is Chrome's limit.
	maxHeaderBytes = 256 << 10
	keepAlive      = 30 * time.Second
)

// Transport has the connections of one crawl.
type Transport struct {
	*http.Transport
	resolver     *net.Resolver
	allowPrivate bool
	timeout      time.Duration
	dial         func(ctx context.Context, network, address string) (net.Conn, error)
	proxy        *proxy // nil if it has none
	closeAll     context.CancelFunc
}

// NewTransport returns a transport, which the caller must Close. Unless allowPrivate is
// set it refuses private addresses. The timeout is that of a request, or negative for none.
// A nil resolver is the system's.
func NewTransport(resolver *net.Resolver, allowPrivate bool, connections int, timeout time.Duration) *Transport {
	dialer := &net.Dialer{KeepAlive: keepAlive, Resolver: resolver}
	if !allowPrivate {
		dialer.Control = refusePrivate
	}
	closed, closeAll := context.WithCancel(context.Background())
	timeout = max(timeout, 0)
	t := &Transport{resolver: resolver, allowPrivate: allowPrivate, timeout: timeout, dial: dialer.DialContext, closeAll: closeAll}
	t.Transport = &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := t.dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return trackedConn{conn, context.AfterFunc(closed, func() { _ = conn.Close() })}, nil
		},
		ForceAttemptHTTP2: true,
		// A dead HTTP/2 connection would time out all of its host's requests for the rest of the crawl.
		HTTP2: &http.HTTP2Config{SendPingTimeout: timeout / 2, PingTimeout: timeout / 4},
		// An old protocol is a fault to report, not a reason to see nothing of the site.
		TLSClientConfig: &tls.Config{
			MinVersion: tls.VersionTLS10, CipherSuites: cipherSuites(), Renegotiation: tls.RenegotiateOnceAsClient,
		},
		TLSHandshakeTimeout:    timeout,
		DisableCompression:     true,
		MaxIdleConns:           100,
		MaxIdleConnsPerHost:    connections,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
		ReadBufferSize:         32 << 10,
	}
	return t
}

// RoundTrip sends a request, through the proxy if there is one.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.proxy != nil {
		return t.proxy.roundTrip(t.Transport, req)
	}
	return t.Transport.RoundTrip(req)
}

// cipherSuites are Go's, and those with RSA key exchange that browsers still offer.
func cipherSuites() []uint16 {
	suites := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		suites = append(suites, suite.ID)
	}
	return suites
}

// Close ends every dial and connection. An HTTP/2 one whose last request was just cancelled is not yet idle.
func (t *Transport) Close() {
	t.CloseIdleConnections()
	t.closeAll()
}

type trackedConn struct {
	net.Conn
	untrack func() bool
}

func (c trackedConn) Close() error {
	c.untrack()
	return c.Conn.Close()
}

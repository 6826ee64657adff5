// Package pipes runs a real HTTP server over connections in memory. It answers for any host name,
// touches no network, and works under testing/synctest.
package pipes

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"testing"
)

// Serve serves a handler until the test ends, and returns a transport that reaches it whatever the
// URL. Nothing is encrypted, but a request for an https URL has a TLS field.
func Serve(t testing.TB, handler http.Handler) http.RoundTripper {
	secure := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.WithContext(r.Context()) // The server's own copy must not be changed.
		r.TLS = &tls.ConnectionState{Version: tls.VersionTLS13, HandshakeComplete: true}
		handler.ServeHTTP(w, r)
	})
	transport := &http.Transport{
		DialContext: listen(t, handler).dial, DialTLSContext: listen(t, secure).dial,
		DisableCompression: true, MaxIdleConnsPerHost: 16,
	}
	t.Cleanup(transport.CloseIdleConnections)
	return memoryTransport{transport}
}

type memoryTransport struct{ *http.Transport }

// InMemory tells a crawler that no URL leads to a private address, so that it need look none up.
func (memoryTransport) InMemory() {}

func listen(t testing.TB, handler http.Handler) *listener {
	l := &listener{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: handler}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(l) }) // It ends when it is closed.
	t.Cleanup(func() {
		_ = server.Close()
		serving.Wait()
	})
	return l
}

type listener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *listener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *listener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "memory"} }

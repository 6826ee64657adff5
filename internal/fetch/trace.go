package fetch

import (
	"context"
	"net"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Route is how far a request got towards its host. A transport that is not net/http's tells nothing.
type Route struct {
	resolving, dialled, connected, public atomic.Bool
}

// Trace returns a context for one request, which fills in the route.
func (r *Route) Trace(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSStart:     func(httptrace.DNSStartInfo) { r.resolving.Store(true) },
		ConnectStart: func(_, _ string) { r.dialled.Store(true) },
		ConnectDone: func(_, _ string, err error) {
			if err == nil {
				r.connected.Store(true)
			}
		},
		GotConn: func(info httptrace.GotConnInfo) {
			r.connected.Store(true)
			remote, isTCP := info.Conn.RemoteAddr().(*net.TCPAddr)
			r.public.Store(isTCP && !IsPrivate(remote.AddrPort().Addr()))
		},
	})
}

// Explain returns a request's failure, and for a timeout says at which step that came.
func (r *Route) Explain(failure *Failure) *Failure {
	switch {
	case failure == nil || failure.Reason != storage.ReasonTimeout || r.connected.Load():
	case r.dialled.Load():
		return unreachable(storage.ReasonTimeout, "the connection timed out")
	case r.resolving.Load():
		return Failf(storage.ReasonDNS, "the lookup of its name timed out")
	}
	return failure
}

// Public reports whether the request went to a public address.
func (r *Route) Public() bool { return r.public.Load() }

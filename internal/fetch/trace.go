package fetch

import (
	"context"
	"net"
	"net/http/httptrace"
	"sync/atomic"
)

// Route is how far a request got towards its host. A transport that is not net/http's tells nothing.
type Route struct {
	dialled, connected, public atomic.Bool
}

// Trace returns a context for one request, which fills in the route.
func (r *Route) Trace(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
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

// NeverConnected reports whether the host was dialled and did not pick up.
func (r *Route) NeverConnected() bool { return r.dialled.Load() && !r.connected.Load() }

// Public reports whether the request went to a public address.
func (r *Route) Public() bool { return r.public.Load() }

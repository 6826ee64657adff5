package fetch

import (
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

const lookupTimeout = 5 * time.Second

// Guard keeps a transport that is not ours from private addresses. It cannot reach that transport's dialer, so it
// looks the host up before a request, and watches which connection net/http then picks for it.
// A nil Guard allows everything.
type Guard struct {
	resolver *net.Resolver
	verdicts sync.Map // a *Failure by host name, nil if it is allowed
}

// NewGuard returns the guard for a transport. A nil resolver is the system's.
func NewGuard(transport http.RoundTripper, resolver *net.Resolver) *Guard {
	if _, ok := transport.(interface{ InMemory() }); ok { // The transport of package pipes dials nothing.
		return nil
	}
	return &Guard{resolver: resolver}
}

// check returns why a URL's host may not be requested, or nil. A name that does not resolve
// passes: the transport may know it, as a proxy or a test's does.
func (g *Guard) check(ctx context.Context, url string) *Failure {
	if g == nil {
		return nil
	}
	host := urls.Hostname(url)
	if addr, err := netip.ParseAddr(host); err == nil {
		return refuse(addr)
	}
	if urls.IsLoopback(url) {
		return privateAddress(host)
	}
	if g.resolver == nil && isReservedName(host) {
		return nil
	}
	if known, ok := g.verdicts.Load(host); ok {
		failure, _ := known.(*Failure)
		return failure
	}
	failure := g.lookUp(ctx, host)
	if ctx.Err() == nil {
		g.verdicts.Store(host, failure)
	}
	return failure
}

// lookUp refuses a name with any private address, since the transport may pick that one.
func (g *Guard) lookUp(ctx context.Context, host string) *Failure {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	addrs, _ := g.resolver.LookupNetIP(ctx, "ip", host)
	for _, addr := range addrs {
		if failure := refuse(addr); failure != nil {
			return failure
		}
	}
	return nil
}

// isReservedName reports whether RFC 2606 reserves a name for tests and examples, so that nobody can register it.
func isReservedName(host string) bool {
	name := "." + strings.TrimSuffix(host, ".")
	for _, suffix := range []string{".test", ".example", ".invalid", ".example.com", ".example.net", ".example.org"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}

// watch returns a context for a request. If the transport is about to send that straight to a private address,
// the connection is closed and cancel is given the failure.
//
// A connection to another host or port than the URL's is the transport's own choice, such as a proxy.
func (g *Guard) watch(ctx context.Context, url string, cancel context.CancelCauseFunc) context.Context {
	if g == nil {
		return ctx
	}
	var proxied atomic.Bool
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(address string) {
			host, _, _ := net.SplitHostPort(address)
			proxied.Store(host != urls.Hostname(url))
		},
		GotConn: func(info httptrace.GotConnInfo) {
			remote, isTCP := info.Conn.RemoteAddr().(*net.TCPAddr)
			if !isTCP || proxied.Load() || strconv.Itoa(remote.Port) != portOf(url) {
				return
			}
			if failure := refuse(remote.AddrPort().Addr()); failure != nil {
				cancel(failure)
				_ = info.Conn.Close() // Nothing can be written on it now.
			}
		},
	})
}

func portOf(url string) string {
	if _, port, err := net.SplitHostPort(urls.Host(url)); err == nil {
		return port
	}
	if urls.IsHTTPS(url) {
		return "443"
	}
	return "80"
}

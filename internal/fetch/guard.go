package fetch

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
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

// Check returns why a URL's host may not be requested, or nil. A name that does not resolve
// passes: the transport may know it, as a proxy or a test's does.
func (g *Guard) Check(ctx context.Context, url string) *Failure {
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
	if g.resolver == nil && reservedName.MatchString(host) {
		return nil
	}
	if known, ok := g.verdicts.Load(host); ok {
		failure, _ := known.(*Failure)
		return failure
	}
	lookup, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	addrs, _ := g.resolver.LookupNetIP(lookup, "ip", host)
	failure := refuseAny(addrs)
	if ctx.Err() == nil {
		g.verdicts.Store(host, failure)
	}
	return failure
}

// reservedName matches the names that RFC 2606 keeps for tests and examples, so that nobody can register them.
var reservedName = regexp.MustCompile(`(?:^|\.)(?:test|invalid|example(?:\.com|\.net|\.org)?)\.?$`)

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

// refusePrivate, a [net.Dialer.Control], sees the address being dialled, so a name that resolves anew gains nothing.
func refusePrivate(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	if failure := refuse(target.Addr()); failure != nil {
		return failure
	}
	return nil
}

// refuseAny refuses a name that has any private address, since whoever connects may pick that one.
func refuseAny(addrs []netip.Addr) (failure *Failure) {
	for _, addr := range addrs {
		failure = cmp.Or(failure, refuse(addr))
	}
	return failure
}

func refuse(addr netip.Addr) *Failure {
	if !IsPrivate(addr) {
		return nil
	}
	return privateAddress(addr.Unmap().String())
}

func privateAddress(host string) *Failure {
	return unreachable(storage.ReasonPrivateAddress, "%s is a private address, and those are not allowed", host)
}

var (
	// reserved are the ranges that are not public and that netip has no name for.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("::/96"),
		netip.MustParsePrefix("64:ff9b:1::/48"),
		netip.MustParsePrefix("fec0::/10"),
	}
	// These two carry an IPv4 address inside them.
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

// IsPrivate reports whether an address is not on the public internet.
func IsPrivate(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if raw := addr.As16(); nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(raw[12:]))
	} else if sixToFour.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(raw[2:6]))
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate() ||
		slices.ContainsFunc(reserved, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// IsPrivateHost reports whether a host has none but private addresses. A nil resolver is the system's.
func IsPrivateHost(ctx context.Context, resolver *net.Resolver, host string) bool {
	addrs, err := resolver.LookupNetIP(ctx, "ip", host)
	return err == nil && !slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return !IsPrivate(addr) })
}

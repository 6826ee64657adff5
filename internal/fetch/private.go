package fetch

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"syscall"

	"github.com/sitewalk-go/sitewalk/storage"
)

// refusePrivate is a [net.Dialer.Control]. It sees the address being dialled, so a name
// that resolves differently the second time gains nothing.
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

// refuse returns the failure of a request to a private address, and nil for any other.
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

// IsPrivate reports whether an address is loopback, private, link-local or
// otherwise not on the public internet.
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

// IsPrivateHost reports whether a host is a private address, or resolves to
// nothing but those. A nil resolver is the system's.
func IsPrivateHost(ctx context.Context, resolver *net.Resolver, host string) bool {
	addrs, err := resolver.LookupNetIP(ctx, "ip", host)
	return err == nil && !slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return !IsPrivate(addr) })
}

package urls

import (
	"net/netip"
	"path"
	"strings"
)

// IsLoopback reports whether a normalised web URL names the local machine.
func IsLoopback(url string) bool {
	host := strings.TrimSuffix(Hostname(url), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().IsLoopback() || address.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// IsLocal reports whether a normalised web URL's host, judging by its name alone, is not on
// the public internet.
func IsLocal(url string) bool {
	host := strings.TrimSuffix(Hostname(url), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return IsLoopback(url) || address.Unmap().IsPrivate() || address.IsLinkLocalUnicast()
	}
	switch path.Ext(host) {
	case "", ".localhost", ".local", ".internal", ".lan":
		return true
	}
	return strings.HasSuffix(host, ".home.arpa")
}

// Short returns a URL without its origin if that is home's too, and something is left. It takes any strings.
func Short(home, url string) string {
	if IsWeb(home) && IsWeb(url) && Origin(url) == Origin(home) && RequestURI(url) != "" && !strings.HasPrefix(RequestURI(url), "//") {
		return RequestURI(url)
	}
	return url
}

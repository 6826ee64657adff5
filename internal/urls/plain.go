package urls

import (
	"net/netip"
	"strconv"
	"strings"
)

// resolvePlain resolves, by joining strings, a reference that the full parser
// would change in no other way. Nearly every link is one, and the parser
// would cost more than all the rest of a crawl. ref has no fragment.
func (b *Base) resolvePlain(ref string) (url string, ok bool) {
	switch {
	case b.origin == "":
		return "", false
	case ref == "":
		return b.url, true
	case IsWeb(ref):
		return plainWeb(ref, b.origin)
	case strings.HasPrefix(ref, "//"):
		return plainWeb(b.origin[:strings.IndexByte(b.origin, '/')]+ref, b.origin)
	case ref[0] == '?':
		page, _, _ := strings.Cut(b.url, "?")
		return page + ref, plainPath(ref) && !IsCut(b.url)
	case ref[0] == '/':
		return b.origin + ref, plainPath(ref)
	}
	if colon := strings.IndexByte(ref, ':'); colon >= 0 && !strings.ContainsAny(ref[:colon], "/?") {
		scheme, rest := ref[:colon], ref[colon+1:]
		return ref, (scheme == "mailto" || scheme == "tel") && !strings.HasPrefix(rest, "/") && plainPath(rest)
	}
	dir := b.dir
	for {
		if rest, ok := strings.CutPrefix(ref, "../"); ok {
			ref = rest
			if dir != "/" {
				dir = dir[:strings.LastIndexByte(dir[:len(dir)-1], '/')+1]
			}
		} else if rest, ok := strings.CutPrefix(ref, "./"); ok {
			ref = rest
		} else {
			return b.origin + dir + ref, plainPath(ref)
		}
	}
}

// plainWeb is resolvePlain for an absolute http(s) URL. The origin that is given, if any, is known to be normalised.
func plainWeb(ref, known string) (url string, ok bool) {
	if !IsWeb(ref) {
		return "", false
	}
	origin := Origin(ref)
	if origin != known && !plainOrigin(origin) {
		return "", false
	}
	if origin == ref {
		return ref + "/", true
	}
	return ref, plainPath(ref[len(origin):])
}

// plainOrigin reports whether an origin has a plain host, and no port or one that is written as the parser would.
func plainOrigin(origin string) bool {
	host, port, hasPort := strings.Cut(Host(origin), ":")
	if hasPort {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || port[0] == '0' || port == "80" || port == "443" {
			return false
		}
	}
	return len(host) <= maxAuthority/2 && plainHost(host)
}

// verbatim marks the bytes that the parser copies unchanged in a path and in a query.
var verbatim = func() (set [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&()*+,;=:@/%?") {
		set[c] = true
	}
	return set
}()

// plainPath reports whether a path and query are verbatim, with no segment that may start with a dot.
func plainPath(s string) bool {
	previous := byte('/')
	for i := range len(s) {
		c := s[i]
		if !verbatim[c] || previous == '/' && (c == '.' || c == '%' && strings.HasPrefix(s[i:], "%2")) {
			return false
		}
		previous = c
	}
	return true
}

// plainHost reports whether a host is a lower-case ASCII name without Punycode, or an IPv4 address in its usual form.
func plainHost(host string) bool {
	label, previous := 0, byte('.')
	for i := range len(host) {
		switch c := host[i]; {
		case c == '.' && previous != '.':
			label = i + 1
		case c == '-' && previous != '-', c >= 'a' && c <= 'z', c >= '0' && c <= '9':
		default:
			return false
		}
		previous = host[i]
	}
	if previous == '.' {
		return false
	}
	if host[label] >= 'a' {
		return true
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

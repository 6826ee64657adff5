package verify

import (
	"net/netip"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// host is a host name in lower case and ASCII, or an IP address. It has no port and no final dot.
type host string

// parseHost reads the host of a URL, whose scheme may be left out.
func parseHost(url string) (host, error) {
	// A normalised URL comes from a crawl, where a mistyped link is a finding and not an error.
	if normal, err := urls.Normalize(url); err != nil || normal != url {
		typed, err := urls.ParseTyped(url)
		if err != nil {
			return "", invalid("domain or URL: %w", err)
		}
		url = typed.URL
	}
	name := strings.TrimRight(urls.Hostname(url), ".")
	if address, err := netip.ParseAddr(name); err == nil {
		name = address.Unmap().String()
	}
	return host(name), nil
}

// maxDomain leaves room in a DNS name for the label of the TXT record.
const maxDomain = 253 - 64

var domainName = regexp.MustCompile(`^(?:[a-z0-9_-]{1,63}\.)*[a-z0-9-]{1,63}$`)

// parseDomain is parseHost for a domain that a user names, which covers its www twin too.
func parseDomain(domain string) (host, error) {
	h, err := parseHost(domain)
	if err != nil || h.isAddress() {
		return h, err
	}
	if len(h) > maxDomain || !domainName.MatchString(string(h)) {
		return "", invalid("domain %q: it is no domain name", h)
	}
	if bare := host(strings.TrimPrefix(string(h), "www.")); !bare.isPublicSuffix() {
		return bare, nil
	}
	return h, nil
}

// parseOwnable is parseDomain for a domain that one party can own. It checks that party's site key too.
func parseOwnable(site, domain string) (host, error) {
	h, err := parseDomain(domain)
	switch {
	case err != nil:
		return "", err
	case h.isAddress():
		return "", invalid("domain %s: an IP address cannot be verified", h)
	case h.isPublicSuffix():
		return "", invalid("domain %s: it is a public suffix, under which the names have many owners", h)
	}
	return h, checkSite(site)
}

func (h host) isAddress() bool {
	_, err := netip.ParseAddr(string(h))
	return err == nil
}

func (h host) isPublicSuffix() bool {
	suffix, _ := publicsuffix.PublicSuffix(string(h))
	return suffix == string(h)
}

func (h host) withParents() (hosts []host) {
	if h.isAddress() {
		return []host{h}
	}
	for name := string(h); name != ""; _, name, _ = strings.Cut(name, ".") {
		hosts = append(hosts, host(name))
	}
	return hosts
}

// owners returns the host and those of its parents whose control shows control of it. It stops before the first
// public suffix, even though the parent of that may have an owner.
func (h host) owners() (hosts []host) {
	for _, parent := range h.withParents() {
		if parent.isAddress() || parent.isPublicSuffix() {
			break
		}
		hosts = append(hosts, parent)
	}
	return hosts
}

// ValidateProof returns why a site could never have a proof of a domain, or nil. It matches [sitewalk.ErrInvalid].
func ValidateProof(site, domain string) error {
	_, err := parseOwnable(site, domain)
	return err
}

// ValidateOptOut returns why a domain cannot be on the opt-out list, or nil. It matches [sitewalk.ErrInvalid].
func ValidateOptOut(domain string) error {
	_, err := parseDomain(domain)
	return err
}

package main

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// access replaces the login that an embedding service would put in front of the dashboard.
type access struct {
	// token is asked of every request, unless it is empty.
	token string
	// hosts are the names that the server may be reached by.
	hosts []string
}

func (g *access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name := hostName(r.Host); {
		// Any website can point a name of its own at this address, and would then be of one origin with the dashboard.
		case !isDirect(name) && !slices.Contains(g.hosts, name):
			http.Error(w, "This server does not answer to that name. Start it with --allow-host to add one.", http.StatusMisdirectedRequest)
		case !g.allowsOrigin(r):
			http.Error(w, "The request came from another website.", http.StatusForbidden)
		case !g.hasToken(r):
			w.Header().Set("WWW-Authenticate", `Basic realm="sitewalk", charset="UTF-8"`)
			http.Error(w, "Log in with the server's token as the password, and any user name.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hostName returns a host without its port, in one spelling.
func hostName(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

// isDirect reports whether a browser reaches a host without asking anybody's DNS.
func isDirect(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost"
}

func (g *access) allowsOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return true
	}
	// A proxy may have put its own Host in place of the browser's.
	origin, err := url.Parse(header)
	return err == nil && (strings.EqualFold(origin.Host, r.Host) || slices.Contains(g.hosts, hostName(origin.Host)))
}

// hasToken takes it as a password or a bearer token. A cookie would be sent to every other port of the host too.
func (g *access) hasToken(r *http.Request) bool {
	_, given, _ := r.BasicAuth()
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = bearer
	}
	// Hashes are of one length, so the comparison does not tell the token's.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(g.token))
	return g.token == "" || subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

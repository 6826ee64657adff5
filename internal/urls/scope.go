package urls

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Scope is the hosts of a site, and the patterns that leave some of their URLs out.
type Scope struct {
	// Host is the start URL's, less "www.".
	Host             string
	subdomains       string // "." + Host, or empty if they are out of scope
	include, exclude []*regexp.Regexp
}

// NewScope returns the scope of a normalised start URL. The patterns must have been checked.
func NewScope(start string, subdomains bool, include, exclude []string) Scope {
	s := Scope{Host: BareHost(start), include: compile(include), exclude: compile(exclude)}
	// If the site is a public suffix, such as www.gov.uk, the hosts under it have other owners.
	name := strings.TrimPrefix(Hostname(start), "www.")
	if suffix, _ := publicsuffix.PublicSuffix(name); subdomains && suffix != name {
		s.subdomains = "." + s.Host
	}
	return s
}

func compile(patterns []string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		if pattern, err := regexp.Compile(pattern); err == nil {
			compiled = append(compiled, pattern)
		}
	}
	return compiled
}

// HasHost reports whether a web URL is on one of the site's hosts.
func (s Scope) HasHost(url string) bool {
	host := BareHost(url)
	return host == s.Host || s.subdomains != "" && strings.HasSuffix(host, s.subdomains)
}

// Excludes reports whether the patterns leave a URL out.
func (s Scope) Excludes(url string) bool {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(url) }
	return slices.ContainsFunc(s.exclude, matches) || len(s.include) > 0 && !slices.ContainsFunc(s.include, matches)
}

// HasSubdomains reports whether the site has hosts beside the start host and its www twin.
func (s Scope) HasSubdomains() bool { return s.subdomains != "" }

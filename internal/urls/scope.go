package urls

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Bounds are the options of a crawl that make its [Scope], under the names by which they are stored.
type Bounds struct {
	// Scope is "domain" if the start host's subdomains belong to the site.
	Scope   string   `json:"scope"`
	Hosts   []string `json:"hosts"`
	Include []string `json:"include"`
	Exclude []string `json:"exclude"`
}

// Scope is the hosts of a site, and the patterns that leave some of their URLs out.
type Scope struct {
	// Host is the start URL's, less "www.".
	Host string
	// Roots has the URL of "/" on each further host.
	Roots            []string
	further          map[string]bool // less "www."
	subdomains       string          // "." + Host, or empty if they are out of scope
	include, exclude []*regexp.Regexp
}

// NewScope returns the scope of a normalised start URL. The hosts and patterns must have been checked.
func NewScope(start string, bounds Bounds) Scope {
	s := Scope{Host: BareHost(start), further: map[string]bool{}, include: compile(bounds.Include), exclude: compile(bounds.Exclude)}
	// If the site is a public suffix, such as www.gov.uk, the hosts under it have other owners.
	name := strings.TrimPrefix(Hostname(start), "www.")
	if suffix, _ := publicsuffix.PublicSuffix(name); bounds.Scope == "domain" && suffix != name {
		s.subdomains = "." + s.Host
	}
	for _, host := range bounds.Hosts {
		root, err := ParseTyped(host)
		if err == nil && BareHost(root.URL) != s.Host && !s.further[BareHost(root.URL)] {
			s.further[BareHost(root.URL)] = true
			s.Roots = append(s.Roots, root.URL)
		}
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
	return host == s.Host || s.further[host] || s.subdomains != "" && strings.HasSuffix(host, s.subdomains) && !s.hasCopyAt(host)
}

// Excludes reports whether the patterns leave a URL out.
func (s Scope) Excludes(url string) bool {
	return s.MatchesExclude(url) || len(s.include) > 0 && !matchesAny(s.include, url)
}

// MatchesExclude is Excludes without the Include patterns, which only choose pages.
func (s Scope) MatchesExclude(url string) bool { return matchesAny(s.exclude, url) }

func matchesAny(patterns []*regexp.Regexp, url string) bool {
	return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(url) })
}

// HasSubdomains reports whether the hosts under the start host belong to the site.
func (s Scope) HasSubdomains() bool { return s.subdomains != "" }

// NormalizeHost returns the one spelling of a host as a person types it. It has a scheme only if [ParseTyped] would guess another.
func NormalizeHost(raw string) (string, error) {
	if strings.Contains(raw, "*") {
		return "", fmt.Errorf("%q has a wildcard; name each host", withoutSecrets(raw))
	}
	typed, err := ParseTyped(raw)
	if err != nil {
		return "", err
	}
	host := Host(typed.URL)
	if typed.User != nil || RequestURI(typed.Exact) != "/" {
		return "", fmt.Errorf("%q is more than a host; give just %s", withoutSecrets(raw), host)
	}
	if guessed, err := ParseTyped(host); err != nil || guessed.URL != typed.URL {
		return Origin(typed.URL), nil
	}
	return host, nil
}

// anchoredHost matches a pattern without alternatives that starts by spelling out a whole host.
var anchoredHost = regexp.MustCompile(`^\^https?\??://(?:\((?:\?:)?www\\?\.\)\?)?((?:[a-z0-9:-]|\\?\.)+)/(?:[^?*{|][^|]*)?$`)

// CountIncludes returns how many Include patterns there are.
func (s Scope) CountIncludes() int { return len(s.include) }

// StrayInclude is an Include pattern that seems meant for a host outside the site.
type StrayInclude struct{ Pattern, Host string }

// UnreachableIncludes returns the Include patterns that can match only on a host outside the site.
func (s Scope) UnreachableIncludes() (strays []StrayInclude) {
	for _, include := range s.include {
		if parts := anchoredHost.FindStringSubmatch(include.String()); parts != nil {
			if host := strings.ReplaceAll(parts[1], `\`, ""); !s.HasHost("https://" + host + "/") {
				strays = append(strays, StrayInclude{include.String(), host})
			}
		}
	}
	return strays
}

// IncludedOutside returns the Include patterns that match some of a page's web links, but none on the site, with the host of the first.
func (s Scope) IncludedOutside(links []string) (strays []StrayInclude) {
	for _, include := range s.include {
		matched := slices.DeleteFunc(slices.Clone(links), func(url string) bool { return !include.MatchString(url) })
		if len(matched) > 0 && !slices.ContainsFunc(matched, s.HasHost) {
			strays = append(strays, StrayInclude{include.String(), Host(matched[0])})
		}
	}
	return strays
}

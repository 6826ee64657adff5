package urls

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// hasScheme tells "https://a" and "mailto:a@b" from "localhost:8080" and "me:pw@a".
var hasScheme = regexp.MustCompile(`(?i)^(?:[a-z][a-z0-9+.-]*:/|(?:https?|mailto|tel|javascript|data|about):)`)

// Typed is an address as a person types it.
type Typed struct {
	// URL is normalised.
	URL string
	// Exact is URL with its tracking parameters and session ids left in.
	Exact string
	// Guessed is true if no scheme was typed.
	Guessed bool
	// User holds the credentials that were typed in it, if any.
	User *url.Userinfo
}

// ParseTyped reads an address whose scheme may be left out. It is then https,
// or http for localhost, an IP address or a port other than 443. For a typo
// such as "http//example.com", the error shows the likely form.
func ParseTyped(raw string) (Typed, error) {
	raw = strings.TrimSpace(raw)
	typed, err := parseTyped(raw)
	if typo := checkTyping(raw, typed.URL); typo != nil {
		return Typed{}, typo
	}
	return typed, err
}

func parseTyped(raw string) (Typed, error) {
	var typed Typed
	var err error
	typed.Guessed = raw != "" && !hasScheme.MatchString(raw)
	if !typed.Guessed {
		typed.URL, err = Normalize(raw)
	} else if typed.URL, err = guessScheme(raw); err == nil {
		raw = typed.URL[:strings.IndexByte(typed.URL, ':')] + "://" + raw
	}
	if err != nil {
		return Typed{}, err
	}
	parsed, _ := parseWeb(raw) // It has just been normalised.
	if parsed.Username()+parsed.Password() != "" {
		typed.User = url.UserPassword(Unescape(parsed.Username()), Unescape(parsed.Password()))
	}
	typed.Exact = serialize(parsed)
	return typed, nil
}

func guessScheme(raw string) (string, error) {
	secure, err := Normalize("https://" + raw)
	if err != nil || strings.ContainsAny(raw[:1], `/\.`) {
		return "", notWeb(raw, errNoHost)
	}
	name := Hostname(secure)
	_, notIP := netip.ParseAddr(name)
	local := notIP == nil || name == "localhost" || strings.HasSuffix(name, ".localhost")
	authority, _, _ := strings.Cut(raw, "/")
	hasPort := name != strings.Trim(Host(secure), "[]")
	if (local || hasPort) && !strings.HasSuffix(authority, ":443") {
		return Normalize("http://" + raw)
	}
	return secure, nil
}

// Unescape undoes percent-encoding. It returns a string with a bad escape as it is.
func Unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

var credentials = regexp.MustCompile(`^(\s*(?:[A-Za-z][A-Za-z0-9+.-]*:)?//)(?:[^/:]*:[^0-9/].*|[^/]*)@|^[^/]*:[^/]*@`)

// Redact removes the credentials from what may not be a valid URL.
func Redact(raw string) string {
	if !strings.Contains(raw, "@") {
		return raw
	}
	return credentials.ReplaceAllString(raw, "$1")
}

// WithOrigin completes an address without a scheme, such as "example.com/a", if it is on home's site: it gets home's
// origin, or for a subdomain home's scheme. Anything else is returned as it is.
func WithOrigin(home, typed string) string {
	switch bare, err := ParseTyped(typed); {
	case err != nil || !bare.Guessed || strings.HasPrefix(typed, "/"):
	case BareHost(bare.URL) == BareHost(home):
		return Origin(home) + RequestURI(bare.URL)
	case strings.HasSuffix(BareHost(bare.URL), "."+BareHost(home)):
		scheme, _, _ := strings.Cut(home, "://")
		return scheme + "://" + typed
	}
	return typed
}

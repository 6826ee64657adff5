package urls

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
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
	guessed := raw != "" && !hasScheme.MatchString(raw)
	if guessed {
		secure, err := Normalize("https://" + raw)
		if err != nil || strings.ContainsAny(raw[:1], `/\.`) {
			return Typed{}, notWeb(raw, errNoHost)
		}
		raw = guessScheme(raw, secure) + raw
	}
	parsed, err := parseWeb(raw)
	if err != nil {
		return Typed{}, notWeb(raw, err)
	}
	typed := Typed{Guessed: guessed}
	if parsed.Username()+parsed.Password() != "" {
		typed.User = url.UserPassword(Unescape(parsed.Username()), Unescape(parsed.Password()))
	}
	typed.Exact = serialize(parsed)
	typed.URL = clean(typed.Exact)
	return typed, nil
}

func guessScheme(raw, secure string) string {
	name := Hostname(secure)
	_, notIP := netip.ParseAddr(name)
	local := notIP == nil || name == "localhost" || strings.HasSuffix(name, ".localhost")
	authority, _, _ := strings.Cut(raw, "/")
	hasPort := name != strings.Trim(Host(secure), "[]")
	if (local || hasPort) && !strings.HasSuffix(authority, ":443") {
		return "http://"
	}
	return "https://"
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

var (
	// mistypedScheme matches http or https, however spelt, and the punctuation after it.
	mistypedScheme = regexp.MustCompile(`(?i)^(h*t+p+s*|h+t+s*p*|h+p+t+s*|h+t+p+t+s*)` +
		`(\s*[:;.,]*\s*[/\\]{2,}|\s*[:;]+\s*[/\\]|\s*[:;]+)\s*([^/\\].*)$`)
	// oneSlash matches "https/example.com", and not the path "http/2".
	oneSlash = regexp.MustCompile(`(?i)^(https?)(/)([^/]*\.[a-z].*)$`)
	// pastedAfter matches a URL with something in front of it, as when it is pasted after another.
	pastedAfter = regexp.MustCompile(`(?i)^[^/?#@]+?(https?://.*)$`)

	hostName       = regexp.MustCompile(`^(?:[a-z0-9_-]+\.)*[a-z0-9_-]+\.?$|:`) // Only IPv6 has a colon.
	hostSeparator  = regexp.MustCompile(`[.,;]+`)
	mistypedPort   = regexp.MustCompile(`;(\d+)$`)
	startsWithPort = regexp.MustCompile(`^\d+(?:[/?#]|$)`)
	numbersOnly    = regexp.MustCompile(`^[0-9.]+$`)
)

// wrapping is what prose and mail programs put around an address.
const wrapping = "\"'`<>()“”‘’«»"

// address is what was typed, split where the writer meant the host to start.
type address struct {
	// scheme is "http://", "https://" or empty.
	scheme string
	rest   string
	// misspelt is true if the scheme was typed in another way, or twice.
	misspelt bool
}

func splitScheme(raw string) address {
	a := address{rest: raw}
	for range 3 { // A scheme is rarely pasted more often.
		if pasted := pastedAfter.FindStringSubmatch(a.rest); pasted != nil && !mistypedScheme.MatchString(a.rest) {
			a.rest, a.misspelt = pasted[1], true
		}
		parts := mistypedScheme.FindStringSubmatch(a.rest)
		if parts == nil {
			parts = oneSlash.FindStringSubmatch(a.rest)
		}
		if parts == nil {
			break
		}
		name, punctuation, rest := strings.ToLower(parts[1]), parts[2], parts[3]
		hasCredentials := strings.Contains(rest, "@") && !strings.ContainsAny(punctuation, `/\`)
		if hasCredentials || punctuation == ":" && startsWithPort.MatchString(rest) {
			break // A user or a host has that name.
		}
		scheme := "http://"
		if strings.Contains(name, "s") {
			scheme = "https://"
		}
		typed := strings.ToLower(strings.TrimSuffix(a.rest, rest))
		a = address{scheme: scheme, rest: rest, misspelt: a.misspelt || a.scheme != "" || typed != scheme}
	}
	return a
}

// CheckScheme returns an error that shows the likely form of an address whose scheme is misspelt or
// doubled, as in "http//example.com". Resolved against a page, that would pass for a path.
func CheckScheme(raw string) error {
	if splitScheme(raw).misspelt {
		return mistyped(raw)
	}
	return nil
}

// checkTyping refuses what a URL parser takes and no one means: a misspelt scheme, a host that no name
// server can have, or too few numbers for an IP address. The URL is what raw was read as, or empty.
func checkTyping(raw, url string) error {
	if splitScheme(raw).misspelt || url != "" && !hostName.MatchString(Hostname(url)) || url == "" && likelyForm(raw) != "" {
		return mistyped(raw)
	}
	typedHost := raw[:strings.IndexAny(raw+"/", ":/?#")]
	if url != "" && numbersOnly.MatchString(typedHost) && strings.Count(typedHost, ".") < 3 && !strings.Contains(raw, "@") {
		return notWeb(raw, errors.New("an IP address has four numbers, and a port follows a host, as in localhost:8080"))
	}
	return nil
}

func mistyped(raw string) error {
	cause := errNoHost
	if likely := likelyForm(raw); likely != "" {
		cause = fmt.Errorf("did you mean %s?", withoutSecrets(likely))
	}
	return fmt.Errorf("%q is %w: %w", withoutSecrets(raw), ErrNotWeb, cause)
}

// likelyForm returns a valid address that differs from raw by common typos, or "".
func likelyForm(raw string) string {
	a := splitScheme(strings.Trim(raw, wrapping))
	if a.scheme == "" && strings.HasPrefix(strings.TrimLeft(a.rest, ":"), "//") {
		a.rest = strings.TrimLeft(a.rest, ":/")
	}
	end := strings.IndexAny(a.rest+"/", `/\?#`)
	start := strings.LastIndexByte(a.rest[:end], '@') + 1
	host := mistypedPort.ReplaceAllString(a.rest[start:end], ":$1")
	host = strings.Trim(strings.TrimPrefix(host, "*."), ".,;")
	names := strings.FieldsFunc(host, func(r rune) bool { return r == ',' || r == ';' })
	if len(names) > 1 && !slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(name, ".") }) &&
		!numbersOnly.MatchString(names[0]) {
		return "" // It is a list of sites.
	}
	likely := a.scheme + a.rest[:start] + hostSeparator.ReplaceAllString(host, ".") + a.rest[end:]
	typed, err := parseTyped(likely)
	if err != nil || likely == raw || host == "" || !hostName.MatchString(Hostname(typed.URL)) {
		return ""
	}
	return likely
}

func withoutSecrets(raw string) string {
	rest := splitScheme(strings.TrimLeft(raw, wrapping)).rest
	rest = strings.TrimLeft(rest, ":/")
	shown := Redact(strings.TrimSuffix(raw, rest)) + strings.TrimPrefix(Redact("//"+rest), "//")
	if path, _, hasQuery := strings.Cut(shown, "?"); hasQuery {
		return path + "?…"
	}
	return shown
}

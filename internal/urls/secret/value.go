package secret

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

const (
	// minMasked is the shortest value sought in responses. A shorter one, such as "preview", may be a page's word.
	minMasked = 12
	// minGenerated is the same for a value that has a credential's name and looks generated too.
	minGenerated = 8
	// minUnnamed is the shortest value that is taken for a token by its look alone.
	minUnnamed = 16
)

// Value is one secret that responses may repeat.
type Value struct {
	// forms are its spellings. Each starts with label, "name=" for a value too plain to seek outside a query.
	forms [][]byte
	label string

	// placeholder stands for a token or a cookie, whatever its value, so that crawls can be compared.
	// In a request to the host of the URL from which it came, inURL takes its place again.
	placeholder string
	inURL       string
	from        string
}

func newValue(label, text string) Value {
	plain := []byte(text)
	if unescaped, _ := unescape(plain); unescaped != nil {
		plain = unescaped
	}
	value := Value{label: label}
	space, plus := []byte(" "), []byte("+")
	for _, form := range [][]byte{[]byte(text), plain, bytes.ReplaceAll(plain, space, plus), bytes.ReplaceAll(plain, plus, space)} {
		form = append([]byte(label), form...)
		if !slices.ContainsFunc(value.forms, func(other []byte) bool { return bytes.Equal(other, form) }) {
			value.forms = append(value.forms, form)
		}
	}
	return value
}

var (
	credentialName = regexp.MustCompile(`(?i)auth|token|key|secret|pass|sess|signature|credential|jwt`)
	// randomRun is what a generated value has, and a name such as "release-2026" lacks.
	randomRun = regexp.MustCompile(`[0-9][A-Za-z]+[0-9]`)
	// mixedCase is what one with few digits has, and "shoppingCartItems" lacks.
	mixedCase = regexp.MustCompile(`[a-z][A-Z][A-Z0-9]|[a-z][A-Z][a-z]?[A-Z]`)

	// wordPair is two words, as in "galaxy-s24fe5g-leather-case" and "Summer2024Sale".
	wordPair = regexp.MustCompile(`(?:^|-)[a-z]{3,}-[a-z]{3,}(?:-|$)|(?:[A-Z][a-z]?[aeiou][a-z]{2,}.*){2}`)

	anyPlaceholder = regexp.MustCompile(`\*\*\*(?:secret|cookie)_\w*\*\*\*`)
	notInName      = regexp.MustCompile(`\W+`)
)

func looksGenerated(value string) bool {
	return randomRun.MatchString(value) || mixedCase.MatchString(value)
}

// placeholder returns text that parsers of URLs, HTML and JSON leave as it is.
func placeholder(prefix, name string) string {
	const longestName = 32
	name = notInName.ReplaceAllString(name, "_")
	return prefix + name[max(len(name)-longestName, 0):] + "***"
}

// isAddress reports whether a value names a page, as one that says where to go back to does.
func isAddress(value string) bool {
	return strings.Contains(value, "://") || strings.HasPrefix(value, "/") && value == strings.ToLower(value)
}

// maySend reports whether a secret of one URL may go to another: to its host or the www twin, and never from https to http.
func (s Set) maySend(from, to string) bool {
	if urls.IsHTTPS(from) && !urls.IsHTTPS(to) {
		return false
	}
	host, own := urls.BareHost(to), urls.BareHost(from)
	return host == own || s.Subdomains && strings.HasSuffix(host, "."+own)
}

// maxCookieParts is how many parts of a cookie, such as an id and its signature, are looked for on their own.
const maxCookieParts = 4

var (
	sessionName = regexp.MustCompile(`(?i)sid(?:$|[^a-z])|[cx]srf|login`)
	cookiePart  = regexp.MustCompile(`[\w+/-]{16,}`)
	// plainWords is such as "authenticated" and "not-logged-in", unless it has a run of consonants.
	plainWords = regexp.MustCompile(`^[\pL _-]{1,19}$`)
	// dateOrSlug is a date, or is in lower case and has a word beside a hyphen that is not hexadecimal.
	dateOrSlug = regexp.MustCompile(`^\d{4}-\d\d-\d\d|^(?:[a-z0-9-]*-)?[a-z]*[g-z][a-z]+-[a-z0-9-]*$|^[a-z0-9-]*-[a-z]*[g-z][a-z]+$`)
	consonants = regexp.MustCompile(`(?i)[b-df-hj-np-tv-xz]{5}`)
)

// InCookie returns the secrets in a cookie that a URL has set. A language, a word or an address is none.
func InCookie(from, name, text string) []Value {
	text = strings.Trim(text, `"`)
	plain := urls.Unescape(text)
	if len(plain) < minGenerated || isAddress(plain) || strings.Contains(plain, urls.BareHost(from)) {
		return nil
	}
	isNamed := isSessionCookie(name)
	isLong := len(plain) >= minMasked
	isSecret := looksGenerated(plain) && (isNamed || isLong && !dateOrSlug.MatchString(plain)) || isNamed && isLong && !isPlainWords(plain)
	if !isSecret {
		return nil
	}
	return cookieValues(from, name, text, isNamed)
}

func isPlainWords(value string) bool {
	return plainWords.MatchString(value) && !consonants.MatchString(value)
}

func isSessionCookie(name string) bool {
	return credentialName.MatchString(name) || sessionName.MatchString(name)
}

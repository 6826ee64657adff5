package secret

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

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
	var values []Value
	add := func(name, text, plain string) {
		if strings.Contains(urls.Unescape(from), plain) {
			return // It names the page, as in a list of those last viewed.
		}
		value := newValue("", text)
		value.placeholder = placeholder(urls.MaskedCookie, name)
		value.inURL = url.QueryEscape(plain)
		value.from = from
		values = append(values, value)
	}
	add(name, text, plain)
	for i, part := range cookiePart.FindAllString(plain, maxCookieParts) {
		if isNamed && part != plain && looksGenerated(part) {
			add(name+"_"+strconv.Itoa(i+1), part, part)
		}
	}
	return values
}

func isPlainWords(value string) bool {
	return plainWords.MatchString(value) && !consonants.MatchString(value)
}

func isSessionCookie(name string) bool {
	return credentialName.MatchString(name) || sessionName.MatchString(name)
}

package secret

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// InJar is [InCookie] for a cookie that the user gave, or its successor. That is likelier to be a credential, so it is
// also a secret where a Cookie header's would be, and so is each generated part of it.
func InJar(from, name, text string) []Value {
	text = strings.Trim(text, `"`)
	plain := urls.Unescape(text)
	isWords := isPlainWords(plain) && len(plain) < minUnnamed
	isCredential := len(plain) >= minMasked && !isWords && !isAddress(plain) && (isSessionCookie(name) || randomRun.MatchString(plain))
	if !isCredential {
		return InCookie(from, name, text)
	}
	return cookieValues(from, name, text, true)
}

// cookieValues returns a secret cookie's value, and if asked its generated parts.
func cookieValues(from, name, text string, withParts bool) (values []Value) {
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
	plain := urls.Unescape(text)
	add(name, text, plain)
	for i, part := range cookiePart.FindAllString(plain, maxCookieParts) {
		if withParts && part != plain && looksGenerated(part) {
			add(name+"_"+strconv.Itoa(i+1), part, part)
		}
	}
	return values
}

// Trusts reports whether the start URL's secrets may go to a URL.
func (s Set) Trusts(url string) bool { return s.maySend(s.start, url) }

// HasSession reports whether the credentials are of a kind that a site may stop accepting.
func (s Set) HasSession() bool {
	return s.HasJar || s.header["Cookie"] != nil || s.header["Authorization"] != nil
}

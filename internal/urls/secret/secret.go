// Package secret knows a crawl's credentials: its secret headers, the password and tokens in the URLs
// that it was given, and the site's session cookies. It knows where they may be sent, and how to
// take them, and the credentials of any other URL, out of what comes back.
package secret

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Set is the credentials of one crawl. The zero value has none.
type Set struct {
	// Subdomains lets them go to the hosts under the start host too.
	Subdomains bool
	// HasJar is true if the user also gave a cookie jar, which package fetch keeps.
	HasJar bool

	start  string
	header http.Header
	// headerValues are the headers' values, tokens those of URLs, and cookies those of one request.
	headerValues, tokens, cookies []Value
	// ownTokens are those past maxSharedTokens, by their masked URL.
	ownTokens map[string][]Value
	named     map[string]int // how many tokens have asked for a placeholder
}

// New checks secret headers, and adds the credentials and tokens in the start URL.
// Its error does not repeat a value.
func New(start urls.Typed, header http.Header) (Set, error) {
	s := Set{header: http.Header{}}
	s.start = s.AddURL(start.URL)
	for name, values := range header {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) {
				return Set{}, errors.New("a name has a space or another character that cannot be sent")
			}
			if !httpguts.ValidHeaderFieldValue(value) {
				return Set{}, fmt.Errorf("%s has a value that cannot be sent", name)
			}
			s.header.Add(name, value)
		}
	}
	request := &http.Request{Header: s.header}
	if start.User != nil {
		password, _ := start.User.Password()
		request.SetBasicAuth(start.User.Username(), password)
	}
	if _, password, ok := request.BasicAuth(); ok {
		s.hide(password, true)
	}
	for _, name := range s.Names() {
		for _, value := range s.header[name] {
			for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ' ' || r == ';' }) {
				if name == "Cookie" {
					s.hideCookie(part)
				} else {
					s.hide(part, credentialName.MatchString(name))
				}
			}
		}
	}
	return s, nil
}

func (s *Set) hideCookie(pair string) {
	name, value, _ := strings.Cut(pair, "=")
	s.hide(value, isSessionCookie(name))
	for _, part := range cookiePart.FindAllString(urls.Unescape(value), maxCookieParts) {
		if part != value && isSessionCookie(name) && looksGenerated(part) {
			s.hide(part, true)
		}
	}
}

// hide adds a value to those masked in responses, unless pages may legitimately have it: secret
// headers also carry such things as a theme or an environment's name.
func (s *Set) hide(value string, isCredential bool) {
	if len(value) < minMasked || !isCredential && !randomRun.MatchString(value) || strings.Contains(s.start, value) {
		return
	}
	s.headerValues = append(s.headerValues, newValue("", value))
	if bare := strings.TrimRight(value, "="); bare != value && len(bare) >= minGenerated { // Base64 may lose its padding.
		s.headerValues = append(s.headerValues, newValue("", bare))
	}
}

// Names returns the names of the headers, sorted.
func (s Set) Names() []string { return slices.Sorted(maps.Keys(s.header)) }

// SignsIn reports whether the user gave any credentials.
func (s Set) SignsIn() bool { return s.HasJar || len(s.header)+len(s.tokens) > 0 }

// For returns the headers that may go with a request; see maySend.
func (s Set) For(url string) http.Header {
	if len(s.header) == 0 || !s.maySend(s.start, url) {
		return nil
	}
	return s.header.Clone()
}

// With returns the set for one request, given its masked URL and the secrets in its cookies, newest first.
func (s Set) With(url string, cookies []Value) Set {
	if own := s.ownTokens[url]; own != nil {
		s.tokens = slices.Concat(s.tokens, own)
	}
	s.cookies = cookies
	return s
}

// Reveal returns a masked URL as it is to be sent, with the tokens and cookies that may go there.
func (s Set) Reveal(url string) string {
	if !strings.Contains(url, "***") {
		return url
	}
	target := urls.RequestURI(url)
	for _, value := range slices.Concat(s.tokens, s.cookies) {
		if s.maySend(value.from, url) {
			target = strings.ReplaceAll(target, value.placeholder, value.inURL)
		}
	}
	return urls.Origin(url) + target
}

// Mask returns a text without the set's values, which a debug page may echo, and without the credentials
// of any URL. It reports whether it found some, and may overwrite its argument.
func (s Set) Mask(text []byte) (masked []byte, found bool) { return s.mask(text, '*') }

// MaskRules returns a robots.txt masked with "x", since there an asterisk matches anything.
func (s Set) MaskRules(file []byte) []byte {
	file, _ = s.mask(bytes.Clone(file), 'x')
	return file
}

// MaskCookies is MaskRules for the cookies alone, and so leaves the rules usable for matching.
func (s Set) MaskCookies(file []byte) []byte {
	file, _ = replace(file, s.cookies, 'x')
	return file
}

func (s Set) mask(text []byte, fill byte) (masked []byte, found bool) {
	masked, found = replace(text, slices.Concat(s.tokens, s.headerValues, s.cookies), fill)
	return masked, maskURLs(masked, fill) || found
}

// Masked is Mask for a string.
func (s Set) Masked(text string) string {
	if len(s.tokens)+len(s.headerValues)+len(s.cookies) == 0 && !strings.Contains(text, "@") {
		return text
	}
	masked, _ := s.Mask([]byte(text))
	return string(masked)
}

// StillMasked reports whether a URL that has been revealed still has a mask in it, and so names no page.
func (s Set) StillMasked(url string) bool {
	if !strings.Contains(url, "**") {
		return false
	}
	hasMaskedHeader := len(s.headerValues) > 0 && strings.Contains(url, strings.Repeat("*", minGenerated))
	return hasMaskedHeader || strings.Contains(url, "**@") || anyPlaceholder.MatchString(url)
}

// Clean masks a response's header, and removes the fields that carry credentials.
func (s Set) Clean(header http.Header) {
	for name, values := range header {
		switch name {
		case "Set-Cookie", "Set-Cookie2", "Cookie", "Authorization", "Proxy-Authorization":
			delete(header, name)
			continue
		}
		if sent := s.header[name]; sent != nil && strings.Contains(strings.Join(values, ","), sent[0]) { // However short.
			delete(header, name)
		}
		for i, value := range values {
			values[i] = s.Masked(value)
		}
	}
}

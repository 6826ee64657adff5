// Package secret knows a crawl's credentials: where they may be sent, and how to
// blank them, and any others in URLs, out of what comes back.
package secret

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// minMasked is the shortest value that is looked for in responses. A shorter one, such
// as "preview", is too likely to be a word of the page.
const minMasked = 12

// Set is the credentials of one crawl. The zero value has none.
type Set struct {
	// Subdomains lets the headers go to the hosts under the start host too.
	Subdomains bool

	start  string
	header http.Header
	values [][]byte // longest first
}

// New checks secret headers, and adds the one for the credentials in the start URL.
// Its error does not repeat a value.
func New(start urls.Typed, header http.Header) (Set, error) {
	s := Set{start: start.URL, header: http.Header{}}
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
	if start.User != nil {
		password, _ := start.User.Password()
		(&http.Request{Header: s.header}).SetBasicAuth(start.User.Username(), password)
		s.hide(password, true)
	}
	for name, values := range s.header {
		for _, value := range values {
			for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ' ' || r == ';' }) {
				label := name
				if name == "Cookie" {
					label, part, _ = strings.Cut(part, "=")
				}
				s.hide(part, credentialName.MatchString(label))
			}
		}
	}
	slices.SortFunc(s.values, func(a, b []byte) int { return len(b) - len(a) })
	return s, nil
}

var (
	credentialName = regexp.MustCompile(`(?i)auth|token|key|secret|pass|sess|signature|credential|jwt`)
	// randomRun is what a generated value has, and a name such as "release-2026" lacks.
	randomRun = regexp.MustCompile(`[0-9][A-Za-z]+[0-9]`)
)

// hide has a value looked for in responses, unless pages may rightly have it: secret
// headers also carry such things as a theme or an environment's name.
func (s *Set) hide(value string, isCredential bool) {
	if len(value) >= minMasked && (isCredential || randomRun.MatchString(value)) && !strings.Contains(s.start, value) {
		s.values = append(s.values, []byte(value))
	}
}

// Names returns the names of the headers, sorted.
func (s Set) Names() []string { return slices.Sorted(maps.Keys(s.header)) }

// For returns the headers that may go with a request. They go to the start host and its
// www twin, and never over http if the crawl started on https.
func (s Set) For(url string) http.Header {
	if len(s.header) == 0 || urls.IsHTTPS(s.start) && !urls.IsHTTPS(url) {
		return nil
	}
	if host, own := urls.BareHost(url), urls.BareHost(s.start); host == own || s.Subdomains && strings.HasSuffix(host, "."+own) {
		return s.header.Clone()
	}
	return nil
}

// Mask overwrites with asterisks the set's values, which a debug page may echo, and the
// credentials of any URL. It reports whether it found some.
func (s Set) Mask(text []byte) bool { return s.mask(text, '*') }

// MaskRules returns a robots.txt masked with "x", since there an asterisk matches anything.
func (s Set) MaskRules(file []byte) []byte {
	file = bytes.Clone(file)
	s.mask(file, 'x')
	return file
}

func (s Set) mask(text []byte, fill byte) (found bool) {
	for _, value := range s.values {
		for rest := text; ; found = true {
			i := bytes.Index(rest, value)
			if i < 0 {
				break
			}
			blank(rest[i:i+len(value)], fill)
			rest = rest[i+len(value):]
		}
	}
	return maskURLs(text, fill) || found
}

// Masked is Mask for a string.
func (s Set) Masked(text string) string {
	if len(s.values) == 0 && !strings.Contains(text, "@") {
		return text
	}
	masked := []byte(text)
	s.Mask(masked)
	return string(masked)
}

// Spoils reports whether masking has changed a URL, which then names no page.
func (s Set) Spoils(url string) bool {
	return strings.Contains(url, "**@") || len(s.values) > 0 && strings.Contains(url, strings.Repeat("*", minMasked))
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

func blank(text []byte, fill byte) {
	for i := range text {
		text[i] = fill
	}
}

// Package secret knows a crawl's credentials: where they may be sent, and how to
// blank them, and any others in URLs, out of what comes back.
package secret

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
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
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return Set{}, fmt.Errorf("%q has a name or value that cannot be sent", name)
			}
			s.header.Add(name, value)
		}
	}
	if start.User != nil {
		password, _ := start.User.Password()
		(&http.Request{Header: s.header}).SetBasicAuth(start.User.Username(), password)
		s.hide(password)
	}
	for name, values := range s.header {
		if describesTheRequest(name) {
			continue
		}
		for _, value := range values {
			s.hide(value)
			for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ' ' || r == ';' }) {
				if name == "Cookie" {
					_, part, _ = strings.Cut(part, "=")
				}
				s.hide(part)
			}
		}
	}
	slices.SortFunc(s.values, func(a, b []byte) int { return len(b) - len(a) })
	return s, nil
}

// describesTheRequest reports whether a header's value is one that pages rightly repeat.
func describesTheRequest(name string) bool {
	return strings.HasPrefix(name, "Accept") || strings.HasPrefix(name, "X-Forwarded-") || name == "Referer" || name == "Origin"
}

func (s *Set) hide(value string) {
	if len(value) >= minMasked && !strings.Contains(s.start, value) {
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
func (s Set) Mask(text []byte) (found bool) {
	for _, value := range s.values {
		for rest := text; ; found = true {
			i := bytes.Index(rest, value)
			if i < 0 {
				break
			}
			blank(rest[i : i+len(value)])
			rest = rest[i+len(value):]
		}
	}
	return maskURLs(text) || found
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

// Clean masks a response's header, and removes the fields that carry credentials.
func (s Set) Clean(header http.Header) {
	for name, values := range header {
		switch name {
		case "Set-Cookie", "Set-Cookie2", "Cookie", "Authorization", "Proxy-Authorization":
			delete(header, name)
			continue
		}
		if s.header[name] != nil {
			delete(header, name)
		}
		for i, value := range values {
			values[i] = s.Masked(value)
		}
	}
}

func blank(text []byte) {
	for i := range text {
		text[i] = '*'
	}
}

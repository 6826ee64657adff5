// Package testsite serves websites to tests and logs what their servers see.
//
// It runs a real HTTP server over in-memory pipes, so it answers for any host name,
// touches no network, and works under testing/synctest.
package testsite

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
)

// Routes maps "scheme://host/path?query", "host/path?query" or "/path?query" to a
// handler, tried in that order, and then "*". Anything else is a 404.
type Routes map[string]http.HandlerFunc

// Request is a request as the server saw it.
type Request struct {
	// URL has the target exactly as it was sent.
	URL    string
	Header http.Header
	// At is when it arrived, after the first request.
	At time.Duration
	// InFlight counts it and the other requests then being served.
	InFlight int
}

// Site is a set of websites.
type Site struct {
	routes    Routes
	transport http.RoundTripper

	mu       sync.Mutex
	first    time.Time
	log      []Request
	inFlight int
}

// New serves routes until the test ends.
func New(t testing.TB, routes Routes) *Site {
	s := &Site{routes: routes}
	s.transport = pipes.Serve(t, http.HandlerFunc(s.serve))
	return s
}

// Transport reaches the site, whatever the URL. Its https is plain HTTP.
func (s *Site) Transport() http.RoundTripper { return s.transport }

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	scheme := "http"
	if r.TLS != nil {
		scheme = "https"
	}
	url := scheme + "://" + r.Host + r.RequestURI
	s.mu.Lock()
	s.inFlight++
	if s.log == nil {
		s.first = time.Now()
	}
	s.log = append(s.log, Request{URL: url, Header: r.Header, At: time.Since(s.first), InFlight: s.inFlight})
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.inFlight--
	}()
	for _, key := range []string{url, r.Host + r.RequestURI, r.RequestURI, "*"} {
		if handler := s.routes[key]; handler != nil {
			handler(w, r)
			return
		}
	}
	http.NotFound(w, r)
}

// Log returns the requests so far, in order of arrival.
func (s *Site) Log() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// Reset empties the log.
func (s *Site) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = nil
}

// Requests returns the requests whose URL ends with a suffix.
func (s *Site) Requests(suffix string) []Request {
	return slices.DeleteFunc(s.Log(), func(r Request) bool { return !strings.HasSuffix(r.URL, suffix) })
}

// Package testsite serves websites to tests and logs what their servers see.
//
// It runs a real HTTP server over in-memory pipes, so it answers for any host name,
// touches no network, and works under testing/synctest.
package testsite

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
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

// Listen serves real connections on loopback until the test ends, for what pipes cannot
// show, and returns their address. Each is closed when serve returns.
func Listen(t testing.TB, serve func(net.Conn)) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serving.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(t.Context(), func() { _ = conn.Close() })()
				serve(conn)
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	return listener.Addr().String()
}

// PublicData reads a JSON file of other people's test cases from the folder that
// SITEWALK_TESTDATA names, and skips the test if that is not set.
func PublicData[T any](t *testing.T, name string) (data T) {
	t.Helper()
	dir := os.Getenv("SITEWALK_TESTDATA")
	if dir == "" {
		t.Skipf("set SITEWALK_TESTDATA to a folder with %s to run this test", name)
	}
	file, err := os.ReadFile(filepath.Join(dir, name))
	if err == nil {
		err = json.Unmarshal(file, &data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// RealSite returns an environment variable that says where a real site is, as a loopback
// URL or a folder, and skips the test if that is not set.
func RealSite(t testing.TB, variable string) string {
	t.Helper()
	url := os.Getenv(variable)
	if url == "" {
		t.Skipf("set %s to run this test; docs/development.md says to what", variable)
	}
	return url
}

package sitewalk_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// failingAt fails the requests for one path.
type failingAt struct {
	next http.RoundTripper
	path string
	fail func(*http.Request) error
}

func (f failingAt) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Path == f.path {
		return nil, f.fail(r)
	}
	return f.next.RoundTrip(r)
}

type blockedError struct{ url string }

func (e *blockedError) Error() string { return "blocked " + e.url }

func startErrorOf(t *testing.T, err error) *sitewalk.StartError {
	t.Helper()
	failure, ok := errors.AsType[*sitewalk.StartError](err)
	if !ok || !errors.Is(err, sitewalk.ErrStartFailed) {
		t.Fatalf("got error %v, want a StartError", err)
	}
	return failure
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func TestAStartErrorSaysWhy(t *testing.T) {
	for name, test := range map[string]struct {
		routes Routes
		to     string
		reason storage.Reason
		status int
	}{
		"missing":          {Routes{}, "", storage.ReasonClientError, 404},
		"moved away":       {Routes{"/": Redirect("https://other.test")}, "https://other.test/", storage.ReasonOutOfScope, 301},
		"moved, then gone": {Routes{"/": Redirect("/x"), "/x": Status(410)}, origin + "/x", storage.ReasonClientError, 410},
		"a loop":           {Routes{"/": Redirect("/")}, origin + "/", storage.ReasonRedirectLoop, 301},
		"forbidden":        {Routes{"/robots.txt": Text("User-agent: *\nDisallow: /")}, "", storage.ReasonRobots, 0},
		"robots.txt down":  {Routes{"/robots.txt": Status(503)}, "", storage.ReasonRobotsUnreadable, 503},
		"moved, to a robots.txt that is down": {
			Routes{"/": Redirect("https://www.example.test/"), "https://www.example.test/robots.txt": Status(500)},
			"https://www.example.test/", storage.ReasonRobotsUnreadable, 500,
		},
	} {
		scenario(t, name, func(w *world) {
			crawl, err := w.serve(test.routes).try()
			got := *startErrorOf(w.T, err)
			equal(w.T, "the error", got, sitewalk.StartError{
				URL: origin + "/", RedirectsTo: test.to, Reason: test.reason, Status: test.status, Detail: got.Detail,
			})
			equal(w.T, "the message", err.Error(), "cannot crawl "+crawl.Error)
		})
	}
}

func TestAStartErrorKeepsItsCause(t *testing.T) {
	for name, cause := range map[string]error{
		"no such host":   &net.DNSError{Name: "example.test", IsNotFound: true},
		"a failing DNS":  &net.DNSError{Name: "example.test", IsTemporary: true},
		"refused":        &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)},
		"a slow network": &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded},
		"its own":        &blockedError{},
	} {
		for _, path := range []string{"/robots.txt", "/", "/moved"} {
			scenario(t, name+" at "+path, func(w *world) {
				w.serve(Routes{"/": Redirect("/moved")})
				transport := failingAt{w.Transport(), path, func(*http.Request) error { return cause }}
				_, err := w.crawler().With(sitewalk.Wiring{Transport: transport}).Crawl(w.Context(), origin)
				equal(w.T, "status", startErrorOf(w.T, err).Status, 0)
				equal(w.T, "the cause matches", errors.Is(err, cause), true)
			})
		}
	}
	scenario(t, "a timeout", func(w *world) {
		_, err := w.serve(Routes{"/": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }}).try()
		equal(w.T, "reason", startErrorOf(w.T, err).Reason, storage.ReasonTimeout)
		equal(w.T, "the cause matches", errors.Is(err, context.DeadlineExceeded), true)
	})
	scenario(t, "an authoriser's refusal of the redirect", func(w *world) {
		refusal := errors.New("not there")
		authorize := func(_ context.Context, _, url string) error { return map[string]error{origin + "/moved": refusal}[url] }
		w.serve(Routes{"/": Redirect("/moved")})
		_, err := w.crawler().With(sitewalk.Wiring{Transport: w.Transport(), Authorize: authorize}).Crawl(w.Context(), origin)
		equal(w.T, "reason", startErrorOf(w.T, err).Reason, storage.ReasonUnauthorized)
		equal(w.T, "the cause matches", errors.Is(err, refusal), true)
	})
}

func TestAStartErrorHasTheRealNetworksCause(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		t.Fatal(err)
	}
	_, err = crawler.Crawl(t.Context(), server.URL)
	equal(t, "a certificate's error", isA[*tls.CertificateVerificationError](err), true)
	server.Close()
	_, err = crawler.Crawl(t.Context(), server.URL)
	equal(t, "a connection's error", isA[*net.OpError](err), true)
}

// printed returns all that an error and its causes print.
func printed(err error) string {
	text := fmt.Sprintf("%v %+[1]v %#[1]v\n", err)
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, cause := range joined.Unwrap() {
			text += printed(cause)
		}
	} else if cause := errors.Unwrap(err); cause != nil {
		text += printed(cause)
	}
	return text
}

func TestAStartErrorsCauseShowsNoSecret(t *testing.T) {
	const token, key = "t0k3nT0k3nT0k3n99", "k3yK3yK3yK3yK3y77"
	scenario(t, "in any layer", func(w *world) {
		w.serve(Routes{})
		transport := failingAt{w.Transport(), "/", func(r *http.Request) error {
			quoting := fmt.Errorf("with %s: %w", r.Header.Get("X-Api-Key"), syscall.ECONNREFUSED)
			causes := errors.Join(&net.OpError{Op: "dial", Err: quoting}, &blockedError{r.URL.String()})
			return &url.Error{Op: "Get", URL: r.URL.String(), Err: causes}
		}}
		secrets := func(context.Context, string) (http.Header, error) { return http.Header{"X-Api-Key": {key}}, nil }
		wiring := sitewalk.Wiring{Transport: transport, SecretHeaders: secrets}
		_, err := w.crawler().With(wiring).Crawl(w.Context(), origin+"/?token="+token)
		equal(w.T, "reason", startErrorOf(w.T, err).Reason, storage.ReasonConnection)
		operation, _ := errors.AsType[*net.OpError](err)
		if text := printed(err) + printed(operation); strings.Contains(text, token) || strings.Contains(text, key) {
			w.Error(text)
		}
		reached := []bool{isA[*url.Error](err), operation != nil, isA[*blockedError](err), errors.Is(err, syscall.ECONNREFUSED)}
		equal(w.T, "the causes are reached", reached, []bool{true, true, true, true})
	})
}

func TestASharedCrawlsStartErrorLacksOnlyTheCause(t *testing.T) {
	scenario(t, "after a redirect", func(w *world) {
		w.serve(Routes{"/": Redirect("/moved")})
		waiting, cause := make(chan struct{}), &blockedError{}
		transport := failingAt{w.Transport(), "/moved", func(*http.Request) error {
			<-waiting
			return cause
		}}
		crawler := w.crawler().With(sitewalk.Wiring{Transport: transport})
		errs := [2]chan error{make(chan error), make(chan error)}
		for _, result := range errs {
			go func() {
				_, err := crawler.Crawl(w.Context(), origin)
				result <- err
			}()
			synctest.Wait()
		}
		close(waiting)
		own, shared := *startErrorOf(w.T, <-errs[0]), *startErrorOf(w.T, <-errs[1])
		equal(w.T, "the first caller has the cause", errors.Is(own.Err, cause), true)
		own.Err = nil
		equal(w.T, "the second caller's", shared, own)
	})
}

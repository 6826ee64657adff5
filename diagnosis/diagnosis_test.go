package diagnosis_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const home = "https://shop.test/"

func diagnose(t *testing.T, store storage.Storage, url string, options sitewalk.Options, wiring sitewalk.Wiring) *diagnosis.Diagnosis {
	t.Helper()
	options.Backoff = time.Millisecond
	crawler, err := sitewalk.New(store, options)
	if err != nil {
		t.Fatal(err)
	}
	crawl, err := crawler.With(wiring).Crawl(t.Context(), url)
	if crawl == nil {
		t.Fatal(err)
	}
	found, err := diagnosis.Of(t.Context(), store, &crawl.Crawl)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// expected has a diagnosis's first step, and some words of its problem.
type expected struct {
	cause      diagnosis.Cause
	step       diagnosis.Step
	url, words string
}

func (want expected) check(t *testing.T, got *diagnosis.Diagnosis) {
	t.Helper()
	if got == nil {
		t.Fatalf("there is no diagnosis, want %+v", want)
	}
	first := append(slices.Clone(got.Steps), "")[0]
	worded := strings.Contains(got.Problem, want.words) && got.Advice != ""
	if got.Cause != want.cause || first != want.step || got.URL != want.url || !worded {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhatTheSiteAnswers(t *testing.T) {
	for name, test := range map[string]struct {
		start  string
		routes Routes
		want   expected
	}{
		"a typo in the path":  {"hoem", nil, expected{diagnosis.NotFound, diagnosis.StepUseURL, home, "404"}},
		"no homepage":         {"", nil, expected{diagnosis.NotFound, diagnosis.StepEditURL, "", "404"}},
		"a redirect to a 404": {"", Routes{"/": Redirect("/en")}, expected{diagnosis.NotFound, diagnosis.StepEditURL, "", "test/en"}},
		"a password":          {"", Routes{"/": Status(401)}, expected{diagnosis.NeedsLogin, diagnosis.StepEditURL, "", "401"}},
		"a ban":               {"", Routes{"/": Status(403)}, expected{diagnosis.Forbidden, "", "", "403"}},
		"a firewall":          {"", Routes{"*": CloudflareBlock()}, expected{diagnosis.Challenged, "", "", "firewall"}},
		"a rate limit":        {"", Routes{"*": Status(429)}, expected{diagnosis.Throttled, diagnosis.StepRetry, "", "429"}},
		"a failing page":      {"", Routes{"/": Status(500)}, expected{diagnosis.ServerError, diagnosis.StepRetry, "", "500"}},
		"silence":             {"", Routes{"*": Slow(time.Hour, Links())}, expected{diagnosis.Timeout, diagnosis.StepEditURL, "", "in time"}},
		"a hang-up":           {"", Routes{"*": HangUp}, expected{diagnosis.NoAnswer, diagnosis.StepEditURL, "", "no usable"}},
		"a loop":              {"", Routes{"/": Redirect("/")}, expected{diagnosis.BadRedirect, diagnosis.StepEditURL, "", "loop"}},
		"a feed": {
			"feed", Routes{"/feed": Respond(200, "{}", "Content-Type", "application/json")},
			expected{diagnosis.NotHTML, diagnosis.StepUseURL, home, "not HTML"},
		},
		"another site": {
			"", Routes{"/": Redirect("https://new.test/shop")},
			expected{diagnosis.RedirectsAway, diagnosis.StepUseURL, "https://new.test/shop", "new.test"},
		},
		"another site's login": {
			"", Routes{"/": Redirect("https://sso.test/login")}, expected{diagnosis.NeedsLogin, diagnosis.StepEditURL, "", "sso.test"},
		},
		"a disallow": {
			"", Routes{"/robots.txt": Text("User-agent: *\nDisallow: /")},
			expected{diagnosis.RobotsDisallow, diagnosis.StepIgnoreRobots, "", "line 2"},
		},
		"a failing robots.txt": {
			"", Routes{"/robots.txt": Status(500)}, expected{diagnosis.RobotsUnreadable, diagnosis.StepRetry, "", "500"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				wiring := sitewalk.Wiring{Transport: New(t, test.routes).Transport()}
				test.want.check(t, diagnose(t, memory.New(), home+test.start, sitewalk.Options{}, wiring))
			})
		})
	}
}

func TestACrawlDelayThatStopsTheCrawl(t *testing.T) {
	wiring := sitewalk.Wiring{Transport: New(t, Routes{"/robots.txt": Text("User-agent: *\nCrawl-delay: 9000")}).Transport()}
	found := diagnose(t, memory.New(), home, sitewalk.Options{LongCrawlDelay: sitewalk.CrawlDelayStop}, wiring)
	expected{diagnosis.CrawlDelay, diagnosis.StepIgnoreRobots, "", "between requests"}.check(t, found)
}

func TestWhatThePortSpeaks(t *testing.T) {
	plain := httptest.NewServer(Links())
	defer plain.Close()
	secure := httptest.NewUnstartedServer(Links())
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	closed := httptest.NewServer(Links())
	closed.Close()
	for url, want := range map[string]expected{
		"https://" + plain.Listener.Addr().String(): {diagnosis.PlainHTTP, diagnosis.StepUseURL, plain.URL + "/", "does not speak HTTPS"},
		"http://" + secure.Listener.Addr().String(): {diagnosis.ExpectsTLS, diagnosis.StepUseURL, secure.URL + "/", "expects HTTPS"},
		secure.URL: {diagnosis.CertificateUntrusted, "", "", "self-signed"},
		closed.URL: {diagnosis.ClosedPort, diagnosis.StepEditURL, "", "nothing listens on port"},
	} {
		want.check(t, diagnose(t, memory.New(), url, sitewalk.Options{AllowPrivate: true}, sitewalk.Wiring{}))
	}
	refused := diagnose(t, memory.New(), plain.URL, sitewalk.Options{}, sitewalk.Wiring{})
	expected{diagnosis.PrivateAddress, diagnosis.StepEditURL, "", "private address"}.check(t, refused)
}

type failingTransport struct{ err error }

func (f failingTransport) RoundTrip(*http.Request) (*http.Response, error) { return nil, f.err }

func (failingTransport) InMemory() {}

func TestWhatTheNetworkSays(t *testing.T) {
	certificate := func(err error) error { return &tls.CertificateVerificationError{Err: err} }
	issuedFor := func(name string) error {
		return certificate(x509.HostnameError{Host: "shop.test", Certificate: &x509.Certificate{DNSNames: []string{name}}})
	}
	for _, test := range []struct {
		err  error
		want expected
	}{
		{&net.DNSError{Name: "shop.test", IsNotFound: true}, expected{diagnosis.NoSuchHost, diagnosis.StepEditURL, "", "shop.test"}},
		{&net.DNSError{Name: "shop.test"}, expected{diagnosis.LookupFailed, diagnosis.StepRetry, "", "shop.test"}},
		{certificate(x509.CertificateInvalidError{Reason: x509.Expired}), expected{diagnosis.CertificateExpired, "", "", "expired"}},
		{issuedFor("cdn.test"), expected{diagnosis.CertificateWrongName, diagnosis.StepEditURL, "", "cdn.test"}},
		{issuedFor("*.shop.test"), expected{diagnosis.CertificateWrongName, diagnosis.StepUseURL, "https://www.shop.test/", "not for"}},
		{
			tls.RecordHeaderError{Msg: "first record does not look like a TLS handshake"},
			expected{diagnosis.PlainHTTP, diagnosis.StepUseURL, "http://shop.test:443/", "port 443"},
		},
	} {
		test.want.check(t, diagnose(t, memory.New(), home, sitewalk.Options{}, sitewalk.Wiring{Transport: failingTransport{test.err}}))
	}
}

func TestASiteThatRedirectsEveryURLToABrokenServer(t *testing.T) {
	plain := httptest.NewServer(Links())
	defer plain.Close()
	secure := httptest.NewUnstartedServer(Links())
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	for target, want := range map[string]expected{
		secure.URL: {diagnosis.CertificateUntrusted, "", "", "robots.txt redirects to " + secure.URL},
		"https://" + plain.Listener.Addr().String(): {diagnosis.PlainHTTP, diagnosis.StepEditURL, "", "does not speak HTTPS"},
	} {
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { Redirect(target+r.URL.Path)(w, r) }))
		want.check(t, diagnose(t, memory.New(), front.URL, sitewalk.Options{AllowPrivate: true}, sitewalk.Wiring{}))
		front.Close()
	}
}

func TestAnAddressThatHasWorkedIsTriedAgain(t *testing.T) {
	store := memory.New()
	if found := diagnose(t, store, home, sitewalk.Options{}, sitewalk.Wiring{Transport: New(t, Tree(1, 1)).Transport()}); found != nil {
		t.Errorf("a crawl that read a page has the diagnosis %+v", found)
	}
	down := sitewalk.Wiring{Transport: failingTransport{&net.OpError{Op: "dial", Err: errors.New("connection refused")}}}
	expected{diagnosis.ClosedPort, diagnosis.StepRetry, "", "port 443"}.check(t, diagnose(t, store, home, sitewalk.Options{}, down))
}

func TestTheProblemQuotesNothingOfTheCrawlersOwn(t *testing.T) {
	const secret = "db.internal"
	authorize := func(_ context.Context, _, url string) error {
		if strings.Contains(url, "blog.") {
			return errors.New("no plan at " + secret)
		}
		return nil
	}
	for _, wiring := range []sitewalk.Wiring{
		{Transport: failingTransport{errors.New("the renderer at " + secret + " is down")}},
		{Transport: New(t, Routes{"/": Redirect("https://blog.shop.test/")}).Transport(), Authorize: authorize},
	} {
		found := diagnose(t, memory.New(), home, sitewalk.Options{}, wiring)
		if strings.Contains(found.Problem+found.Advice, secret) || !strings.Contains(found.Internal, secret) {
			t.Errorf("got %+v", found)
		}
	}
}

func TestADamagedRecord(t *testing.T) {
	found, err := diagnosis.Of(t.Context(), memory.New(), &storage.Crawl{State: storage.CrawlFailed, Error: "it is damaged"})
	if err != nil || found.Cause != diagnosis.Other || found.Internal != "it is damaged" {
		t.Errorf("got %+v, %v", found, err)
	}
}

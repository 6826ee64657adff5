package sitewalk_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	dns "golang.org/x/net/dns/dnsmessage"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// behaviour is how one host on the web treats a checker.
type behaviour struct {
	// host is the first label of its name. It serves path, or else /it, with serve, and robots.txt with robots.
	host, path    string
	serve, robots http.HandlerFunc
	// origin, if set, is where it is in place of the stand-in, with %s for the host's name.
	origin string
	image  bool
	// want is the verdict and the reason, and for a live image its declared type, sniffed type and size.
	want string
	// requests is how often it is asked for anything but robots.txt.
	requests int
}

var pngBytes = "\x89PNG\r\n\x1a\n" + strings.Repeat("\x00", 5000-8)

func servesRanges(kind, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", kind)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
	}
}

// unless answers with a page only if a request's header passes.
func unless(header string, passes func(string) bool, otherwise http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if passes(r.Header.Get(header)) {
			HTML("here")(w, r)
		} else {
			otherwise(w, r)
		}
	}
}

func refusesRanges(status int) http.HandlerFunc {
	return unless("Range", func(value string) bool { return value == "" }, Status(status))
}

func contains(part string) func(string) bool {
	return func(value string) bool { return strings.Contains(value, part) }
}

func countsDown(w http.ResponseWriter, r *http.Request) {
	if left, _ := strconv.Atoi(r.URL.Query().Get("left")); left > 0 {
		Redirect("/it?left="+strconv.Itoa(left-1))(w, r)
	}
}

func streams(w http.ResponseWriter, r *http.Request) {
	for r.Context().Err() == nil {
		_, _ = w.Write(make([]byte, 1000)) // It ends with the request.
	}
}

func stalls(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).Flush() // The client reports what it did not get.
	<-r.Context().Done()
}

func redirectsTo(location string, then http.HandlerFunc) http.HandlerFunc {
	return InTurn(Status(http.StatusFound, "Location: "+location), then)
}

func gzipped(text string) string {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(writer, text) // A buffer does not fail.
	_ = writer.Close()
	return zipped.String()
}

func liveBehaviours() []behaviour {
	const page = "<!DOCTYPE html><title>Home</title>"
	const svg = `<?xml version="1.0"?><!-- by hand --><svg xmlns="http://www.w3.org/2000/svg"/>`
	zipped := gzipped(page)
	return []behaviour{
		{host: "plain", serve: HTML("here"), want: "alive", requests: 1},
		{host: "empty", serve: Status(204), want: "alive", requests: 1},
		{host: "needs-accept", serve: unless("Accept", contains("text/html"), Status(404)), want: "alive", requests: 1},
		{host: "range-416", path: "/it.pdf", serve: refusesRanges(416), want: "alive", requests: 2},
		{host: "range-400", path: "/it.pdf", serve: refusesRanges(400), want: "alive", requests: 2},
		{host: "range-500", path: "/it.pdf", serve: refusesRanges(500), want: "alive", requests: 2},
		{host: "range-501", path: "/it.pdf", serve: refusesRanges(501), want: "alive", requests: 2},
		{host: "range-404", path: "/it.pdf", serve: refusesRanges(404), want: "alive", requests: 2},
		{host: "range-on-page", serve: refusesRanges(404), want: "alive", requests: 1},
		{host: "endless", serve: streams, want: "alive", requests: 1},
		{host: "stalled", serve: stalls, want: "alive", requests: 1},
		{host: "cut-short", serve: Raw("HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\nhe"), want: "alive", requests: 1},
		{host: "bad-gzip", serve: Respond(200, "\x1f\x8bnot gzip", "Content-Encoding: gzip"), want: "alive", requests: 1},
		{host: "drops-once", serve: InTurn(HangUp, Text("here")), robots: Status(404, "Connection: close"), want: "alive", requests: 2},
		{host: "short-wait", serve: InTurn(Status(429, "Retry-After: 1"), Text("here")), want: "alive", requests: 2},
		{host: "many-hops", path: "/it?left=15", serve: countsDown, want: "alive", requests: 16},
		{
			host: "cookie-gate", serve: unless("Cookie", contains("seen=1"), Status(302, "Location: /it", "Set-Cookie: seen=1")),
			want: "alive", requests: 2,
		},
		{host: "needs-tracking", path: "/it?utm_source=site", serve: needsQuery("utm_source"), want: "alive", requests: 2},
		{host: "session-in-url", serve: redirectsTo("/next?PHPSESSID=abc", needsQuery("PHPSESSID")), want: "alive", requests: 2},
		{host: "login-itself", path: "/login", serve: redirectsTo("/users/sign_in", HTML("")), want: "alive", requests: 2},
		{host: "robots-403", serve: Text("here"), robots: Status(403), want: "alive", requests: 1},
		{host: "png", image: true, serve: servesRanges("image/png", pngBytes), want: "alive image/png image/png 5000", requests: 1},
		{host: "png-as-html", image: true, serve: servesRanges("text/html", pngBytes), want: "alive text/html image/png 5000", requests: 1},
		{host: "html-as-png", image: true, serve: servesRanges("image/png", page), want: "alive image/png text/html 34", requests: 1},
		{host: "svg", image: true, serve: servesRanges("text/html", svg), want: "alive text/html image/svg+xml 78", requests: 1},
		{
			host: "no-ranges", image: true, serve: Respond(200, pngBytes, "Content-Length: 5000", "Content-Type: image/png"),
			want: "alive image/png image/png 5000", requests: 1,
		},
		{
			host: "zipped", image: true, serve: Respond(200, zipped, "Content-Encoding: gzip", "Content-Type: image/png"),
			want: fmt.Sprint("alive image/png text/html ", len(zipped)), requests: 1,
		},
	}
}

func needsQuery(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has(name) {
			http.NotFound(w, r)
		}
	}
}

func deadBehaviours() []behaviour {
	return []behaviour{
		{host: "not-found", serve: Status(404), want: "dead http_4xx", requests: 1},
		{host: "gone", serve: Status(410), want: "dead http_4xx", requests: 1},
		{host: "moved-to-nothing", serve: redirectsTo("/next", Status(404)), want: "dead http_4xx", requests: 2},
		{host: "tracked", path: "/it?utm_source=site", serve: Status(404), want: "dead http_4xx", requests: 2},
		{host: "missing", want: "dead dns"},
		{host: "moved-to-missing", serve: Redirect("http://missing.web.test/"), want: "dead dns", requests: 1},
	}
}

func unclearBehaviours(closed, untrusted string) []behaviour {
	slowChallenge := "<html>" + strings.Repeat("<br>", 1000) + "<script>window._cf_chl_opt={}</script>"
	return []behaviour{
		{host: "password", serve: Status(401), want: "unknown http_4xx", requests: 1},
		{host: "hotlink", image: true, serve: Status(403), want: "unknown http_4xx", requests: 1},
		{host: "post-only", serve: Status(405), want: "unknown http_4xx", requests: 1},
		{host: "picky", serve: Status(406), want: "unknown http_4xx", requests: 1},
		{host: "geoblock", serve: Status(451), want: "unknown http_4xx", requests: 1},
		{host: "throttles", serve: Status(429), want: "unknown throttled", requests: 1},
		{host: "long-wait", serve: Status(503, "Retry-After: 3600"), want: "unknown throttled", requests: 1},
		{host: "no-bots", serve: Status(999), want: "unknown challenge", requests: 1},
		{host: "challenge-403", serve: Status(403, "Cf-Mitigated: challenge"), want: "unknown challenge", requests: 1},
		{host: "challenge-404", serve: Status(404, "X-Dd-B: 1"), want: "unknown challenge", requests: 1},
		{host: "challenge-202", serve: Status(202, "X-Amzn-Waf-Action: challenge"), want: "unknown challenge", requests: 1},
		{host: "challenge-503", serve: Respond(503, slowChallenge), want: "unknown challenge", requests: 1},
		{
			host: "challenge-200", image: true, serve: HTML("<html>" + strings.Repeat(" ", 2000) + `<script id="anubis_challenge">`),
			want: "unknown challenge", requests: 1,
		},
		{host: "errs", serve: Status(500), want: "unknown http_5xx", requests: 1},
		{host: "origin-down", serve: Status(522), want: "unknown http_5xx", requests: 1},
		{host: "hangs", serve: Slow(time.Hour, Text("")), want: "unknown timeout", requests: 1},
		{host: "resets", serve: HangUp, robots: Status(404, "Connection: close"), want: "unknown connection", requests: 2},
		{host: "refuses", origin: "http://%s:" + closed, want: "unknown connection"},
		{host: "self-signed", origin: "https://%s:" + untrusted, want: "unknown tls"},
		{host: "bad-header", serve: Raw("HTTP/1.1 404 Not Found\r\nno colon\r\n\r\n"), want: "unknown bad_header", requests: 1},
		{host: "servfail", want: "unknown dns"},
		{host: "missing-intranet", origin: "http://%s.corp", want: "unknown dns"},
		{host: "missing-blog-", want: "unknown dns"},
		{host: "loop", serve: Redirect("/it"), want: "unknown redirect_loop", requests: 1},
		{host: "too-many-hops", path: "/it?left=30", serve: countsDown, want: "unknown too_many_redirects", requests: 21},
		{host: "app", serve: Redirect("itms-apps://store/1"), want: "unknown bad_redirect", requests: 1},
		{host: "nowhere", serve: Status(302), want: "unknown bad_redirect", requests: 1},
		{host: "members", serve: redirectsTo("/accounts/login/?next=/it", HTML("")), want: "unknown login_wall", requests: 2},
		{host: "consenting", serve: redirectsTo("/v2/collectConsent", Status(404)), want: "unknown login_wall", requests: 2},
		{host: "signed", path: "/it?Expires=17&Signature=a1b2c3d4e5", serve: Status(410), want: "unknown signed_url", requests: 1},
		{host: "disallows", robots: Text("User-agent: *\nDisallow: /"), want: "unknown robots"},
		{
			host: "disallows-hop", serve: Redirect("/next"), robots: Text("User-agent: *\nDisallow: /next"),
			want: "unknown robots", requests: 1,
		},
		{host: "robots-503", robots: Status(503), want: "unknown robots_unreadable"},
		{host: "robots-slow", robots: Text("User-agent: *\nCrawl-delay: 3600"), want: "unknown crawl_delay"},
		{host: "action", path: "/cart?add-to-cart=7", want: "unknown action"},
	}
}

// standIn plays hosts on loopback, each under a name of its own.
type standIn struct {
	port string
	dns  *dnstest.Server

	mu       sync.Mutex
	requests map[string]int
}

func portOf(address net.Addr) string { return strconv.Itoa(address.(*net.TCPAddr).Port) }

func (s *standIn) url(b behaviour) string {
	return fmt.Sprintf(cmp.Or(b.origin, "http://%s:"+s.port), b.host+".web.test") + cmp.Or(b.path, "/it")
}

func newStandIn(t *testing.T, behaviours []behaviour) *standIn {
	s := &standIn{dns: dnstest.Start(t), requests: map[string]int{}}
	s.dns.AnswerWith(func(name string) dns.RCode {
		switch {
		case strings.HasPrefix(name, "missing"):
			return dns.RCodeNameError
		case strings.HasPrefix(name, "servfail"):
			return dns.RCodeServerFailure
		}
		return dns.RCodeSuccess
	})
	var home strings.Builder
	hosts := map[string]behaviour{"site": {serve: func(w http.ResponseWriter, r *http.Request) { HTML(home.String())(w, r) }}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, _ := strings.Cut(r.Host, ".")
		handler := hosts[host].robots
		if r.URL.Path != "/robots.txt" {
			handler = hosts[host].serve
			s.mu.Lock()
			s.requests[host]++
			s.mu.Unlock()
		}
		if handler == nil {
			handler = Text("")
		}
		handler(w, r)
	}))
	s.port = portOf(server.Listener.Addr())
	for _, b := range behaviours {
		hosts[b.host] = b
		if b.image {
			fmt.Fprintf(&home, `<img src="%s" alt="">`, s.url(b))
		} else {
			fmt.Fprintf(&home, `<a href="%s">link</a>`, s.url(b))
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return s
}

// check crawls the stand-in's site with both checks.
func (s *standIn) check(t *testing.T) map[string]*storage.CheckResult {
	w := &world{T: t, store: memory.New()}
	crawler, err := sitewalk.New(w.store, sitewalk.Options{Check: bothChecks, AllowPrivate: true, Timeout: 5 * time.Second, Backoff: ms})
	w.must(err)
	crawl, err := crawler.With(sitewalk.Wiring{Resolver: s.dns.Resolver()}).Crawl(t.Context(), "http://site.test:"+s.port)
	w.must(err)
	w.wantIncomplete(crawl)
	equal(t, "robots.txt files of the crawl", len(crawl.Robots), 1)
	return w.checkResults(crawl)
}

func verdictOf(result *storage.CheckResult) string {
	if result == nil {
		return "unasked"
	}
	return strings.TrimSpace(fmt.Sprint(result.Verdict, " ", result.Reason))
}

func TestVerdictsOnTheBehavioursOfRealHosts(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(Text("here"))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	closed := httptest.NewServer(nil)
	behaviours := append(liveBehaviours(), deadBehaviours()...)
	behaviours = append(behaviours, unclearBehaviours(portOf(closed.Listener.Addr()), portOf(untrusted.Listener.Addr()))...)
	s := newStandIn(t, behaviours)
	closed.Close() // Last, so that none of the stand-in's servers takes its port.
	results := s.check(t)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range behaviours {
		url, err := sitewalk.NormalizeURL(s.url(b))
		if err != nil {
			t.Fatal(err)
		}
		result := results[url]
		got := verdictOf(result)
		if b.image && got == "alive" {
			got = fmt.Sprint(got, " ", result.ContentType, " ", result.SniffedType, " ", result.Size)
		}
		if got != b.want || s.requests[b.host] != b.requests {
			t.Errorf("%s is %q after %d requests, want %q after %d: %+v", b.host, got, s.requests[b.host], b.want, b.requests, result)
		}
	}
}

func TestAMissingNameIsDeadOnlyIfOthersResolve(t *testing.T) {
	for want, resolves := range map[string]func(string) bool{
		"unknown offline": func(name string) bool { return name == "site.test" },
		"dead dns":        func(name string) bool { return !strings.HasPrefix(name, "one.") },
	} {
		only := behaviour{host: "one"}
		s := newStandIn(t, []behaviour{only})
		s.dns.AnswerWith(func(name string) dns.RCode {
			if resolves(name) {
				return dns.RCodeSuccess
			}
			return dns.RCodeNameError
		})
		equal(t, "verdict", verdictOf(s.check(t)[s.url(only)]), want)
	}
}

package sitewalk_test

import (
	"cmp"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// detour is a transport in memory that takes the requests for which it has an answer or an error, and passes on the rest.
type detour struct {
	next http.RoundTripper
	take func(*http.Request) (*http.Response, error)
}

func (detour) InMemory() {}

func (d detour) RoundTrip(r *http.Request) (*http.Response, error) {
	if resp, err := d.take(r); resp != nil || err != nil {
		return resp, err
	}
	return d.next.RoundTrip(r)
}

func (w *world) crawlerVia(take func(*http.Request) (*http.Response, error)) *sitewalk.Crawler {
	w.options.Check = bothChecks
	crawler, err := sitewalk.New(w.store, w.options)
	w.must(err)
	wiring := w.wiring
	wiring.Transport = detour{w.Transport(), take}
	return crawler.With(wiring)
}

func answerOf(status int) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: http.NoBody}, nil
}

// suffer answers a request as a host or a network in some state would, or not at all if that is well.
func suffer(state string, r *http.Request) (*http.Response, error) {
	isRobots := r.URL.Path == "/robots.txt"
	switch {
	case state == "refused":
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	case state == "no route":
		return nil, &net.OpError{Op: "dial", Err: syscall.ENETUNREACH}
	case state == "no name":
		return nil, &net.DNSError{Name: r.URL.Hostname(), IsNotFound: true}
	case state == "slow DNS":
		httptrace.ContextClientTrace(r.Context()).DNSStart(httptrace.DNSStartInfo{})
		return suffer("all hang", r)
	case state == "silent":
		httptrace.ContextClientTrace(r.Context()).ConnectStart("tcp", r.Host)
		fallthrough
	case state == "all hang", state == "hang" && !isRobots:
		<-r.Context().Done()
		return nil, r.Context().Err()
	case state == "all 404", state == "404" && !isRobots:
		return answerOf(http.StatusNotFound)
	case state == "all 502", state == "502" && !isRobots, state == "robots 502" && isRobots:
		return answerOf(http.StatusBadGateway)
	case state == "403" && !isRobots:
		return answerOf(http.StatusForbidden)
	case state == "all 999", state == "999" && !isRobots:
		return answerOf(999)
	}
	return nil, nil
}

func TestAnOutageIsDeadOnlyIfItLasts(t *testing.T) {
	const link = "https://other.test/it"
	type visit struct {
		day         int
		state, want string
	}
	for name, visits := range map[string][]visit{
		"errors":               {{0, "502", "unknown http_5xx"}, {2, "502", "unknown http_5xx"}, {4, "502", "dead http_5xx"}},
		"refusals":             {{0, "refused", "unknown connection"}, {30, "refused", "dead connection"}},
		"timeouts":             {{0, "hang", "unknown timeout"}, {4, "hang", "dead timeout"}},
		"unanswered dials":     {{0, "silent", "unknown timeout"}, {4, "silent", "dead timeout"}},
		"slow DNS":             {{0, "slow DNS", "unknown dns"}, {4, "slow DNS", "unknown dns"}},
		"one after another":    {{0, "404", "dead http_4xx"}, {4, "refused", "dead connection"}},
		"a recovery":           {{0, "502", "unknown http_5xx"}, {1, "", "alive"}, {5, "502", "unknown http_5xx"}},
		"a block between":      {{0, "502", "unknown http_5xx"}, {2, "403", "unknown http_4xx"}, {4, "502", "unknown http_5xx"}},
		"a blocked robots.txt": {{0, "502", "unknown http_5xx"}, {2, "all 999", "unknown challenge"}, {4, "502", "unknown http_5xx"}},
		"months apart":         {{0, "502", "unknown http_5xx"}, {90, "502", "unknown http_5xx"}},
		"offline between":      {{0, "502", "unknown http_5xx"}, {4, "offline", "unknown offline"}, {5, "502", "dead http_5xx"}},
		"offline first":        {{0, "offline", "unknown offline"}, {4, "502", "unknown http_5xx"}},
		"offline is no bridge": {{0, "502", "unknown http_5xx"}, {40, "offline", "unknown offline"}, {80, "502", "unknown http_5xx"}},
		"unasked between":      {{0, "502", "unknown http_5xx"}, {2, "all 502", "unknown robots_unreadable"}, {5, "502", "dead http_5xx"}},
		"robots.txt hangs":     {{0, "all hang", "unknown robots_unreadable"}, {4, "all hang", "dead timeout"}},
		"the whole host errs":  {{0, "all 502", "unknown robots_unreadable"}, {4, "all 502", "dead http_5xx"}, {5, "", "alive"}},
		"only robots.txt errs": {{0, "robots 502", "unknown robots_unreadable"}, {4, "robots 502", "alive"}},
		"no route from here":   {{0, "no route", "unknown connection"}, {4, "no route", "unknown connection"}},
		"crawlers turned away": {{0, "999", "unknown challenge"}, {4, "999", "unknown challenge"}},
	} {
		scenario(t, name, func(w *world) {
			w.serve(Routes{origin + "/": Links(link), link: Text("here")})
			began := time.Now()
			for _, v := range visits {
				time.Sleep(time.Until(began.AddDate(0, 0, v.day)))
				var checking atomic.Bool
				w.wiring.Progress = func(p sitewalk.Progress) { checking.Store(p.Phase == sitewalk.PhaseChecking) }
				crawl, err := w.crawlerVia(func(r *http.Request) (*http.Response, error) {
					switch {
					case v.state == "offline" && (checking.Load() || r.Host != siteKey):
						return suffer("refused", r)
					case r.Host != siteKey:
						return suffer(v.state, r)
					}
					return nil, nil
				}).Crawl(w.Context(), origin)
				w.must(err)
				result := w.checkResults(crawl)[link]
				equal(w.T, "verdict after "+cmp.Or(v.state, "recovery"), verdictOf(result), v.want)
				since := "since " + began.UTC().Format(time.DateOnly)
				if strings.HasPrefix(v.want, "dead") && v.day > 0 && !strings.HasSuffix(result.Detail, since) {
					w.Errorf("the detail does not say since when: %s", result.Detail)
				}
			}
		})
	}
}

func TestNothingIsDeadOnceOurNetworkIsDown(t *testing.T) {
	for _, state := range []string{"no name", "refused", "all 404", "all 502", "silent"} {
		for _, served := range []int64{0, 7} {
			scenario(t, state, func(w *world) {
				var page strings.Builder
				for _, path := range Paths(6) {
					page.WriteString(`<img src="` + path + `.png"><a href="https://` + path[1:] + `.test/">link</a>`)
				}
				w.serve(Routes{origin + "/": HTML(page.String()), "*": Text("")})
				w.options.Refetch = true
				for range 2 {
					var checking atomic.Bool
					var requests atomic.Int64
					w.wiring.Progress = func(p sitewalk.Progress) { checking.Store(p.Phase == sitewalk.PhaseChecking) }
					crawl, err := w.crawlerVia(func(r *http.Request) (*http.Response, error) {
						if checking.Load() && requests.Add(1) > served {
							return suffer(state, r)
						}
						return nil, nil
					}).Crawl(w.Context(), origin)
					w.must(err)
					results := w.checkResults(crawl)
					equal(w.T, "results", len(results), 12)
					for _, result := range results {
						if result.Verdict == storage.VerdictDead || !result.FailingSince.IsZero() {
							w.Errorf("an outage of our own counts against %+v", result)
						}
					}
					time.Sleep(96 * time.Hour)
				}
			})
		}
	}
}

func TestAFailingHostIsLeftAlone(t *testing.T) {
	for name, test := range map[string]struct {
		answer   http.HandlerFunc
		requests int
	}{
		"errors":      {Status(502), 8},
		"challenges":  {Status(403, "Cf-Mitigated: challenge"), 8},
		"throttling":  {Status(429), 8},
		"a long rest": {Status(429, "Retry-After: 600"), 1},
		"dead links":  {Status(404), 20},
	} {
		scenario(t, name, func(w *world) {
			var links []string
			for _, path := range Paths(20) {
				links = append(links, "https://other.test"+path)
			}
			w.options.Check = bothChecks
			w.serve(Routes{origin + "/": Links(links...), "/robots.txt": Text(""), "/sitemap.xml": Sitemap(), "*": test.answer})
			crawl := w.crawl()
			asked := 0
			for _, link := range links {
				asked += len(w.Requests(link))
			}
			equal(w.T, "requests", asked, test.requests)
			equal(w.T, "results", len(w.checkResults(crawl)), 20)
			w.wantIncomplete(crawl)
		})
	}
}

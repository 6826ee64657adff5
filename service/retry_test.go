package service_test

import (
	"context"
	"math"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

// outage fails every request until a time.
type outage struct {
	http.RoundTripper
	until time.Time
	err   error
}

func (o outage) RoundTrip(r *http.Request) (*http.Response, error) {
	if time.Now().Before(o.until) {
		return nil, o.err
	}
	return o.RoundTripper.RoundTrip(r)
}

func noSuchHost() error { return &net.DNSError{Name: shop, IsNotFound: true} }

func (w *world) failFor(duration time.Duration, err error) {
	w.config.Wiring.Transport = outage{w.web.Transport(), time.Now().Add(duration), err}
}

// workUntil does the shop's work as it comes due, without the cost of polling.
func (w *world) workUntil(end time.Duration) {
	w.Helper()
	s := w.service()
	for {
		for _, ticket := range must(s.Due(w.Context()))(w.T) {
			must(s.Work(w.Context(), ticket))(w.T)
		}
		left := time.Until(w.began.Add(end))
		if left <= 0 {
			return
		}
		site := w.site(shop)
		for _, at := range []time.Time{site.Next(service.JobCrawl), site.Next(service.JobRead), site.NotBefore} {
			if at.After(time.Now()) {
				left = min(left, time.Until(at))
			}
		}
		time.Sleep(left)
	}
}

// wantRecovered checks that the shop's second crawl is whole, and that nothing more is planned before a time.
func (w *world) wantRecovered(kind service.JobKind, next time.Time) {
	w.Helper()
	crawls, site := w.crawls(shop), w.site(shop)
	if len(crawls) != 2 || crawls[1].Counts.OK == 0 || site.Last.Problem != "" || site.Last.Kind != kind {
		w.Fatalf("%d crawls, with the result %+v", len(crawls), site.Last)
	}
	if !site.Next(kind).Equal(next) || !site.NextTry().IsZero() {
		w.Errorf("the next is at %v, want %v: %+v", site.Next(kind), next, site)
	}
}

func TestAJobThatStartsInAShortOutageIsRetried(t *testing.T) {
	for name, err := range map[string]error{
		"no such host":       noSuchHost(),
		"DNS fails":          &net.DNSError{Name: shop, IsTemporary: true},
		"connection refused": &net.OpError{Op: "dial", Err: net.ErrClosed},
	} {
		for job, test := range map[string]func(*world){
			"on a cadence": func(w *world) {
				w.add(shop, service.Settings{CadenceDays: 7})
				w.workUntil(time.Minute)
				w.wantRecovered(service.JobCrawl, w.began.Add(7*day))
			},
			"on request": func(w *world) {
				w.add(shop, service.Settings{})
				w.workUntil(time.Minute)
				w.wantRecovered(service.JobCrawl, time.Time{})
			},
			"a list of URLs": func(w *world) {
				w.add(shop, withOptions(sitewalk.Options{URLs: []string{"/p1"}}))
				w.workUntil(time.Minute)
				w.wantRecovered(service.JobCrawl, time.Time{})
			},
			"a weekly read": func(w *world) {
				w.prove(shop)
				w.workUntil(time.Minute)
				w.wantRecovered(service.JobRead, w.began.Add(7*day))
			},
		} {
			t.Run(name+", "+job, func(t *testing.T) {
				scenario(t, testsite.Tree(3, 2), func(w *world) {
					w.failFor(10*time.Second, err)
					test(w)
				})
			})
		}
	}
}

func TestAJobThatMeetsAMaintenancePageIsRetried(t *testing.T) {
	routes := testsite.Tree(3, 2)
	routes["/"] = testsite.InTurn(routes["/"], testsite.HTML("<title>Back soon</title>"), routes["/"])
	scenario(t, routes, func(w *world) {
		w.add(shop, service.Settings{CadenceDays: 7})
		w.workUntil(7*day + time.Hour)
		var standings []storage.Standing
		for _, crawl := range w.crawls(shop) {
			standings = append(standings, crawl.Assessment.Standing)
		}
		equal(t, "the standings", standings, []storage.Standing{storage.StandingSound, storage.StandingSuspect, storage.StandingSound})
	})
}

func TestOnlyAnAnswerThatMayPassIsRetried(t *testing.T) {
	for name, test := range map[string]struct {
		path    string
		answer  http.HandlerFunc
		retried bool
	}{
		"a start page's 502":    {"/", testsite.Status(502), true},
		"its 429":               {"/", testsite.Status(429), true},
		"its 408":               {"/", testsite.Status(408), true},
		"its silence":           {"/", testsite.Slow(time.Hour, testsite.Status(200)), true},
		"a redirect to a 500":   {"/", testsite.Redirect("/down"), true},
		"robots.txt's 503":      {"/robots.txt", testsite.Status(503), true},
		"its closed connection": {"/robots.txt", testsite.HangUp, true},
		"a 404":                 {"/", testsite.Status(404), false},
		"a 403":                 {"/", testsite.Status(403), false},
		"a challenge":           {"/", testsite.Status(503, "cf-mitigated: challenge"), false},
		"a Disallow":            {"/robots.txt", testsite.Text("User-agent: *\nDisallow: /"), false},
		"one page's 500":        {"/p1", testsite.Status(500), false},
	} {
		t.Run(name, func(t *testing.T) {
			routes := testsite.Tree(3, 2)
			routes["/down"] = testsite.Status(500)
			routes[test.path] = test.answer
			scenario(t, routes, func(w *world) {
				w.add(shop, service.Settings{})
				w.workUntil(0)
				equal(w.T, "whether it is retried", !w.site(shop).NextTry().IsZero(), test.retried)
			})
		})
	}
}

func TestRetriesBackOffAndLeaveTheScheduleAlone(t *testing.T) {
	tries := []time.Duration{0, 0, time.Minute, 5 * time.Minute, 21 * time.Minute, 85 * time.Minute, 341 * time.Minute, 1365 * time.Minute}
	t.Run("until there have been seven", func(t *testing.T) {
		scenario(t, nil, func(w *world) {
			w.failFor(30*day, noSuchHost())
			w.add(shop, service.Settings{CadenceDays: 7})
			w.workUntil(7*day + 30*time.Second)
			w.wantStarts(shop, append(tries, 7*day, 7*day)...)
		})
	})
	t.Run("or the schedule comes first", func(t *testing.T) {
		scenario(t, nil, func(w *world) {
			w.failFor(30*day, noSuchHost())
			w.add(shop, service.Settings{CadenceDays: 1})
			w.workUntil(0)
			time.Sleep(day - 30*time.Second)
			w.workUntil(day - 20*time.Second)
			if site := w.site(shop); len(w.crawls(shop)) != 2 || !site.NextTry().IsZero() || !site.NextCrawlAt.Equal(w.began.Add(day)) {
				w.Errorf("got %+v", site)
			}
		})
	})
}

func TestARetryWaitsOutARetryAfter(t *testing.T) {
	scenario(t, testsite.Routes{"/": testsite.Status(503, "Retry-After: 170")}, func(w *world) {
		w.add(shop, service.Settings{})
		w.workUntil(0)
		log := w.web.Log()
		if wait := w.site(shop).NextTry().Sub(w.began) - log[len(log)-1].At; wait < 170*time.Second {
			w.Errorf("the next try is %v after the last request", wait)
		}
	})
}

func TestStartAndCancelWhileARetryIsPending(t *testing.T) {
	for name, test := range map[string]struct {
		order  func(*world, *service.Service)
		starts []time.Duration
	}{
		"Cancel drops it": {
			func(w *world, s *service.Service) { must(s.Cancel(w.Context(), shop))(w.T) },
			[]time.Duration{0, 0, time.Minute},
		},
		"Start takes its place": {
			func(w *world, s *service.Service) { must(s.Start(w.Context(), shop))(w.T) },
			[]time.Duration{0, 0, time.Minute, 2 * time.Minute},
		},
		"Configure keeps it": {
			func(w *world, s *service.Service) {
				must(s.Configure(w.Context(), shop, service.Settings{CadenceDays: 9}))(w.T)
			},
			[]time.Duration{0, 0, time.Minute, 5 * time.Minute},
		},
		"an opt-out ends it": {
			func(w *world, s *service.Service) { must(s.Verifier().OptOut(w.Context(), shop, ""))(w.T) },
			[]time.Duration{0, 0, time.Minute},
		},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, testsite.Tree(3, 2), func(w *world) {
				w.failFor(2*time.Minute, noSuchHost())
				w.add(shop, service.Settings{})
				w.workUntil(2 * time.Minute)
				test.order(w, w.service())
				w.workUntil(10 * time.Minute)
				w.wantStarts(shop, test.starts...)
				equal(w.T, "the next try", w.site(shop).NextTry(), time.Time{})
			})
		})
	}
}

func TestAReadIsNotRetriedOnceItsProofHasGone(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		w.failFor(time.Second, noSuchHost())
		w.prove(shop)
		w.workUntil(time.Second)
		must(w.service().Verifier().Revoke(w.Context(), shop, shop))(w.T)
		w.workUntil(time.Hour)
		equal(w.T, "the last reason", w.site(shop).Last.Reason, service.ReasonStartFailed)
		equal(w.T, "the next read", w.site(shop).Next(service.JobRead), time.Time{})
	})
}

func TestTheStoreMayBeDownForHalfASecondAtAnyWrite(t *testing.T) {
	for writes, failed := int64(0), true; failed; writes++ {
		scenario(t, testsite.Tree(3, 2), func(w *world) {
			w.add(shop, service.Settings{CadenceDays: 7})
			store := newLink(w.store, writes)
			w.start(w.serviceOn(store))
			time.Sleep(500 * time.Millisecond)
			failed = store.writesLeft.Swap(math.MaxInt64) < 0
			time.Sleep(time.Minute)
			w.wantWhole(shop, 3)
		})
	}
}

func TestAJobThatWasGivenUpForAnOutageIsRetried(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		var open atomic.Bool
		w.config.Wiring.SecretHeaders = func(context.Context, string) (http.Header, error) {
			if open.Load() {
				return nil, nil
			}
			return nil, errDown
		}
		w.add(shop, service.Settings{CadenceDays: 7})
		w.workUntil(time.Hour)
		if site := w.site(shop); !strings.Contains(site.Last.Problem, "given up after 11 failures") || !site.NextTry().After(time.Now()) {
			w.Errorf("got %+v, with the result %+v", site, site.Last)
		}
		open.Store(true)
		w.workUntil(2 * time.Hour)
		w.wantWhole(shop, 3)
	})
}

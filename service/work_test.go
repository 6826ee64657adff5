package service_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
)

func (w *world) wantOneRequestAtATime() {
	w.Helper()
	for _, request := range w.web.Log() {
		if request.InFlight > 1 {
			w.Fatalf("%s came at %v with another in flight", request.URL, request.At)
		}
	}
}

func TestALongCrawlGivesWayToASiteThatIsWaiting(t *testing.T) {
	scenario(t, slowChain(30), func(w *world) {
		w.config.Concurrency = 1
		w.config.Slice = 5 * time.Second
		w.add("large.test", withOptions(sitewalk.Options{MaxDepth: sitewalk.NoLimit}))
		w.add("small.test", withOptions(sitewalk.Options{MaxPages: 2}))
		w.runAt(0)
		w.wantWhole("large.test", 30)
		w.wantOneRequestAtATime()
		if ended := w.site("small.test").Last.FinishedAt.Sub(w.began); ended > 10*time.Second {
			w.Errorf("the small site waited %v", ended)
		}
		for _, path := range testsite.Paths(29) {
			if n := len(w.web.Requests("large.test" + path)); n != 1 {
				w.Errorf("%s was requested %d times", path, n)
			}
		}
	})
}

func TestTheNextSliceWaitsAsTheLastWouldHave(t *testing.T) {
	t.Run("for a Crawl-delay", func(t *testing.T) {
		routes := testsite.Tree(6, 1)
		routes["/robots.txt"] = testsite.Text("User-agent: *\nCrawl-delay: 20")
		scenario(t, routes, func(w *world) {
			w.config.Slice = time.Second
			w.add(shop, withOptions(sitewalk.Options{Profile: sitewalk.ProfileInventory}))
			w.runFor(10 * time.Minute)
			w.wantWhole(shop, 6)
			for log, i := w.web.Log(), 1; i < len(log); i++ {
				if gap := log[i].At - log[i-1].At; gap < 20*time.Second {
					w.Errorf("%s came %v after %s", log[i].URL, gap, log[i-1].URL)
				}
			}
		})
	})
	t.Run("for a Retry-After, over a restart", func(t *testing.T) {
		routes := testsite.Tree(2, 1)
		routes["/p1"] = testsite.InTurn(testsite.Status(http.StatusTooManyRequests, "Retry-After: 90"), routes["/p1"])
		scenario(t, routes, func(w *world) {
			w.add(shop, service.Settings{})
			w.runFor(10 * time.Second)
			w.web.Reset()
			w.runFor(79 * time.Second)
			equal(w.T, "requests meanwhile", w.web.Log(), nil)
			w.runFor(5 * time.Second)
			w.wantWhole(shop, 2)
		})
	})
}

func TestAStoppedServiceSavesItsCrawlForTheNext(t *testing.T) {
	scenario(t, slowChain(10), func(w *world) {
		w.add(shop, service.Settings{})
		w.runFor(4500 * time.Millisecond)
		if site := w.site(shop); site.State() != service.StateQueued || site.Job.Counts.OK != 4 || site.Job.Failures != 0 {
			w.Errorf("it is %s: %+v", site.State(), site.Job)
		}
		w.runFor(7 * time.Second) // Too short to wait for a lease or to begin again.
		w.wantWhole(shop, 10)
	})
}

func TestAProcessMayDieAtAnyWrite(t *testing.T) {
	for writes, died := int64(0), true; died; writes++ {
		t.Run(fmt.Sprint("after ", writes), func(t *testing.T) {
			scenario(t, slowChain(3), func(w *world) {
				w.add(shop, service.Settings{CadenceDays: 1})
				dying := newLink(w.store, writes)
				stop := w.start(w.serviceOn(dying))
				time.Sleep(10 * time.Second)
				stop()
				died = dying.writesLeft.Load() < 0
				w.runFor(time.Minute)
				w.wantWhole(shop, 3)
				if !died && writes < 10 {
					w.Errorf("a job took only %d writes", writes)
				}
			})
		})
	}
}

func TestWorkGoesOnAfterAnOutageOfTheStore(t *testing.T) {
	for _, outage := range []time.Duration{time.Second, 12 * time.Second, 2 * time.Hour} {
		t.Run(outage.String(), func(t *testing.T) {
			scenario(t, slowChain(10), func(w *world) {
				w.add(shop, service.Settings{})
				store := newLink(w.store, math.MaxInt64)
				w.start(w.serviceOn(store))
				time.Sleep(3500 * time.Millisecond)
				store.writesLeft.Store(0)
				time.Sleep(outage)
				store.writesLeft.Store(math.MaxInt64)
				time.Sleep(time.Minute)
				w.wantWhole(shop, 10)
				w.wantOneRequestAtATime()
			})
		})
	}
}

func TestCustomersWhoNameOneHostTakeTurns(t *testing.T) {
	scenario(t, slowChain(8), func(w *world) {
		for key, url := range map[string]string{"first": shop, "second": "www." + shop, "third": "http://" + shop} {
			must(w.service().Add(w.Context(), key, url, service.Settings{}))(w.T)
			w.start(w.service())
		}
		time.Sleep(time.Minute)
		for _, key := range []string{"first", "second", "third"} {
			w.wantWhole(key, 8)
		}
		w.wantOneRequestAtATime()
	})
}

func TestRunWorksOnAsManySitesAsItMay(t *testing.T) {
	scenario(t, slowChain(3), func(w *world) {
		w.config.Concurrency = 3
		for i := range 10 {
			w.add(fmt.Sprint("site", i, ".test"), service.Settings{})
		}
		w.runAt(0)
		for i := range 10 {
			w.wantWhole(fmt.Sprint("site", i, ".test"), 3)
		}
		equal(w.T, "most requests at once",
			slices.MaxFunc(w.web.Log(), func(a, b testsite.Request) int { return a.InFlight - b.InFlight }).InFlight, 3)
	})
}

func TestAJobThatCannotBeDoneEndsWithItsCauseAndTheScheduleGoesOn(t *testing.T) {
	routes := testsite.Tree(3, 2)
	routes["gone.test/"] = testsite.Status(http.StatusNotFound)
	for name, c := range map[string]struct {
		host     string
		settings service.Settings
		prepare  func(*world)
		problem  string
		reason   service.Reason
		crawls   int
	}{
		"the homepage is gone": {host: "gone.test", prepare: func(*world) {}, problem: "404", reason: service.ReasonStartFailed, crawls: 1},
		"it has opted out": {host: shop, problem: "opt", reason: service.ReasonOptedOut, prepare: func(w *world) {
			must(w.service().Verifier().OptOut(w.Context(), shop, ""))(w.T)
		}},
		"the host says no": {host: shop, problem: "unpaid", reason: service.ReasonForbidden, prepare: func(w *world) {
			w.config.Wiring.Authorize = func(context.Context, string, string) error { return errors.New("unpaid") }
		}},
		"a read has no proof": {
			host: shop, settings: withOptions(sitewalk.Options{Profile: sitewalk.ProfileSiteRead}),
			prepare: func(*world) {}, problem: "verified", reason: service.ReasonUnverified,
		},
		"a rule panics": {host: shop, problem: "the audit pass: panic: oops",
			reason: service.ReasonPassFailed, crawls: 1, prepare: func(w *world) {
				w.config.Pipeline.Rules = []audit.Rule{
					{ID: "own.rule", Severity: audit.Error, Title: "Own", Check: func(*audit.Pass) { panic("oops") }},
				}
			}},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, routes, func(w *world) {
				c.prepare(w)
				c.settings.CadenceDays = 1
				w.add(c.host, c.settings)
				w.runFor(time.Hour)
				site := w.site(c.host)
				if site.State() != service.StateIdle || !strings.Contains(site.Last.Problem, c.problem) ||
					site.NextCrawlAt.Sub(w.began) != day {
					w.Errorf("got %+v, with the result %+v", site, site.Last)
				}
				if strings.Contains(site.Last.Problem, "goroutine") {
					w.Errorf("the site's owner is shown a stack: %s", site.Last.Problem)
				}
				equal(w.T, "reason", site.Last.Reason, c.reason)
				equal(w.T, "the next try", site.NextTry(), time.Time{})
				equal(w.T, "crawls", len(w.crawls(c.host)), c.crawls)
				if c.crawls == 0 {
					equal(w.T, "requests", w.web.Log(), nil)
				}
			})
		})
	}
}

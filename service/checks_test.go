package service_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/otel/sdk/metric"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

func checkingOutside() service.Settings {
	return service.Settings{Options: sitewalk.Options{Check: []storage.Check{storage.CheckOutside}}}
}

// linkingOut is a shop whose one page links to n pages of other.test, which each take two seconds.
func linkingOut(n int) testsite.Routes {
	routes := testsite.Routes{}
	var links []string
	for _, path := range testsite.Paths(n) {
		links = append(links, "https://other.test"+path)
		routes["other.test"+path] = testsite.Slow(2*time.Second, testsite.HTML(""))
	}
	routes[shop+"/"] = testsite.Links(links...)
	return routes
}

func (w *world) requestsTo(host string) (n int) {
	for _, request := range w.web.Log() {
		if strings.Contains(request.URL, host+"/") {
			n++
		}
	}
	return n
}

func (w *world) outsideCheck() storage.CheckSummary {
	w.Helper()
	crawls := w.crawls(shop)
	check := crawls[len(crawls)-1].Checked(storage.CheckOutside)
	if check == nil {
		w.Fatal("outside links were not checked")
	}
	return *check
}

// startChecking returns a running service that is some way into the shop's checks.
func (w *world) startChecking() *service.Service {
	w.Helper()
	s := w.service()
	w.add(shop, checkingOutside())
	w.start(s)
	time.Sleep(20 * time.Second)
	job := w.site(shop).Job
	if job == nil || job.Phase != sitewalk.PhaseChecking || job.Checks[0].Alive == 0 || job.Checks[0].Unasked == 0 {
		w.Fatalf("it is not checking: %+v", job)
	}
	return s
}

func TestASiteReadRefusesChecks(t *testing.T) {
	scenario(t, nil, func(w *world) {
		settings := checkingOutside()
		settings.Options.Profile = sitewalk.ProfileSiteRead
		_, addErr := w.service().Add(w.Context(), "", shop, settings)
		w.add(shop, checkingOutside())
		_, setErr := w.service().Configure(w.Context(), shop, settings)
		if !errors.Is(addErr, sitewalk.ErrInvalid) || !errors.Is(setErr, sitewalk.ErrInvalid) {
			w.Errorf("got %v and %v", addErr, setErr)
		}
	})
}

func TestACheckGoesOnOverManySlices(t *testing.T) {
	scenario(t, linkingOut(60), func(w *world) {
		log := w.keepLog()
		w.config.Slice = 5 * time.Second
		w.add(shop, checkingOutside())
		w.runFor(20 * time.Minute)
		w.wantWhole(shop, 1)
		equal(w.T, "alive", w.outsideCheck().Alive, 60)
		equal(w.T, "failures", log.lines(w.T, "slice failed"), nil)
		if slices := len(log.lines(w.T, "slice ended")); slices < 12 {
			w.Errorf("it took only %d slices", slices)
		}
	})
}

func TestAVerdictClearsAJobsFailures(t *testing.T) {
	scenario(t, linkingOut(150), func(w *world) {
		log := w.keepLog()
		var asked atomic.Int64
		w.config.Wiring.Authorize = func(context.Context, string, string) error {
			if asked.Add(1)%25 == 0 {
				return sitewalk.ErrHalt
			}
			return nil
		}
		w.add(shop, checkingOutside())
		w.runFor(time.Hour)
		if failures := len(log.lines(w.T, "slice failed")); failures <= 11 {
			w.Errorf("%d failures would not have ended the job anyway", failures)
		}
		w.wantWhole(shop, 1)
		equal(w.T, "alive", w.outsideCheck().Alive, 150)
	})
}

func TestCancellingEndsACheckAndAuditsTheCrawl(t *testing.T) {
	scenario(t, linkingOut(60), func(w *world) {
		must(w.startChecking().Cancel(w.Context(), shop))(w.T)
		sent := w.requestsTo("other.test")
		time.Sleep(time.Minute)
		equal(w.T, "requests", w.requestsTo("other.test"), sent)
		equal(w.T, "stopped", w.outsideCheck().Stopped, storage.ReasonCancelled)
		equal(w.T, "cancelled", w.site(shop).Last.Cancelled, true)
		w.wantAudited(w.crawls(shop)[0])
	})
}

func TestRemovingASiteEndsItsChecks(t *testing.T) {
	scenario(t, linkingOut(60), func(w *world) {
		must(0, w.startChecking().Remove(w.Context(), shop))(w.T)
		sent := w.requestsTo("other.test")
		time.Sleep(time.Minute)
		equal(w.T, "requests", w.requestsTo("other.test"), sent)
		equal(w.T, "crawls", len(w.crawls(shop)), 0)
	})
}

func TestSwitchingChecksOffKeepsTheRunningCrawlAndTheHistory(t *testing.T) {
	scenario(t, linkingOut(30), func(w *world) {
		w.config.Slice = 30 * time.Second
		s := w.startChecking()
		must(s.Configure(w.Context(), shop, service.Settings{}))(w.T)
		time.Sleep(5 * time.Minute)
		equal(w.T, "alive", w.outsideCheck().Alive, 30)
		must(s.Start(w.Context(), shop))(w.T)
		time.Sleep(time.Minute)
		crawls := w.crawls(shop)
		equal(w.T, "the second crawl's checks", crawls[1].Checks, nil)
		equal(w.T, "its fingerprint", crawls[1].Fingerprint, crawls[0].Fingerprint)
	})
}

func TestNoHopOfACheckReachesAHostThatOptedOut(t *testing.T) {
	routes := testsite.Routes{
		"other.test/go":         testsite.Redirect("https://www.shy.test/there"),
		"third.test/robots.txt": testsite.Redirect("https://shy.test/robots.txt"),
	}
	routes[shop+"/"] = testsite.HTML(`<img src="https://cdn.shy.test/a.png"><a href="https://shy.test/">a</a>
		<a href="https://other.test/go">b</a><a href="https://third.test/">c</a>`)
	scenario(t, routes, func(w *world) {
		must(w.service().Verifier().OptOut(w.Context(), "shy.test", ""))(w.T)
		settings := checkingOutside()
		settings.Options.Check = append(settings.Options.Check, storage.CheckAssets)
		w.add(shop, settings)
		w.runFor(5 * time.Minute)
		w.wantWhole(shop, 1)
		equal(w.T, "requests to it", w.requestsTo("shy.test"), 0)
		equal(w.T, "requests for the redirect", len(w.web.Requests("other.test/go")), 1)
		equal(w.T, "unknown links", w.outsideCheck().Unknown, 3)
	})
}

func TestAnOptOutStopsACheckThatIsRunning(t *testing.T) {
	scenario(t, linkingOut(60), func(w *world) {
		must(w.startChecking().Verifier().OptOut(w.Context(), "other.test", ""))(w.T)
		time.Sleep(time.Second)
		sent := w.requestsTo("other.test")
		time.Sleep(5 * time.Minute)
		equal(w.T, "requests", w.requestsTo("other.test"), sent)
		w.wantWhole(shop, 1)
		check := w.outsideCheck()
		equal(w.T, "alive or unknown", check.Alive+check.Unknown, 60)
	})
}

func TestAServiceThatDemandsProofsChecksOtherSitesWithoutOne(t *testing.T) {
	scenario(t, linkingOut(2), func(w *world) {
		verifier := w.service().Verifier()
		must(verifier.VerifyCloudflare(w.Context(), shop, shop, apiToken))(w.T)
		w.config.Wiring.Authorize = verifier.Authorize
		w.add(shop, checkingOutside())
		w.add("other.test", checkingOutside())
		w.runFor(5 * time.Minute)
		equal(w.T, "alive", w.crawls(shop)[0].Checked(storage.CheckOutside).Alive, 2)
		equal(w.T, "the unverified site's result", w.site("other.test").Last.Reason, service.ReasonUnverified)
	})
}

func TestAnotherSitesRefusalIsNotTheSites(t *testing.T) {
	routes := testsite.Routes{
		shop + "/":   testsite.Links("https://busy.test/", "https://odd.test/"),
		"busy.test/": testsite.Status(http.StatusTooManyRequests, "Retry-After: 86400"), "odd.test/": testsite.Status(999),
	}
	scenario(t, routes, func(w *world) {
		reader := metric.NewManualReader()
		w.config.MeterProvider = metric.NewMeterProvider(metric.WithReader(reader))
		w.add(shop, checkingOutside())
		w.runFor(10 * time.Minute)
		w.wantWhole(shop, 1)
		if until := w.site(shop).NotBefore; until.After(time.Now()) {
			w.Errorf("the site is put off until %v", until)
		}
		values := collect(w.T, reader)
		equal(w.T, "refusals", values["sitewalk.refusals{}"], 0)
		equal(w.T, "odd answers", values["sitewalk.outside.requests{status=other}"], 1)
		equal(w.T, "the site's requests", values["sitewalk.requests{status=2xx}"]+values["sitewalk.requests{status=4xx}"],
			float64(w.requestsTo(shop)))
	})
}

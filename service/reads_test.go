package service_test

import (
	"errors"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func (w *world) prove(key string) {
	w.Helper()
	must(w.service().Verifier().VerifyCloudflare(w.Context(), key, shop, apiToken))(w.T)
}

// wantReads compares the days on which the shop's server saw a site read ask for its homepage.
func (w *world) wantReads(want ...int) {
	w.Helper()
	var got []int
	for _, request := range w.web.Requests(shop + "/") {
		if request.Header.Get("User-Agent") == "SitewalkBot (site-read)" {
			got = append(got, int(request.At.Round(day)/day))
		}
	}
	equal(w.T, "the days of the reads", got, want)
}

// runDaily runs a service once a day, from the next midnight up to a day.
func (w *world) runDaily(last int) {
	for at := (time.Since(w.began) + day - 1).Truncate(day); at <= time.Duration(last)*day; at += day {
		w.runAt(at)
	}
}

func TestAVerifiedSiteIsReadEverySevenDays(t *testing.T) {
	t.Run("beside its own crawls", func(t *testing.T) {
		scenario(t, testsite.Tree(3, 2), func(w *world) {
			w.add(shop, service.Settings{CadenceDays: 10})
			w.runDaily(1)
			w.prove(shop)
			w.runDaily(20)
			w.wantReads(2, 9, 16)
			w.wantStarts(shop, 0, 2*day, 9*day, 10*day, 16*day, 20*day)
		})
	})
	t.Run("though it was never added", func(t *testing.T) {
		scenario(t, testsite.Tree(3, 2), func(w *world) {
			w.prove("customer-1")
			w.runDaily(15)
			w.wantReads(0, 7, 14)
			equal(w.T, "crawls", len(w.crawls("customer-1")), 3)
		})
	})
	t.Run("and not twice if reads are its own crawls", func(t *testing.T) {
		scenario(t, testsite.Tree(3, 2), func(w *world) {
			w.prove(shop)
			w.add(shop, service.Settings{Options: sitewalk.Options{Profile: sitewalk.ProfileSiteRead}, CadenceDays: 7})
			w.runDaily(15)
			w.wantReads(0, 7, 14)
		})
	})
}

func TestReadsStopAndStartAgain(t *testing.T) {
	for name, c := range map[string]struct{ stop, allow func(*world) }{
		"on revoking": {
			func(w *world) { must(w.service().Verifier().Revoke(w.Context(), shop, shop))(w.T) },
			func(w *world) { w.prove(shop) },
		},
		"on opting out": {
			func(w *world) { must(w.service().Verifier().OptOut(w.Context(), shop, ""))(w.T) },
			func(w *world) { must(w.service().Verifier().RemoveOptOut(w.Context(), shop))(w.T) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, testsite.Tree(3, 2), func(w *world) {
				w.prove(shop)
				w.runDaily(2)
				c.stop(w)
				w.runDaily(3)
				c.allow(w) // It is no reason to read sooner.
				w.runDaily(8)
				c.stop(w)
				w.runDaily(20)
				if site := w.site(shop); !site.NextReadAt.IsZero() || site.Last.Problem != "" {
					w.Errorf("got %+v, with the result %+v", site, site.Last)
				}
				c.allow(w)
				w.runDaily(21)
				w.wantReads(0, 7, 21)
			})
		})
	}
}

func TestAProofIsForOneKeyAndItsOwnDomain(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		must(w.service().Add(w.Context(), "neighbour", shop, service.Settings{}))(w.T)
		must(w.service().Add(w.Context(), "owner", "other"+shop, service.Settings{}))(w.T)
		w.prove("owner")
		w.runDaily(8)
		w.wantReads()
		equal(w.T, "crawls", len(w.crawls("neighbour"))+len(w.crawls("owner")), 2)
	})
}

func TestAReadThatWasRefusedDoesNotPutOffTheFirst(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		w.add(shop, withOptions(sitewalk.Options{Profile: sitewalk.ProfileSiteRead}))
		w.runDaily(0)
		w.prove(shop)
		w.runDaily(8)
		w.wantStarts(shop, day, 8*day)
	})
}

func TestASiteCanBeAddedAfterItWasVerified(t *testing.T) {
	for name, meanwhile := range map[string]time.Duration{
		"before its first read": 0, "during it": 5 * time.Second, "after it": time.Minute,
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, slowChain(8), func(w *world) {
				w.prove("customer-1")
				s := w.service()
				must(s.Due(w.Context()))(w.T)
				stop := w.start(s)
				time.Sleep(meanwhile)
				settings := service.Settings{CadenceDays: 30}
				must(s.Add(w.Context(), "customer-1", shop, settings))(w.T)
				if _, err := s.Add(w.Context(), "customer-1", shop, service.Settings{}); !errors.Is(err, service.ErrExists) {
					w.Errorf("adding it again: %v", err)
				}
				time.Sleep(5 * time.Minute)
				stop()
				equal(w.T, "settings", w.site("customer-1").Settings, settings)
				equal(w.T, "crawls, with the read", len(w.crawls("customer-1")), 2)
				w.runDaily(7)
				w.runAt(7*day + time.Hour)
				w.wantReads(0, 7)
			})
		})
	}
}

func TestAProofOpensNoPrivateAddress(t *testing.T) {
	dns, web := dnstest.Start(t), httptest.NewServer(testsite.HTML("<title>Intranet</title>"))
	defer web.Close()
	key := strings.Replace(web.URL, "http://127.0.0.1", shop, 1) // The name resolves to loopback.
	w := &world{T: t, store: memory.New(), config: service.Config{AllowPrivateSites: true}}
	w.config.Wiring.Resolver = dns.Resolver()
	w.config.Verify.CloudflareTransport = cloudflare{}
	w.prove(key)
	s := w.service()
	must(s.Work(t.Context(), must(s.Due(t.Context()))(t)[0]))(t)
	if site := w.site(key); site.Private || !strings.Contains(site.Last.Problem, "private") {
		t.Errorf("got %+v, with the result %+v", site, site.Last)
	}
	if site := must(s.Add(t.Context(), key, key, service.Settings{}))(t); !site.Private {
		t.Errorf("once someone has added it: %+v", site)
	}
}

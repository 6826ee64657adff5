package service_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func (w *world) setURL(key, url, newKey string) *service.Site {
	w.Helper()
	return must(w.service().SetURL(w.Context(), key, url, newKey))(w.T)
}

func (w *world) diagnose() *diagnosis.Diagnosis {
	w.Helper()
	return must(w.service().Diagnose(w.Context(), w.site(shop)))(w.T)
}

func TestACorrectedAddressIsCrawledInPlaceOfTheRetry(t *testing.T) {
	scenario(t, testsite.Routes{"/": testsite.Links(), "/hoem": testsite.Status(502)}, func(w *world) {
		w.add(shop+"/hoem", service.Settings{CadenceDays: 7})
		w.runFor(10 * time.Second)
		equal(w.T, "the cause", w.diagnose().Cause, diagnosis.ServerError)
		site := w.setURL(shop, shop, "")
		if !site.NextTry().IsZero() || site.State() != service.StateQueued || site.Settings.CadenceDays != 7 {
			w.Errorf("it is %+v", site)
		}
		w.runFor(time.Hour)
		w.setURL(shop, shop, "") // It has that address already.
		w.runFor(time.Hour)
		if crawls := w.crawls(shop); len(crawls) != 2 || !crawls[1].Complete || w.diagnose() != nil {
			w.Errorf("it has %d crawls, and the diagnosis %+v", len(crawls), w.diagnose())
		}
	})
}

func TestANewAddressCancelsTheCrawlOfTheOld(t *testing.T) {
	routes := slowChain(100)
	routes["/new"] = testsite.Links()
	scenario(t, routes, func(w *world) {
		w.add(shop, service.Settings{})
		w.start(w.service())
		time.Sleep(5 * time.Second)
		w.setURL(shop, shop+"/new", "")
		time.Sleep(20 * time.Second)
		crawls := w.crawls(shop)
		if len(crawls) != 2 {
			w.Fatalf("it has %d crawls", len(crawls))
		}
		equal(w.T, "why the first is incomplete", crawls[0].Incomplete, []storage.Reason{storage.ReasonCancelled})
		equal(w.T, "the second's start", crawls[1].StartURL, "https://shop.test/new")
		equal(w.T, "the site's state", w.site(shop).State(), service.StateIdle)
	})
}

func TestAMoveKeepsHistoryAndRaisesNoFalseAlarm(t *testing.T) {
	for _, url := range []string{"http://shop.test/", "https://shop.test/small", "https://new.test/", "https://new.test/small"} {
		routes := testsite.Tree(30, 5)
		routes["/small"] = testsite.Links()
		scenario(t, routes, func(w *world) {
			w.add(shop, service.Settings{})
			w.runFor(time.Minute)
			result := must(audit.Load(w.Context(), w.store, w.crawls(shop)[0]))(w.T)
			must(audit.OpenFix(w.Context(), w.store, result, "description.missing", ""))(w.T)
			site := w.setURL(shop, url, must(sitewalk.SiteKey(url))(w.T))
			w.runFor(time.Minute)
			crawls := w.crawls(shop)
			if site.Key != shop || len(crawls) != 2 || crawls[1].Assessment.Standing != storage.StandingSound {
				w.Fatalf("at %s it has the key %s and %d crawls", url, site.Key, len(crawls))
			}
			equal(w.T, "the baseline at "+url, must(audit.Load(w.Context(), w.store, crawls[1]))(w.T).Baseline, 0)
			if fixes := must(audit.Fixes(w.Context(), w.store, shop))(w.T); len(fixes) != 1 || fixes[0].State == audit.FixFixed {
				w.Errorf("at %s the fixes are %+v", url, fixes)
			}
		})
	}
}

func TestATypoInTheHostLeavesNoKeyBehind(t *testing.T) {
	const typo = "shpo.test"
	routes := testsite.Routes{shop + "/": testsite.Links()}
	scenario(t, routes, func(w *world) {
		w.add(typo, service.Settings{CadenceDays: 7})
		w.add("taken.test", service.Settings{})
		w.runFor(time.Minute)
		if _, err := w.service().SetURL(w.Context(), typo, "taken.test/x", "taken.test"); !errors.Is(err, service.ErrExists) {
			w.Errorf("moving onto another site: %v", err)
		}
		equal(w.T, "the cadence", w.setURL(typo, shop, shop).Settings.CadenceDays, 7)
		w.runFor(time.Minute)
		w.wantWhole(shop, 1)
		if _, err := w.service().Site(w.Context(), typo); !errors.Is(err, storage.ErrNotFound) || len(w.crawls(typo)) > 0 {
			w.Errorf("the typo is still there: %v", err)
		}
	})
	scenario(t, routes, func(w *world) {
		w.add(typo, service.Settings{})
		must(segment.Add(w.Context(), w.store, typo, segment.Segment{Name: "blog", Patterns: []string{"/blog/"}}))(w.T)
		equal(w.T, "the key of a site with a segment", w.setURL(typo, shop, shop).Key, typo)
	})
}

func TestAProofDoesNotFollowToAnotherHost(t *testing.T) {
	scenario(t, testsite.Tree(1, 1), func(w *world) {
		must(w.service().Verifier().VerifyCloudflare(w.Context(), shop, shop, apiToken))(w.T)
		w.add(shop, service.Settings{Options: sitewalk.Options{Profile: sitewalk.ProfileSiteRead}})
		w.start(w.service())
		time.Sleep(time.Minute)
		w.setURL(shop, "other.test", "other.test")
		w.web.Reset()
		time.Sleep(time.Minute)
		equal(w.T, "the steps", w.diagnose().Steps, []diagnosis.Step{diagnosis.StepVerify})
		if site := w.site(shop); len(w.web.Log()) > 0 || !site.NextReadAt.IsZero() {
			w.Errorf("it made %d requests, and is next read at %v", len(w.web.Log()), site.NextReadAt)
		}
	})
}

func TestPrivateIsDecidedAnewForAnotherHost(t *testing.T) {
	const inside = "http://127.0.0.1:8080/"
	scenario(t, testsite.Routes{"/": testsite.Redirect(inside)}, func(w *world) {
		w.config.AllowPrivateSites = true
		must(w.service().Add(w.Context(), "a", inside, service.Settings{}))(w.T)
		equal(w.T, "Private for another that was typed", w.setURL("a", "127.0.0.1:8081", "").Private, true)
		w.config.AllowPrivateSites = false
		equal(w.T, "Private for another path", w.setURL("a", "127.0.0.1:8081/shop", "").Private, true)
		equal(w.T, "Private for another port", w.setURL("a", inside, "").Private, false)

		must(w.service().Add(w.Context(), "b", shop, service.Settings{}))(w.T)
		w.runFor(time.Minute)
		w.config.AllowPrivateSites = true
		for range 2 {
			equal(w.T, "Private for where a public site redirects to", w.setURL("b", inside, "").Private, false)
		}
	})
}

func TestTheWrongSchemeIsNoOutage(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	svc := must(service.New(memory.New(), service.Config{AllowPrivate: true}))(t)
	site := must(svc.Add(t.Context(), "", strings.Replace(server.URL, "http", "https", 1), service.Settings{}))(t)
	must(svc.Work(t.Context(), service.Ticket{Site: site.Key}))(t)
	site = must(svc.Site(t.Context(), site.Key))(t)
	if found := must(svc.Diagnose(t.Context(), site))(t); found.URL != server.URL+"/" || !site.NextTry().IsZero() {
		t.Errorf("it is tried again at %v, and has the diagnosis %+v", site.NextTry(), found)
	}
}

func TestAdviceThatWasTakenIsNotGivenAgain(t *testing.T) {
	scenario(t, testsite.Routes{"/robots.txt": testsite.Text("User-agent: *\nDisallow: /")}, func(w *world) {
		w.add(shop, service.Settings{})
		w.runFor(time.Minute)
		equal(w.T, "the steps", w.diagnose().Steps, []diagnosis.Step{diagnosis.StepIgnoreRobots})
		must(w.service().Configure(w.Context(), shop, service.Settings{Options: sitewalk.Options{IgnoreRobots: true}}))(w.T)
		equal(w.T, "the steps afterwards", w.diagnose().Steps, []diagnosis.Step{diagnosis.StepRetry})
	})
}

func TestAMoveTakesOnlyTheKeyThatIsMadeLikeTheSitesOwn(t *testing.T) {
	scenario(t, nil, func(w *world) {
		for _, test := range []struct{ key, newKey, want, alias string }{
			{"acme/shpo.test", "acme/" + shop, "acme/" + shop, ""},
			{"bob/shpo.test", shop, "bob/shpo.test", "bob/" + shop},
			{"live", shop, "live", ""},
			{"myshpo.test", shop, "myshpo.test", ""},
		} {
			must(w.service().Add(w.Context(), test.key, "shpo.test", service.Settings{}))(w.T)
			site := w.setURL(test.key, shop, test.newKey)
			equal(w.T, "the key and the alias", []string{site.Key, site.Alias()}, []string{test.want, test.alias})
		}
		equal(w.T, "the site of an alias", must(w.service().Find(w.Context(), "bob/"+shop))(w.T).Key, "bob/shpo.test")
		if site, err := w.service().Find(w.Context(), shop); !errors.Is(err, storage.ErrNotFound) {
			w.Errorf("the bare host finds %+v, %v", site, err)
		}
		equal(w.T, "the key after another path", w.setURL("bob/shpo.test", shop+"/en/", "bob/"+shop).Key, "bob/shpo.test")
		must(w.service().Add(w.Context(), "bob/sohp.test", "sohp.test", service.Settings{}))(w.T)
		if _, err := w.service().SetURL(w.Context(), "bob/sohp.test", shop, "bob/"+shop); !errors.Is(err, service.ErrExists) {
			w.Errorf("moving onto an alias: %v", err)
		}
	})
}

func TestAnAlertGivesTheDiagnosisAndNoCallbacksError(t *testing.T) {
	watch(t, func(w *watched) {
		w.config.Wiring.Authorize = func(_ context.Context, _, url string) error {
			if strings.Contains(url, "blog.") {
				return errors.New("no plan at db.internal")
			}
			return nil
		}
		got := w.crawlWith(testsite.Routes{"/": testsite.Redirect("https://blog.shop.test/")})
		if len(got) != 1 {
			w.Fatalf("it told %+v", got)
		}
		if detail := got[0].Reasons[0].Detail; !strings.Contains(detail, "ask the crawler's operator") || strings.Contains(detail, "db.") {
			w.Errorf("the detail is %q", detail)
		}
	})
}

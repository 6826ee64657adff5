package service_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// watched is a world with a shop that can be edited, and a receiver of alerts.
type watched struct {
	*world
	mu sync.Mutex
	// edits replace the shop's pages by path, or all of them by "*".
	edits testsite.Routes
	// answer, if set, is what the receiver does. got has every attempt.
	answer func(context.Context, alert.Alert) error
	got    []alert.Alert
}

const shopPages = 12

func shopPage(name, title string) http.HandlerFunc {
	var body strings.Builder
	fmt.Fprintf(&body, "<html><head><title>%s</title></head><body><h1>%s</h1><p>", title, name)
	for i := range 60 {
		fmt.Fprintf(&body, "%sword%d ", name, i)
	}
	for i := 0; i < shopPages && name == "home"; i++ {
		fmt.Fprintf(&body, `<a href="/p%d">Product %d</a> `, i, i)
	}
	return testsite.HTML(body.String())
}

func watch(t *testing.T, test func(w *watched)) {
	t.Helper()
	w := &watched{}
	pages := testsite.Routes{"/": shopPage("home", "Home"), "*": http.NotFound}
	for i := range shopPages {
		pages[fmt.Sprint("/p", i)] = shopPage(fmt.Sprint("p", i), fmt.Sprint("Product ", i))
	}
	serve := func(rw http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		handlers := []http.HandlerFunc{w.edits[r.URL.Path], w.edits["*"], pages[r.URL.Path], pages["*"]}
		w.mu.Unlock()
		handlers[slices.IndexFunc(handlers, func(h http.HandlerFunc) bool { return h != nil })](rw, r)
	}
	scenario(t, testsite.Routes{"*": serve}, func(world *world) {
		w.world = world
		w.config.OnAlert = func(ctx context.Context, raised alert.Alert) error {
			w.mu.Lock()
			w.got = append(w.got, raised)
			answer := w.answer
			w.mu.Unlock()
			if answer == nil {
				return nil
			}
			return answer(ctx, raised)
		}
		w.add(shop, service.Settings{})
		w.wantTold("the first crawl", w.crawlWith(nil))
		test(w)
	})
}

func (w *watched) edit(edits testsite.Routes) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.edits = edits
}

func (w *watched) answerWith(answer func(context.Context, alert.Alert) error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.answer = answer
}

// received returns the attempts since it was last called.
func (w *watched) received() (got []alert.Alert) {
	w.mu.Lock()
	defer w.mu.Unlock()
	got, w.got = w.got, nil
	return got
}

// crawlWith crawls the shop with some edits, and returns what the receiver got.
func (w *watched) crawlWith(edits testsite.Routes) []alert.Alert {
	w.edit(edits)
	must(w.service().Start(w.Context(), shop))(w.T)
	w.runFor(10 * time.Minute)
	return w.received()
}

func (w *watched) wantTold(when string, got []alert.Alert, want ...string) {
	w.Helper()
	var texts []string
	for _, raised := range got {
		texts = append(texts, strings.TrimPrefix(raised.Text, shop+": "))
	}
	equal(w.T, "the alerts of "+when, texts, want)
}

func (w *watched) deliveries() []alert.Delivery {
	return must(w.service().Alerts(w.Context(), shop))(w.T)
}

func (w *watched) lastAudit() *audit.Result {
	crawls := w.crawls(shop)
	return must(audit.Load(w.Context(), w.store, crawls[len(crawls)-1]))(w.T)
}

func untitled() testsite.Routes { return testsite.Routes{"/p1": shopPage("p1", "")} }

func TestOneAlertHasAllOfACrawlsBadNews(t *testing.T) {
	watch(t, func(w *watched) {
		w.config.Retention = &archive.Policy{KeepCrawls: 1}
		w.wantTold("an unchanged site", w.crawlWith(nil))
		edits := testsite.Routes{"/p1": shopPage("p1", ""), "/p2": http.NotFound}
		got := w.crawlWith(edits)
		if len(got) != 1 || len(got[0].Reasons) != 2 {
			w.Fatalf("got %+v, want one alert with two reasons", got)
		}
		errs, lost := got[0].Reasons[0], got[0].Reasons[1]
		hasTitle := slices.ContainsFunc(errs.Examples, func(e alert.Example) bool { return e.Rule == "title.missing" })
		if errs.Kind != alert.NewErrors || !hasTitle || lost.Count != 1 || lost.Examples[0].URL != "https://shop.test/p2" {
			w.Errorf("the reasons are %+v", got[0].Reasons)
		}
		equal(w.T, "the crawls", []int64{got[0].Baseline, got[0].Crawl}, []int64{2, 3})
		w.wantTold("the same faults", w.crawlWith(edits))
		w.wantTold("the repair", w.crawlWith(nil))
		w.wantTold("the same faults anew", w.crawlWith(edits), strings.TrimPrefix(got[0].Text, shop+": "))
	})
}

func TestARegressedFixIsToldOnceAndAWaivedOneNever(t *testing.T) {
	watch(t, func(w *watched) {
		w.wantTold("the fault", w.crawlWith(untitled()), "1 new error")
		faulty := w.lastAudit()
		must(audit.OpenFix(w.Context(), w.store, faulty, "title.missing", ""))(w.T)
		for range 2 {
			w.wantTold("the fix", w.crawlWith(nil))
			w.wantTold("its return", w.crawlWith(untitled()), "1 new error and 1 regressed fix")
			w.wantTold("its stay", w.crawlWith(untitled()))
		}
		must(audit.Waive(w.Context(), w.store, faulty, "title.missing", "by design", time.Now().Add(day)))(w.T)
		w.crawlWith(nil)
		w.wantTold("a waived fault", w.crawlWith(untitled()))
	})
}

func TestAnOutageIsToldOnceHoweverOftenItIsRetried(t *testing.T) {
	for name, test := range map[string]struct {
		page http.HandlerFunc
		want string
	}{
		"a server error": {testsite.Status(http.StatusInternalServerError), "the start page did not load"},
		"a notice":       {testsite.HTML("<title>Maintenance</title><p>We will be back soon."), "the crawl cannot be believed"},
	} {
		t.Run(name, func(t *testing.T) {
			watch(t, func(w *watched) {
				down := testsite.Routes{"*": test.page}
				for range 2 {
					before := len(w.crawls(shop))
					w.wantTold("the outage", w.crawlWith(down), test.want)
					if crawls := len(w.crawls(shop)) - before; crawls < 2 {
						w.Errorf("there were %d crawls, want retries too", crawls)
					}
					w.wantTold("the recovery", w.crawlWith(nil))
				}
			})
		})
	}
}

func TestWhatAPartialCrawlToldIsNotToldAgainNorWhatItMissed(t *testing.T) {
	watch(t, func(w *watched) {
		edits := untitled()
		edits["/robots.txt"] = http.NotFound
		for i := 4; i < shopPages; i++ {
			edits[fmt.Sprint("/p", i)] = testsite.Status(http.StatusUnauthorized)
		}
		got := w.crawlWith(edits)
		if standing := w.lastAudit().Standing; standing != storage.StandingPartial || len(got) != 1 || len(got[0].Reasons) != 1 {
			w.Fatalf("a %s crawl told %+v, want a partial one to tell of new errors alone", standing, got)
		}
		w.wantTold("another partial crawl", w.crawlWith(edits))
		w.wantTold("the next sound crawl", w.crawlWith(untitled()))
	})
}

func TestAJobThatIsRefusedIsToldWithoutItsError(t *testing.T) {
	watch(t, func(w *watched) {
		w.config.Wiring.Authorize = func(context.Context, string, string) error { return errors.New("see db.internal") }
		got := w.crawlWith(nil)
		w.wantTold("a refusal", got, "the crawl was not allowed")
		if text := fmt.Sprint(got); strings.Contains(text, "db.internal") || !strings.Contains(text, string(service.ReasonForbidden)) {
			w.Errorf("the alert is %s", text)
		}
	})
}

func TestASiteChoosesItsAlerts(t *testing.T) {
	watch(t, func(w *watched) {
		choose := func(kinds ...alert.Kind) error {
			_, err := w.service().Configure(w.Context(), shop, service.Settings{Alerts: append([]alert.Kind{}, kinds...)})
			return err
		}
		must(0, choose(alert.LostPages))(w.T)
		w.wantTold("lost pages alone", w.crawlWith(testsite.Routes{"/p2": http.NotFound}), "1 lost page")
		must(0, choose())(w.T)
		w.wantTold("none", w.crawlWith(testsite.Routes{"/p3": http.NotFound}))
		if choose("gossip") == nil {
			w.Error("an unknown kind was accepted")
		}
	})
}

func TestAWorkerMayDieAtAnyWriteAndThereIsOneAlert(t *testing.T) {
	for writes, survived := int64(0), false; !survived; writes++ {
		watch(t, func(w *watched) {
			w.edit(untitled())
			must(w.service().Start(w.Context(), shop))(w.T)
			dying := newLink(w.store, writes)
			stop := w.start(w.serviceOn(dying))
			time.Sleep(time.Minute)
			stop()
			survived = dying.writesLeft.Load() >= 0
			w.runFor(5 * time.Minute)
			ids := map[string]bool{}
			for _, raised := range w.received() {
				ids[raised.ID] = true
			}
			if all := w.deliveries(); len(ids) != 1 || len(all) != 1 || all[0].State != alert.StateDelivered {
				w.Errorf("after %d writes, the receiver got %v of %+v", writes, ids, all)
			}
		})
	}
}

func TestDeliveryIsRetriedForThreeDaysAndThenOnRequest(t *testing.T) {
	watch(t, func(w *watched) {
		w.answerWith(func(context.Context, alert.Alert) error { panic("out of ink") })
		w.crawlWith(untitled())
		for w.deliveries()[0].State == alert.StatePending {
			time.Sleep(time.Until(w.deliveries()[0].NextAttemptAt))
			must(0, w.service().DeliverAlerts(w.Context()))(w.T)
		}
		failed := w.deliveries()[0]
		if failed.State != alert.StateFailed || failed.Problem != "panic: out of ink" || failed.Attempts != 82 ||
			failed.EndedAt.Sub(failed.Alert.Timestamp).Truncate(time.Hour) != 3*day {
			w.Errorf("it ended as %+v", failed)
		}
		w.received()
		w.answerWith(nil)
		time.Sleep(40 * day)
		w.wantTold("the next crawl", w.crawlWith(untitled()))
		equal(w.T, "alerts retried", must(w.service().RetryAlerts(w.Context(), shop))(w.T), 1)
		equal(w.T, "the retry", w.crawlWith(untitled()), []alert.Alert{failed.Alert})
		time.Sleep(31 * day)
		w.crawlWith(untitled())
		equal(w.T, "the alerts a month later", w.deliveries(), nil)
	})
}

func TestAReceiverThatHangsHoldsUpNobodyAndWorkersShareTheRest(t *testing.T) {
	watch(t, func(w *watched) {
		release := make(chan struct{})
		defer close(release)
		w.answerWith(func(_ context.Context, raised alert.Alert) error {
			if raised.Site == shop {
				<-release
			}
			return nil
		})
		w.config.Concurrency = 1
		w.crawlWith(untitled())
		must(w.service().RetryAlerts(w.Context(), shop))(w.T)
		w.edit(testsite.Routes{"/": http.NotFound})
		for range 3 {
			w.start(w.service())
		}
		w.add("other.test", service.Settings{})
		time.Sleep(15 * time.Second)
		var sites []string
		for _, raised := range w.received() {
			sites = append(sites, raised.Site)
		}
		equal(w.T, "the sites attempted", sites, []string{shop, "other.test"})
	})
}

func TestRemovingASiteRemovesItsAlerts(t *testing.T) {
	watch(t, func(w *watched) {
		w.answerWith(func(context.Context, alert.Alert) error { return errDown })
		w.crawlWith(untitled())
		must(0, w.service().Remove(w.Context(), shop))(w.T)
		left := must(w.store.Documents(w.Context(), storage.DocumentQuery{Prefix: "sitewalk/alert/", Limit: 10}))(w.T)
		equal(w.T, "the documents left", left, nil)
	})
}

// queryLog notes the sites whose documents are asked for.
type queryLog struct {
	storage.Storage
	sites []string
}

func (l *queryLog) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	l.sites = append(l.sites, query.Site)
	return l.Storage.Documents(ctx, query)
}

func TestLookingForAlertsReadsNoSite(t *testing.T) {
	watch(t, func(w *watched) {
		w.crawlWith(untitled())
		log := &queryLog{Storage: w.store}
		must(0, w.serviceOn(log).DeliverAlerts(w.Context()))(w.T)
		equal(w.T, "the queries", log.sites, []string{storeio.Everyone})
	})
}

func TestDamagedAlertRecordsAreToldAndStopNoLaterAlert(t *testing.T) {
	watch(t, func(w *watched) {
		w.answerWith(func(context.Context, alert.Alert) error { return errDown })
		w.crawlWith(untitled())
		documents := must(w.store.Documents(w.Context(), storage.DocumentQuery{Prefix: "sitewalk/alert/", Limit: 10}))(w.T)
		for i := range documents {
			documents[i].Value = []byte("junk")
		}
		must(0, w.store.PutDocuments(w.Context(), documents))(w.T)
		w.answerWith(nil)
		w.received()
		w.wantTold("the next fault", w.crawlWith(testsite.Routes{"/p2": shopPage("p2", "")}),
			"its record of alerts was damaged, and some may not have been delivered", "1 new error")
	})
}

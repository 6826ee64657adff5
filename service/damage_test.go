package service_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/sdk/metric"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify"
)

const siteRecord = "sitewalk/service/site"

func (w *world) overwrite(site, key string, value []byte) {
	w.Helper()
	document := must(storeio.Document(w.Context(), w.store, site, key))(w.T)
	if document.Version == 0 {
		w.Fatalf("%s has no document %s", site, key)
	}
	document.Value = value
	must(0, w.store.PutDocuments(w.Context(), []storage.Document{document}))(w.T)
}

// withEachDamage runs a scenario for each way in which a record may be damaged.
func withEachDamage(t *testing.T, test func(w *world, damage []byte)) {
	for name, damage := range map[string][]byte{
		"junk":             []byte("junk"),
		"cut short":        codec.Data([]byte(`{"site":"sh`)),
		"a wrong type":     codec.Data([]byte(`{"site":7,"domain":7}`)),
		"no URL":           codec.Data([]byte(`{"site":"shop.test","url":"?"}`)),
		"null":             codec.Data([]byte(`null`)),
		"another's record": codec.Data([]byte(`{"site":"z.test","domain":"z.test","url":"https://z.test/","state":"verified"}`)),
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, testsite.Tree(3, 2), func(w *world) { test(w, damage) })
		})
	}
}

func TestADamagedSiteIsNamedAndPassedOver(t *testing.T) {
	withEachDamage(t, func(w *world, damage []byte) {
		for _, host := range []string{"a.test", shop, "z.test"} {
			w.add(host, service.Settings{})
		}
		w.prove(shop) // Which must not have it replaced by a record for reads alone.
		w.overwrite(shop, siteRecord, damage)
		log, reader := w.keepLog(), metric.NewManualReader()
		w.config.MeterProvider = metric.NewMeterProvider(metric.WithReader(reader))
		w.runAt(0)
		w.wantWhole("a.test", 3)
		w.wantWhole("z.test", 3)
		w.wantStarts(shop)
		equal(w.T, "the log", log.lines(w.T, "damaged record"), []logLine{{Msg: "damaged record", Level: "ERROR", Site: shop}})
		equal(w.T, "the metric", collect(w.T, reader)["sitewalk.records.damaged"], 1)

		s := w.service()
		var states []string
		for site, err := range s.Sites(w.Context(), "") {
			states = append(states, must(site, err)(w.T).Key+" "+string(site.State()))
		}
		equal(w.T, "the list", states, []string{"a.test idle", "shop.test damaged", "z.test idle"})
		_, start := s.Start(w.Context(), shop)
		_, cancel := s.Cancel(w.Context(), shop)
		_, configure := s.Configure(w.Context(), shop, service.Settings{})
		for _, err := range []error{start, cancel, configure} {
			if !errors.Is(err, service.ErrDamaged) {
				w.Errorf("an order: %v", err)
			}
		}
		must(0, s.Remove(w.Context(), shop))(w.T)
		equal(w.T, "what is left", must(w.store.Documents(w.Context(), storage.DocumentQuery{Site: shop, Limit: 1}))(w.T), nil)
		w.wantWhole("z.test", 3)
	})
}

func TestAWorkerFinishesTheRemovalOfADamagedSite(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		w.add(shop, service.Settings{})
		w.runAt(0)
		w.overwrite(shop, siteRecord, []byte("junk"))
		if err := w.serviceOn(newLink(w.store, 1)).Remove(w.Context(), shop); !errors.Is(err, errDown) {
			w.Fatalf("Remove: %v", err)
		}
		equal(w.T, "state", w.site(shop).State(), service.StateRemoving)
		w.runFor(time.Minute)
		w.wantStarts(shop)
	})
}

func TestASiteThatIsDamagedInMidCrawlStopsAndCanBeAddedAgain(t *testing.T) {
	scenario(t, slowChain(10), func(w *world) {
		w.add(shop, service.Settings{})
		w.start(w.service())
		time.Sleep(3500 * time.Millisecond)
		w.overwrite(shop, siteRecord, []byte("junk"))
		time.Sleep(time.Minute)
		equal(w.T, "requests for later pages", w.web.Requests("/p6"), nil)
		w.add(shop, service.Settings{})
		time.Sleep(time.Minute)
		w.wantWhole(shop, 10)
		equal(w.T, "requests for a page that it had", len(w.web.Requests("/p1")), 1)
	})
}

func TestADamagedProofStopsOnlyItsOwnReadsUntilItIsMadeAgain(t *testing.T) {
	withEachDamage(t, func(w *world, damage []byte) {
		w.prove("first")
		w.prove("second")
		w.overwrite("first", "sitewalk/proof/"+shop, damage)
		w.runDaily(35)
		w.wantStarts("first")
		equal(w.T, "the other's reads", len(w.crawls("second")), 6)
		verifier := w.service().Verifier()
		if err := verifier.Authorize(w.Context(), "first", shop); !errors.Is(err, verify.ErrUnverified) {
			w.Errorf("authorising: %v", err)
		}
		must(0, w.service().RecheckProofs(w.Context()))(w.T)
		equal(w.T, "once challenged", must(verifier.Challenge(w.Context(), "first", shop))(w.T).State, verify.ProofPending)
		w.overwrite("first", "sitewalk/proof/"+shop, damage)
		w.prove("first")
		w.runDaily(36)
		w.wantStarts("first", 36*day)
	})
}

func TestADamagedOptOutStillHoldsForItsOwnDomainAlone(t *testing.T) {
	withEachDamage(t, func(w *world, damage []byte) {
		verifier := w.service().Verifier()
		w.prove("reader")
		must(verifier.OptOut(w.Context(), shop, ""))(w.T)
		w.overwrite(storeio.Everyone, "sitewalk/opt-out/"+shop, damage)
		w.add("blog."+shop, service.Settings{})
		w.add("z.test", service.Settings{})
		w.runAt(0)
		w.wantWhole("z.test", 3)
		equal(w.T, "reason", w.site("blog."+shop).Last.Reason, service.ReasonOptedOut)
		if slices.ContainsFunc(w.web.Log(), func(r testsite.Request) bool { return strings.Contains(r.URL, shop) }) {
			w.Errorf("the requests: %v", w.web.Log())
		}
		equal(w.T, "written anew", must(verifier.OptOut(w.Context(), shop, ""))(w.T).Damage, "")
		w.overwrite(storeio.Everyone, "sitewalk/opt-out/"+shop, damage)
		must(verifier.RemoveOptOut(w.Context(), shop))(w.T)
		w.runAt(time.Hour)
		w.wantStarts("reader", time.Hour)
	})
}

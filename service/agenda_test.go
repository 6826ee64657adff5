package service_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

// siteReads counts the records of sites that are read, and fails to read any while it is down.
type siteReads struct {
	storage.Storage
	count int
	down  bool
}

func (s *siteReads) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	documents, err := s.Storage.Documents(ctx, query)
	if query.Prefix != siteRecord {
		return documents, err
	}
	s.count += len(documents)
	if s.down {
		return nil, errDown
	}
	return documents, err
}

// watcher is a process that has seen a fleet of daily sites, of which none is due.
type watcher struct {
	*world
	watching *service.Service
	reads    *siteReads
}

func watchFleet(t *testing.T, test func(w watcher)) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		other := w.service()
		for i := range 60 {
			site := must(other.Add(w.Context(), "", fmt.Sprintf("idle%d.test", i), service.Settings{CadenceDays: 1}))(w.T)
			must(other.Cancel(w.Context(), site.Key))(w.T)
		}
		reads := &siteReads{Storage: w.store}
		watcher := watcher{w, w.serviceOn(reads), reads}
		watcher.wantDue("")
		reads.count = 0
		test(watcher)
	})
}

func (w watcher) wantDue(want string) []service.Ticket {
	w.Helper()
	tickets := must(w.watching.Due(w.Context()))(w.T)
	var keys []string
	for _, ticket := range tickets {
		keys = append(keys, ticket.Site)
	}
	equal(w.T, "the sites that are due", strings.Join(keys, " "), want)
	return tickets
}

func TestDueReadsOnlyTheSitesThatAnotherProcessChanged(t *testing.T) {
	watchFleet(t, func(w watcher) {
		time.Sleep(time.Minute)
		w.wantDue("")
		equal(w.T, "records read while idle", w.reads.count, 0)
		must(w.service().Start(w.Context(), "idle7.test"))(w.T)
		must(w.service().Start(w.Context(), "idle8.test"))(w.T)
		for _, ticket := range w.wantDue("idle7.test idle8.test") {
			must(w.service().Work(w.Context(), ticket))(w.T)
		}
		w.wantDue("")
		w.wantDue("")
		equal(w.T, "records read for two jobs", w.reads.count, 4)
	})
}

func TestARemovedSitesKeyIsInNoDocument(t *testing.T) {
	watchFleet(t, func(w watcher) {
		w.prove(shop)
		w.wantDue(shop)
		must(0, w.service().Remove(w.Context(), shop))(w.T)
		w.wantDue("")
		for _, document := range must(w.store.Documents(w.Context(), storage.DocumentQuery{Limit: 1000}))(w.T) {
			if strings.Contains(document.Site+document.Key+string(document.Value), shop) {
				w.Errorf("%s of %s has it", document.Key, document.Site)
			}
		}
	})
}

func TestDueFollowsAnotherProcessesProofsAndOptOuts(t *testing.T) {
	watchFleet(t, func(w watcher) {
		verifier := w.service().Verifier()
		w.prove(shop)
		w.wantDue(shop)
		must(verifier.OptOut(w.Context(), shop, ""))(w.T)
		w.wantDue("")
		must(verifier.RemoveOptOut(w.Context(), shop))(w.T)
		must(w.service().Work(w.Context(), w.wantDue(shop)[0]))(w.T)
		w.wantDue("")
		must(verifier.Revoke(w.Context(), shop, shop))(w.T)
		w.wantDue("")
		equal(w.T, "the next read", w.site(shop).NextReadAt, time.Time{})
	})
}

func TestAChangeOutlastsAFailureToReadIt(t *testing.T) {
	watchFleet(t, func(w watcher) {
		w.add("new.test", service.Settings{})
		for _, wait := range []time.Duration{0, time.Hour} {
			time.Sleep(wait)
			w.reads.down = true
			if _, err := w.watching.Due(w.Context()); err == nil {
				w.Fatal("no error while the store is down")
			}
			w.reads.down = false
			w.wantDue("new.test")
		}
	})
}

func TestASiteThatIsStoredWithoutALogEntryIsFound(t *testing.T) {
	watchFleet(t, func(w watcher) {
		site := &service.Site{Key: shop, URL: "https://" + shop + "/", AddedAt: time.Now(), NextCrawlAt: time.Now()}
		must(0, storeio.Put(w.Context(), w.store, shop, siteRecord, 0, site))(w.T)
		equal(w.T, "tickets of a new process", must(w.service().Due(w.Context()))(w.T), []service.Ticket{{Site: shop}})
		time.Sleep(10 * time.Minute)
		w.wantDue(shop)
	})
}

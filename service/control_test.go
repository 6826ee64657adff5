package service_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestProgressIsSeenFromAnotherProcess(t *testing.T) {
	scenario(t, slowChain(10), func(w *world) {
		w.add(shop, service.Settings{})
		w.start(w.service())
		time.Sleep(5500 * time.Millisecond)
		site := w.site(shop)
		if job := site.Job; site.State() != service.StateRunning || job.Crawl != 1 ||
			job.Counts.OK < 4 || job.Counts.OK > 5 || job.Remaining != 1 {
			w.Errorf("it is %s: %+v", site.State(), job)
		}
	})
}

func TestCancelKeepsWhatWasRead(t *testing.T) {
	byService := func(w *world) { must(w.service().Cancel(w.Context(), shop))(w.T) }
	for name, c := range map[string]struct {
		stopFirst bool
		cancel    func(*world)
	}{
		"while it runs":      {cancel: byService},
		"between two slices": {stopFirst: true, cancel: byService},
		"by the crawler's own Cancel": {cancel: func(w *world) {
			must(sitewalk.Cancel(w.Context(), w.store, shop))(w.T)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, slowChain(10), func(w *world) {
				w.add(shop, service.Settings{CadenceDays: 1})
				stop := w.start(w.service())
				time.Sleep(3500 * time.Millisecond)
				if c.stopFirst {
					stop()
				}
				c.cancel(w)
				w.web.Reset()
				w.runFor(time.Minute)
				stop()
				equal(w.T, "requests after it", w.web.Log(), nil)
				crawl, last := w.crawls(shop)[0], w.site(shop).Last
				equal(w.T, "why it is incomplete", crawl.Incomplete, []storage.Reason{storage.ReasonCancelled})
				if !last.Cancelled || last.Problem != "" || last.Counts.OK < 3 || last.Counts.OK != crawl.Counts.OK {
					w.Errorf("the result is %+v", last)
				}
				w.wantAudited(crawl)
				w.runAt(day)
				w.wantStarts(shop, 0, day)
			})
		})
	}
}

func TestCancelDropsAQueuedCrawlAndLeavesAnIdleSite(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		w.add(shop, service.Settings{CadenceDays: 1})
		if site := must(w.service().Cancel(w.Context(), shop))(w.T); site.State() != service.StateIdle || !site.Last.Cancelled {
			w.Errorf("got %+v", site)
		}
		w.runAt(0)
		w.runAt(day)
		before := w.site(shop)
		equal(w.T, "an idle site", must(w.service().Cancel(w.Context(), shop))(w.T), before)
		w.wantStarts(shop, day)
	})
}

func TestCancelWhileWaitingForSomeoneElsesCrawlLeavesThatAlone(t *testing.T) {
	scenario(t, slowChain(10), func(w *world) {
		crawler := must(sitewalk.New(w.store, sitewalk.Options{}))(w.T).With(w.config.Wiring)
		go func() { must(crawler.Crawl(w.Context(), shop))(w.T) }()
		time.Sleep(time.Second)
		w.add(shop, service.Settings{})
		w.start(w.service())
		time.Sleep(2 * time.Second)
		must(w.service().Cancel(w.Context(), shop))(w.T)
		time.Sleep(time.Minute)
		if last, crawls := w.site(shop).Last, w.crawls(shop); !last.Cancelled ||
			last.Crawl != 0 || len(crawls) != 1 || !crawls[0].Complete {
			w.Errorf("the result is %+v, with %d crawls", last, len(crawls))
		}
	})
}

func TestACrawlAskedForRightAfterCancelIsANewOne(t *testing.T) {
	scenario(t, slowChain(10), func(w *world) {
		s := w.service()
		w.add(shop, service.Settings{})
		w.start(s)
		time.Sleep(3500 * time.Millisecond)
		must(s.Cancel(w.Context(), shop))(w.T)
		must(s.Start(w.Context(), shop))(w.T)
		time.Sleep(time.Minute)
		if crawls, last := w.crawls(shop), w.site(shop).Last; len(crawls) != 2 || !crawls[1].Complete || last.Cancelled {
			w.Errorf("%d crawls, with the result %+v", len(crawls), last)
		}
	})
}

func TestRemoveLeavesNothing(t *testing.T) {
	for name, patience := range map[string]time.Duration{
		"when it is waited for": time.Hour, "when a worker has to finish it": time.Millisecond,
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, slowChain(10), func(w *world) {
				w.prove(shop)
				w.add(shop, service.Settings{CadenceDays: 1})
				w.start(w.service())
				time.Sleep(3500 * time.Millisecond)
				ctx, cancel := context.WithTimeout(w.Context(), patience)
				defer cancel()
				if err := w.service().Remove(ctx, shop); (err != nil) != (patience < time.Second) {
					w.Errorf("Remove: %v", err)
				}
				time.Sleep(time.Minute)
				if _, err := w.service().Site(w.Context(), shop); !errors.Is(err, storage.ErrNotFound) {
					w.Errorf("the site: %v", err)
				}
				equal(w.T, "crawls", len(w.crawls(shop)), 0)
				equal(w.T, "documents", len(must(w.store.Documents(w.Context(), storage.DocumentQuery{Site: shop, Limit: 10}))(w.T)), 0)
				equal(w.T, "requests for later pages", w.web.Requests("/p6"), nil)

				w.add(shop, service.Settings{})
				time.Sleep(time.Minute)
				w.wantWhole(shop, 10)
			})
		})
	}
}

func TestASiteThatIsBeingRemovedAcceptsNoWork(t *testing.T) {
	scenario(t, slowChain(10), func(w *world) {
		s := w.service()
		w.add(shop, service.Settings{})
		w.start(s)
		time.Sleep(1500 * time.Millisecond)
		ctx, cancel := context.WithTimeout(w.Context(), time.Millisecond)
		defer cancel()
		if err := s.Remove(ctx, shop); !errors.Is(err, context.DeadlineExceeded) {
			w.Fatalf("Remove: %v", err)
		}
		_, add := s.Add(w.Context(), shop, shop, service.Settings{})
		_, start := s.Start(w.Context(), shop)
		_, configure := s.Configure(w.Context(), shop, service.Settings{CadenceDays: 1})
		for err, want := range map[error]error{add: service.ErrExists, start: storage.ErrNotFound, configure: storage.ErrNotFound} {
			if !errors.Is(err, want) || !strings.Contains(err.Error(), "being removed") {
				w.Errorf("got %v, want %v", err, want)
			}
		}
	})
}

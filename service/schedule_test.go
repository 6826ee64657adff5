package service_test

import (
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func TestARestartNeitherSkipsNorRepeatsACrawl(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		w.add(shop, service.Settings{CadenceDays: 2})
		w.add("manual.test", service.Settings{})
		for _, at := range []time.Duration{0, time.Hour, day, 2*day - time.Second, 2*day + time.Hour, 9 * day, 10 * day, 11 * day} {
			w.runAt(at)
		}
		// The three that were missed while nothing ran are made up for by one.
		w.wantStarts(shop, 0, 2*day, 9*day, 11*day)
		w.wantStarts("manual.test", 0)
	})
}

func TestANewCadenceCountsFromTheLastCrawl(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		configure := func(days int) {
			must(w.service().Configure(w.Context(), shop, service.Settings{CadenceDays: days}))(w.T)
		}
		w.add(shop, service.Settings{CadenceDays: 30})
		configure(0) // The first crawl stays queued.
		w.runAt(0)
		w.runAt(40 * day)
		configure(50)
		w.runAt(45 * day)
		configure(7)
		w.runAt(46 * day)
		configure(0)
		w.runAt(99 * day)
		w.wantStarts(shop, 0, 46*day)
	})
}

func TestACrawlOnRequestMovesTheSchedule(t *testing.T) {
	scenario(t, slowChain(5), func(w *world) {
		w.add(shop, service.Settings{CadenceDays: 7})
		w.runAt(0)
		time.Sleep(3*day - time.Minute)
		stop := w.start(w.service())
		for range 4 { // The later ones find it queued or fetching.
			must(w.service().Start(w.Context(), shop))(w.T)
			time.Sleep(time.Second + time.Millisecond)
		}
		time.Sleep(time.Minute)
		stop()
		w.runAt(7 * day)
		w.runAt(10 * day)
		w.wantStarts(shop, 0, 3*day, 10*day)
	})
}

func TestTheLongestWaitingGoesFirstAndATicketWorksOnce(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		for _, host := range []string{"b.test", "c.test", "a.test"} {
			w.add(host, service.Settings{})
			time.Sleep(time.Second)
		}
		s := w.service()
		tickets := must(s.Due(w.Context()))(w.T)
		equal(w.T, "tickets", tickets, []service.Ticket{{Site: "b.test"}, {Site: "c.test"}, {Site: "a.test"}})
		must(s.Work(w.Context(), tickets[0]))(w.T)
		must(s.Start(w.Context(), "b.test"))(w.T)
		for _, stale := range []service.Ticket{tickets[0], {Site: "gone.test"}} {
			equal(w.T, "the next ticket", must(s.Work(w.Context(), stale))(w.T), nil)
		}
		w.wantStarts("b.test", 0)
		equal(w.T, "tickets", must(s.Due(w.Context()))(w.T),
			[]service.Ticket{{Site: "c.test"}, {Site: "a.test"}, {Site: "b.test", Turn: 1}})
	})
}

func TestRetention(t *testing.T) {
	for name, c := range map[string]struct {
		policy *archive.Policy
		html   []bool
	}{
		"by default only old HTML goes": {nil, []bool{false, false, true, true}},
		"a zero policy keeps all":       {&archive.Policy{}, []bool{true, true, true, true}},
		"crawls go if asked":            {&archive.Policy{KeepCrawls: 2, KeepHTML: 1}, []bool{false, true}},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, testsite.Tree(3, 2), func(w *world) {
				w.config.Retention = c.policy
				w.add(shop, service.Settings{CadenceDays: 1})
				for i := range 4 {
					w.runAt(time.Duration(i) * day)
				}
				var html []bool
				for _, crawl := range w.crawls(shop) {
					html = append(html, !crawl.HTMLDropped)
					w.wantAudited(crawl)
					if home := must(crawl.Page(w.Context(), "https://shop.test/"))(w.T); home.Graph.Inbound != 2 {
						w.Errorf("crawl %d has lost its graph: %+v", crawl.ID, home.Graph)
					}
				}
				equal(w.T, "which crawls have HTML", html, c.html)
			})
		})
	}
}

func TestAnInventoryCrawlIsFollowedByItsOwnPasses(t *testing.T) {
	scenario(t, testsite.Tree(3, 2), func(w *world) {
		w.add(shop, withOptions(sitewalk.Options{Profile: sitewalk.ProfileInventory}))
		log := w.keepLog()
		w.runAt(0)
		var passes []service.Pass
		for _, line := range log.lines(w.T, "pass ended") {
			passes = append(passes, line.Pass)
		}
		equal(w.T, "passes", passes, []service.Pass{
			service.PassAudit, service.PassFixes, service.PassIndex, service.PassEmbed, service.PassFacts,
		})
	})
}

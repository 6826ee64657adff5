package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// crawlTogether gives each of the options a crawler and a site key of its own, as separate
// processes would have. It wants so many pages of each, and returns how long each took.
func (w *world) crawlTogether(pages int, all ...sitewalk.Options) []time.Duration {
	w.wiring.Authorize = allowAll
	var crawls sync.WaitGroup
	took, began := make([]time.Duration, len(all)), time.Now()
	for i, options := range all {
		w.options = options
		crawler := w.crawler()
		crawls.Go(func() {
			crawl, err := crawler.CrawlAs(w.Context(), fmt.Sprint("customer-", i), origin)
			if err != nil || crawl.Counts.OK != pages {
				w.Errorf("crawl %d: got %+v, %v", i, crawl, err)
			}
			took[i] = time.Since(began)
		})
	}
	crawls.Wait()
	return took
}

// wantQuiet wants no request for a while after the first for a path.
func (w *world) wantQuiet(path string, pause time.Duration) {
	w.Helper()
	refused := w.Requests(path)[0].At
	next := slices.IndexFunc(w.Log(), func(r Request) bool { return r.At > refused })
	equal(w.T, "the host's pause", (w.Log()[next].At - refused).Round(time.Second), pause)
}

var (
	anAudit     = sitewalk.Options{}
	anInventory = sitewalk.Options{Profile: sitewalk.ProfileInventory}
	aSiteRead   = sitewalk.Options{Profile: sitewalk.ProfileSiteRead}
)

func TestCrawlersOnOneStoreShareAHost(t *testing.T) {
	for name, test := range map[string]struct {
		crawlers []sitewalk.Options
		inFlight int
		gap      time.Duration
	}{
		"two audits":           {[]sitewalk.Options{anAudit, anAudit}, 4, 0},
		"six audits":           {slices.Repeat([]sitewalk.Options{anAudit}, 6), 4, 0},
		"two inventories":      {[]sitewalk.Options{anInventory, anInventory}, 1, 200 * ms},
		"two site reads":       {[]sitewalk.Options{aSiteRead, aSiteRead}, 1, 1100 * ms},
		"one of every profile": {[]sitewalk.Options{anAudit, anInventory, aSiteRead}, 4, 0},
	} {
		shortest := func(w *world) time.Duration { return slices.Min(gaps(w.Log())) }
		scenario(t, name+" have one limit and one gap", func(w *world) {
			w.serve(wide(100)).crawlTogether(101, test.crawlers...)
			equal(w.T, "most in flight", mostInFlight(w.Log()), test.inFlight)
			if shortest(w) < min(test.gap, time.Second) {
				w.Errorf("two requests were %s apart", shortest(w))
			}
		})
		for _, seconds := range []int{2, 100} {
			scenario(t, fmt.Sprintf("%s have one pause of %d s", name, seconds), func(w *world) {
				routes := wide(100)
				routes["/p50"] = InTurn(Slow(time.Nanosecond, Status(429, fmt.Sprint("Retry-After: ", seconds))), HTML(""))
				w.serve(routes).crawlTogether(101, test.crawlers...)
				w.wantQuiet("/p50", time.Duration(seconds)*time.Second)
			})
		}
		scenario(t, name+" have one Crawl-delay", func(w *world) {
			routes := wide(5)
			routes["/robots.txt"] = Text("User-agent: *\nCrawl-delay: 4")
			w.serve(routes).crawlTogether(6, test.crawlers...)
			if shortest(w) < 4*time.Second {
				w.Errorf("two requests were %s apart", shortest(w))
			}
		})
	}
	scenario(t, "a refusal halves the limit for all", func(w *world) {
		routes := wide(100)
		routes["/p20"] = InTurn(Slow(time.Nanosecond, Status(429, "Retry-After: 5")), HTML(""))
		w.serve(routes).crawlTogether(101, anAudit, anAudit)
		refused := w.Requests("/p20")[0].At
		after := slices.DeleteFunc(w.Log(), func(r Request) bool { return r.At <= refused })
		equal(w.T, "most in flight for the next ten", mostInFlight(after[:10]), 2)
		equal(w.T, "most in flight in the end", mostInFlight(after), 4)
	})
	scenario(t, "two equal crawls end together, and lose little to taking turns", func(w *world) {
		took := w.serve(wide(400)).crawlTogether(401, anAudit, anAudit) // Each needs the host for 10 s.
		if slices.Min(took) < 18*time.Second || slices.Max(took) > 23*time.Second {
			w.Errorf("they took %v", took)
		}
	})
	scenario(t, "a crawl of slow pages leaves another its half of the time", func(w *world) {
		routes, slow := wide(1200), Routes{}
		for _, path := range Paths(1200) {
			slow["/slow"+path] = Slow(15*time.Second, HTML(""))
		}
		routes["/slow"] = Links(slices.Sorted(maps.Keys(slow))...)
		maps.Copy(routes, slow)
		w.serve(routes)
		ctx, stop := context.WithCancel(w.Context())
		var other sync.WaitGroup
		other.Go(func() { _, _ = w.crawler().CrawlAs(ctx, "slow", origin+"/slow") })
		began := time.Now()
		equal(w.T, "pages", w.crawl().Counts.OK, 1201)
		if took := time.Since(began); took > 90*time.Second {
			w.Errorf("30 s of requests took %s", took)
		}
		stop()
		other.Wait()
	})
	scenario(t, "a fetcher does not wait for a crawl to end", func(w *world) {
		routes := wide(400)
		routes["/fetched"] = HTML("")
		var crawling sync.WaitGroup
		w.serve(routes)
		crawling.Go(func() { w.crawl() })
		time.Sleep(2 * time.Second)
		fetcher, err := w.crawler().Fetcher(w.Context(), "other", origin+"/fetched")
		w.must(err)
		_, err = fetcher.Fetch(w.Context())
		w.must(err)
		fetcher.Close()
		crawling.Wait()
		if request := w.Requests("/fetched")[0]; request.At > 3*time.Second || request.InFlight != 1 {
			w.Errorf("its request came at %s, with %d in flight", request.At, request.InFlight)
		}
	})
	scenario(t, "a crawl into a scratch store, as a recheck is, takes its turns too", func(w *world) {
		var crawling sync.WaitGroup
		kept := w.serve(wide(100)).crawler()
		crawling.Go(func() {
			if _, err := kept.Crawl(w.Context(), origin); err != nil {
				w.Error(err)
			}
		})
		w.store = hostqueue.Scratch{Storage: memory.New(), Kept: w.store}
		w.crawl()
		crawling.Wait()
		equal(w.T, "most in flight", mostInFlight(w.Log()), 4)
	})
	scenario(t, "a pause outlives the crawl that met it", func(w *world) {
		w.serve(Routes{"/": Links("/busy"), "/busy": InTurn(Status(429, "Retry-After: 120"), HTML(""))})
		ctx, cancel := context.WithTimeout(w.Context(), time.Second)
		defer cancel()
		_, err := w.crawler().CrawlAs(ctx, "first", origin)
		equal(w.T, "the first was interrupted", errors.Is(err, context.DeadlineExceeded), true)
		w.crawl()
		w.wantQuiet("/busy", 2*time.Minute)
	})
}

// queueWrites counts the writes to the hosts' queues.
type queueWrites struct {
	storage.Storage
	count *atomic.Int32
}

func (s queueWrites) PutDocuments(ctx context.Context, documents []storage.Document) error {
	if len(documents) > 0 && strings.HasPrefix(documents[0].Key, "sitewalk/turns/") {
		s.count.Add(1)
	}
	return s.Storage.PutDocuments(ctx, documents)
}

func TestALoneCrawlHardlyWritesToItsHostsQueue(t *testing.T) {
	scenario(t, "and never waits for it", func(w *world) {
		writes, began := new(atomic.Int32), time.Now()
		w.store = queueWrites{w.store, writes}
		w.serve(wide(400)).crawl()
		equal(w.T, "the time for 400 pages of 100 ms, four at once", time.Since(began), 10*time.Second)
		equal(w.T, "writes: to join, every 3 s, and to leave", writes.Load(), 5)
	})
}

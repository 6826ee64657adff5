package sitewalk_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// watchPauses returns the longest wait that is told of for each cause.
func watchPauses(w *world) map[sitewalk.PauseCause]time.Duration {
	var mu sync.Mutex
	longest := map[sitewalk.PauseCause]time.Duration{}
	w.wiring.Paused = func(pause sitewalk.Pause) {
		mu.Lock()
		defer mu.Unlock()
		longest[pause.Cause] = max(longest[pause.Cause], time.Until(pause.Until).Round(10*time.Second))
	}
	return longest
}

func TestPausesAreToldWithTheirCause(t *testing.T) {
	type waits = map[sitewalk.PauseCause]time.Duration
	busy := func() http.HandlerFunc { return InTurn(Status(429, "Retry-After: 120"), HTML("")) }
	scenario(t, "Retry-After", func(w *world) {
		longest := watchPauses(w)
		w.serve(Routes{"/": Links("/a"), "/a": busy()}).crawl()
		equal(w.T, "pauses", longest, waits{sitewalk.PauseAsked: 2 * time.Minute})
	})
	scenario(t, "Crawl-delay", func(w *world) {
		longest := watchPauses(w)
		w.options.MaxCrawlDelay = time.Minute
		w.serve(Routes{"/": HTML(""), "/robots.txt": Text("User-agent: *\nCrawl-delay: 30")}).crawl()
		equal(w.T, "pauses", longest, waits{sitewalk.PauseCrawlDelay: 30 * time.Second})
	})
	scenario(t, "a healthy site has none", func(w *world) {
		longest := watchPauses(w)
		w.serve(wide(20)).crawl()
		equal(w.T, "pauses", longest, waits{})
	})
	scenario(t, "one that an interrupted crawl left", func(w *world) {
		ctx, stop := context.WithTimeout(w.Context(), 20*time.Second)
		defer stop()
		if _, err := w.serve(Routes{"/": Links("/a"), "/a": busy()}).crawler().Crawl(ctx, w.start); err == nil {
			w.Fatal("the crawl did not pause")
		}
		longest := watchPauses(w)
		w.crawl()
		equal(w.T, "pauses", longest, waits{sitewalk.PauseInherited: 100 * time.Second})
	})
}

func TestAHostThatIsDownIsToldFromOneThatRefuses(t *testing.T) {
	for name, test := range map[string]struct {
		failure http.HandlerFunc
		reason  storage.Reason
		cause   sitewalk.PauseCause
		words   string
	}{
		"429":        {Status(429), storage.ReasonThrottled, sitewalk.PauseRefused, "kept refusing"},
		"502":        {Status(502), storage.ReasonServerError, sitewalk.PauseDown, "went down"},
		"hanging up": {HangUp, storage.ReasonConnection, sitewalk.PauseDown, "went down"},
	} {
		scenario(t, name, func(w *world) {
			var asked atomic.Int32
			longest := watchPauses(w)
			crawl := w.serve(failing(100, test.failure, func() bool { return asked.Add(1) > 10 })).crawl()
			equal(w.T, "the last failure", crawl.GivenUpFor, test.reason)
			equal(w.T, "the assessment", crawl.Assessment.Reason, "a host "+test.words+" and was given up on")
			equal(w.T, "a URL's detail says so", strings.Contains(w.page(crawl, "/p99").Detail, test.words), true)
			equal(w.T, "the pause was told", longest[test.cause] > 0, true)
		})
	}
}

package sitewalk

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// doubtAt is the number of refusals in a row at which it is worth finding out whether
	// the fault is the host's or those URLs'.
	doubtAt = 4
	// sampleSize is how many URLs from further down the queue are tried before a host is given up on.
	sampleSize = 5
	// sectionSize is how many more URLs in a row may fail each time that one of those loads.
	sectionSize = 100
	// maxExcessFailures is by how many a host's failed URLs may outnumber its clean responses, and still be
	// taken for a section. It bounds the time spent on a host that is down and has many pages in a cache.
	maxExcessFailures = 500
)

// host is a host as one crawl knows it.
type host struct {
	gate *gate

	mu sync.Mutex
	// witness is a URL that has loaded, and so should load again if the host is well.
	witness string
	// lastPage is the latest page to have loaded, and served counts the clean responses to all but probes.
	lastPage string
	served   int
	// failed are the URLs that were ever refused, and sampled those that were tried out of turn.
	failed, sampled map[string]bool
	// failedInARow counts the URLs refused since the last clean response, and excused is
	// how many may be, now that samples have shown the rest of the host to be up.
	failedInARow, excused int
}

func (c *siteClient) host(url string) *host {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := urls.BareHost(url)
	if c.hosts[name] == nil {
		gate := c.gates.open(url, hostqueue.Config{Store: c.store, Logger: c.wiring.Logger, Single: c.strict()})
		c.hosts[name] = &host{gate: gate, failed: map[string]bool{}, sampled: map[string]bool{}}
	}
	return c.hosts[name]
}

// vouch notes a page that has loaded.
func (c *siteClient) vouch(url string) {
	h := c.host(url)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.witness = cmp.Or(h.witness, url)
	h.lastPage = url
}

func (h *host) noteServed() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.served++
	h.failedInARow = 0
	h.excused = 0
}

// noteFailed counts a URL once, however often it is tried, and returns the host's witness.
func (h *host) noteFailed(url string) (witness string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.failed[url] {
		h.failed[url] = true
		h.failedInARow++
	}
	return h.witness
}

// outOfPatience reports whether so many URLs have failed that the witness is no longer proof enough.
func (h *host) outOfPatience(v verdict) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.failedInARow >= max(v.patience, h.excused)
}

// checkHost tells broken URLs from a failing host, by asking again for a page that has
// loaded before. A healthy host's strikes are cleared; a failing one is waited for until
// it recovers or is given up on. If there is no such page, or only that loads, it samples the queue.
//
// It asks when errors have run on for a while, and when a URL is about to be called
// broken though nothing has loaded since its turn. The result is true for the second.
func (c *siteClient) checkHost(ctx context.Context, failed fetch.Request, v verdict, since admission, final bool) (unproven bool, err error) {
	h := c.host(failed.URL)
	probe := fetch.Request{URL: h.noteFailed(failed.URL), Accept: failed.Accept, Cookies: c.cookies}
	if c.once {
		return false, nil
	}
	hasWitness := probe.URL != ""
	if hasWitness {
		forbidden, err := c.forbidden(ctx, probe)
		if forbidden != nil || err != nil {
			return false, err
		}
	}
	g, mine := h.gate, false
	g.update(func() {
		unproven = final && hasWitness && g.lastServed < since.number
		mine = !g.probing && (unproven || g.strikes >= doubtAt)
		g.probing = g.probing || mine
	})
	if !mine {
		return unproven, nil
	}
	defer g.update(func() { g.probing = false })
	if !hasWitness { // If no sample loads, the strikes go on to end it.
		_, err := c.sampleQueue(ctx, failed)
		return false, err
	}
	for refused := true; refused; {
		_, answer, _, err := c.attempt(ctx, probe, true)
		if err != nil {
			return unproven, err
		}
		refused = answer.refusal
	}
	if !h.outOfPatience(v) {
		return unproven, nil
	}
	up, err := c.sampleQueue(ctx, failed)
	if up || err != nil {
		return unproven, err
	}
	g.update(func() { g.strikes = g.options.MaxRefusals })
	return unproven, errGivenUp
}

// sampleQueue reports whether a host answers for URLs beyond those that are failing.
func (c *siteClient) sampleQueue(ctx context.Context, failed fetch.Request) (up bool, err error) {
	queue, err := c.queued(ctx)
	if err != nil {
		return false, err
	}
	// Another origin's robots.txt may not have been read, and no request for it can start during a probe.
	h, origin := c.host(failed.URL), urls.Origin(failed.URL)
	mayAsk := func(url string) bool {
		if urls.Origin(url) != origin || c.secrets.StillMasked(url) {
			return false
		}
		forbidden, err := c.robots.check(ctx, url)
		return forbidden == nil && err == nil
	}
	for _, url := range h.samples(queue, mayAsk) {
		h.noteSampled(url)
		resp, v, _, err := c.attempt(ctx, fetch.Request{URL: url, Accept: failed.Accept, Cookies: c.cookies}, true)
		if err != nil {
			return false, err
		}
		if !v.refusal && resp.Status != 0 {
			h.excuse(url)
			return true, nil
		}
	}
	return false, nil
}

// samples picks from the host's queue, evenly and from its end, since a section's URLs are mostly queued together.
// Those from folders in which nothing has failed come first.
func (h *host) samples(queue []storage.QueuedURL, mayAsk func(url string) bool) (picked []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.failed)-h.served >= maxExcessFailures {
		return nil
	}
	var untried []string // the last first
	for _, queued := range slices.Backward(queue) {
		if h.failed[queued.URL] {
			break // What comes before has been tried, or is being.
		}
		if !h.sampled[queued.URL] && queued.Hold != storage.HoldTooDeep && mayAsk(queued.URL) {
			untried = append(untried, queued.URL)
		}
	}
	failing := map[string]bool{}
	for url := range h.failed {
		failing[topFolder(url)] = true
	}
	elsewhere := slices.DeleteFunc(slices.Clone(untried), func(url string) bool { return failing[topFolder(url)] })
	picked = spread(elsewhere, sampleSize/2)
	rest := slices.DeleteFunc(slices.Clone(untried), func(url string) bool { return slices.Contains(picked, url) })
	picked = append(picked, spread(rest, sampleSize-len(picked))...)
	// A section at the end of the queue has nothing beyond it. If it is short, a second page that still loads will do.
	hasSecondPage := h.lastPage != "" && h.lastPage != h.witness && !h.sampled[h.lastPage]
	if len(untried) <= sectionSize && hasSecondPage && mayAsk(h.lastPage) {
		picked = append(picked, h.lastPage)
	}
	return picked
}

// spread picks up to some number of a list, evenly and starting with its first.
func spread(list []string, most int) (picked []string) {
	count := min(most, len(list))
	for i := range count {
		picked = append(picked, list[i*len(list)/count])
	}
	return picked
}

// topFolder returns the first folder of a URL's path, or "" if it lies at the root.
func topFolder(url string) string {
	folder, _, isFolder := strings.Cut(urls.Path(url)[1:], "/")
	if !isFolder {
		return ""
	}
	return folder
}

func (h *host) noteSampled(url string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sampled[url] = true
}

// excuse notes a sample that has loaded.
func (h *host) excuse(url string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.witness = cmp.Or(h.witness, url)
	h.excused = h.failedInARow + sectionSize
}

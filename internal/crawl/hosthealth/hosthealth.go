// Package hosthealth keeps the evidence by which a crawl tells a failing host from some URLs that are broken.
package hosthealth

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// sampleSize is how many URLs from further down the queue are tried before a host is given up on.
	sampleSize = 5
	// sectionSize is how many more URLs in a row may fail each time that one of those loads.
	sectionSize = 100
	// maxExcessFailures is by how many a host's failed URLs may outnumber its clean responses, and still be
	// taken for a section. It bounds the time spent on a host that is down and has many pages in a cache.
	maxExcessFailures = 500
)

// Verdict is what a response says of its host.
type Verdict struct {
	// Refusal is true if the host should be left alone for a while.
	Refusal    bool
	RetryAfter time.Duration
	// Reason is how it failed.
	Reason storage.Reason
	// Attempts is how often a URL that answers so is tried in all.
	Attempts int
	// MaxFailedURLs is how many URLs in a row may fail so while only one page is known to load,
	// since a cache can serve that for a site that is down. At 0 no probe is sent.
	MaxFailedURLs int
	// FixedPause keeps the host's pause from growing, for a fault that is likely the URL's own.
	FixedPause bool
}

// Judge reads a response. A probe is a request made only to check on the host.
func Judge(resp *fetch.Response, probe bool) Verdict {
	v := Verdict{Refusal: true, RetryAfter: resp.RetryAfter()}
	switch failure := resp.Failure; {
	case resp.Challenged:
		v.Attempts, v.MaxFailedURLs = 1, 32 // Trying again would be trying to get round it.
	case resp.Throttled():
		v.Attempts = 5
	case resp.Status == http.StatusInternalServerError:
		v.Attempts = 3
		v.MaxFailedURLs = 100
		v.FixedPause = !probe
	case resp.Status >= 500:
		v.Attempts, v.MaxFailedURLs = 3, 16
	case failure != nil && (failure.Reason == storage.ReasonConnection || failure.Reason == storage.ReasonProxy):
		v.Attempts, v.MaxFailedURLs = 2, 16
	case failure != nil && failure.Reason == storage.ReasonTimeout:
		v.Attempts, v.MaxFailedURLs = 1, 16
	default:
		return Verdict{}
	}
	v.Reason = resp.Problem().Reason
	return v
}

// Record is how a host has answered one crawl. It is safe for concurrent use.
type Record struct {
	mu sync.Mutex
	// knownGood is a URL that has loaded, and so should load again if the host is well.
	knownGood string
	// lastPage is the latest page to have loaded, and served counts the clean responses to all but probes.
	lastPage string
	served   int
	// failed are the URLs that were ever refused, and sampled those that were tried out of turn.
	failed, sampled map[string]bool
	// failedInARow counts URLs refused since the last clean response. Samples that load raise how many are tolerated.
	failedInARow, tolerated int
}

// NewRecord returns an empty record.
func NewRecord() *Record { return &Record{failed: map[string]bool{}, sampled: map[string]bool{}} }

// NotePage notes a page that has loaded.
func (h *Record) NotePage(url string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.knownGood = cmp.Or(h.knownGood, url)
	h.lastPage = url
}

// NoteServed notes a clean response.
func (h *Record) NoteServed() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.served++
	h.failedInARow, h.tolerated = 0, 0
}

// NoteFailed counts a URL once, however often it is tried, and returns a URL that has loaded, or "".
func (h *Record) NoteFailed(url string) (knownGood string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.failed[url] {
		h.failed[url] = true
		h.failedInARow++
	}
	return h.knownGood
}

// NoteSample notes a URL that was tried out of turn.
func (h *Record) NoteSample(url string, loaded bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sampled[url] = true
	if loaded {
		h.knownGood = cmp.Or(h.knownGood, url)
		h.tolerated = h.failedInARow + sectionSize
	}
}

// TooManyFailed reports whether so many URLs have failed that one which loads no longer proves the host to be up.
func (h *Record) TooManyFailed(v Verdict) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.failedInARow >= max(v.MaxFailedURLs, h.tolerated)
}

// Samples picks from the host's queue, evenly and from its end, since a section's URLs are mostly queued together.
// Those from folders in which nothing has failed come first.
func (h *Record) Samples(queue []storage.QueuedURL, mayAsk func(url string) bool) (picked []string) {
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
	hasSecondPage := h.lastPage != "" && h.lastPage != h.knownGood && !h.sampled[h.lastPage]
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

func topFolder(url string) string {
	path := urls.Path(url)[1:]
	return path[:max(strings.IndexByte(path, '/'), 0)]
}

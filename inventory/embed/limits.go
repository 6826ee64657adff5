package embed

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
)

const (
	// probeText is too short to be refused for its size.
	probeText = "test"
	// maxWordings bounds what is kept of a server that never words a refusal the same way twice.
	maxWordings = 8
)

// limits is what a client has learned from its server's refusals. Zero stands for no known limit.
type limits struct {
	// batchTexts is how many texts fit a request, and inputBytes where the last one that was too long had to be cut.
	batchTexts, inputBytes atomic.Int64

	mu sync.Mutex
	// wordings are those of the refusals that have proved to be for size.
	wordings []string
}

func (l *limits) lowerBatchTexts(texts int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.batchTexts.Load(); known == 0 || int64(texts) < known {
		l.batchTexts.Store(int64(texts))
	}
}

func (l *limits) knows(wording string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Contains(l.wordings, wording)
}

func (l *limits) learn(wording string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wordings = slices.Insert(l.wordings[:min(len(l.wordings), maxWordings-1)], 0, wording)
}

// mayBeForSize goes by the status, since each server has its own words. llama.cpp's is 500.
func mayBeForSize(response fetch.Reply, failure replyError) bool {
	switch response.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return !failure.isQuota()
	case http.StatusInternalServerError:
		return !failure.isQuota() && response.Header.Get("Retry-After") == ""
	}
	return false
}

// sizeRefusal is a refusal that the size of the request could explain, though an outage or a wrong setting could too.
type sizeRefusal struct {
	error
	status int
}

var wordWithDigit = regexp.MustCompile(`\w*\d\w*`)

// wording is what refusals of one kind share: it lacks their counts and request IDs.
func (r *sizeRefusal) wording() string {
	return http.StatusText(r.status) + wordWithDigit.ReplaceAllString(r.Error(), "")
}

// rounds is how long the refusal has to stand. A server that fails now and then also answers 500.
func (r *sizeRefusal) rounds() int {
	if r.status == http.StatusInternalServerError {
		return 4
	}
	return 1
}

// offer returns the vectors of inputs, unless they do not fit the server.
func (c *Client) offer(ctx context.Context, inputs []string) (vectors [][]float32, fits bool, err error) {
	vectors, err = c.ask(ctx, inputs, true)
	refusal, refused := errors.AsType[*sizeRefusal](err)
	switch {
	case !refused:
		return vectors, err == nil, err
	case c.limits.knows(refusal.wording()):
		return nil, false, nil
	}
	return c.offerAgain(ctx, inputs, refusal)
}

// offerAgain tests whether a new kind of refusal is for size: the server has to embed a probe, and go on refusing the inputs.
// Each round is longer than the last, so that failures which come in turns, as behind a load balancer, cannot pass.
func (c *Client) offerAgain(ctx context.Context, inputs []string, first *sizeRefusal) (vectors [][]float32, fits bool, err error) {
	alike := true
	for round := range first.rounds() {
		if _, err := c.ask(ctx, []string{probeText}, false); err != nil {
			return nil, false, err
		}
		for range round + 1 {
			vectors, err := c.ask(ctx, inputs, true)
			again, refused := errors.AsType[*sizeRefusal](err)
			if !refused {
				return vectors, err == nil, err
			}
			alike = alike && again.wording() == first.wording()
		}
	}
	if alike {
		c.limits.learn(first.wording())
	}
	return nil, false, nil
}

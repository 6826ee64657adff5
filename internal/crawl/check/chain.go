// Package check asks whether URLs are alive.
package check

import (
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Answer is the little that a check keeps of one request, or of why that could not be made.
type Answer struct {
	Status  int
	Failure *fetch.Failure
}

// Hop is one request of a chain. Two that are equal get the same answer, so only one is made.
type Hop struct {
	URL string
}

// Chain follows one URL through its redirects. It makes no request, so that each hop can wait in its own host's queue.
type Chain struct {
	url    string
	answer *Answer
}

// NewChain returns the chain for a URL that pages use in a role.
func NewChain(url string, role storage.Role, maxRedirects int) *Chain { return &Chain{url: url} }

// Next returns the request that the chain needs, or false if it has ended.
func (c *Chain) Next() (Hop, bool) { return Hop{URL: c.url}, c.answer == nil }

// Take gives the chain the answer to its next hop.
func (c *Chain) Take(answer *Answer) { c.answer = answer }

// Result judges a chain that has ended, given the URL's last result from an earlier check, or nil.
func (c *Chain) Result(previous *storage.CheckResult, now time.Time) storage.CheckResult {
	return storage.CheckResult{URL: c.url, Verdict: storage.VerdictUnknown, Status: c.answer.Status, CheckedAt: now}
}

// Package check asks whether URLs are alive.
package check

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxRedirects is as many as a browser follows.
const maxRedirects = 20

// Chain follows one URL through its redirects. It makes no request, so that each hop can wait in its own host's queue.
type Chain struct {
	url string
	// exact is the URL as its page writes it, until that has been tried.
	exact string
	// overdue is true if the URL is dead, or will be if it fails again.
	overdue bool

	// hop is the next request, or the last once there is an answer.
	hop       Hop
	answer    *Answer
	redirects []redirect
	cookies   *fetch.Cookies
}

type redirect struct {
	storage.Hop
	// sent is what the host was given, by which a second visit is a loop or not.
	sent string
}

// NewChain returns the chain for a URL that pages use in a role.
func NewChain(url string, role storage.Role) *Chain {
	return &Chain{url: url, hop: Hop{URL: url, Role: requestRole(role)}}
}

// WrittenAs gives the URL with what normalising took from it, or "". Its host may need that, so it is asked for if the other is not found.
func (c *Chain) WrittenAs(exact string) { c.exact = exact }

// Next returns the request that the chain needs, or false if it has ended.
func (c *Chain) Next() (Hop, bool) { return c.hop, c.answer == nil }

// Take gives the chain the answer to its next hop.
func (c *Chain) Take(answer *Answer) {
	switch {
	case answer.location != nil:
		c.follow(answer)
	case answer.Final:
		c.answer = answer
	case answer.HostDown && c.overdue && !c.hop.Insist:
		c.hop.Insist = true
	case answer.mayDislikeRange() && c.hop.isRanged():
		c.hop.Whole = true
	case answer.WorthRetrying() && !c.hop.Again:
		c.hop.Again = true
	case answer.isGone() && c.exact != "":
		*c = Chain{url: c.url, overdue: c.overdue, hop: Hop{URL: c.url, Exact: c.exact, Role: c.hop.Role}}
	default:
		c.answer = answer
	}
}

func (c *Chain) follow(answer *Answer) {
	c.redirects = append(c.redirects, redirect{storage.Hop{URL: c.hop.URL, Status: answer.Status}, sent(c.hop)})
	c.cookies = c.cookies.And(answer.cookies)
	next := answer.location
	c.hop = Hop{URL: next.URL, Exact: next.Exact, Role: c.hop.Role, PublicOnly: c.hop.PublicOnly || answer.Public}
	if c.cookies.For(next.URL) != "" || strings.Contains(next.URL+next.Exact, urls.MaskedCookie) {
		c.hop.Cookies = c.cookies
	}
	again := sent(c.hop)
	switch {
	case slices.ContainsFunc(c.redirects, func(r redirect) bool { return r.sent == again }):
		c.answer = &Answer{Status: answer.Status, Failure: fetch.Failf(storage.ReasonRedirectLoop, "its redirects go round in a loop")}
	case len(c.redirects) > maxRedirects:
		c.answer = &Answer{Status: answer.Status, Failure: fetch.TooManyRedirects(maxRedirects)}
	}
}

func sent(hop Hop) string { return hop.URL + " " + hop.Exact + " " + hop.Cookies.For(hop.URL) }

// path returns the redirects and where they led, fit to be stored and without the detours for a cookie.
func (c *Chain) path() (hops []storage.Hop, final string) {
	isLoop := c.answer.reason() == storage.ReasonRedirectLoop
	for _, r := range c.redirects {
		if r.URL == c.hop.URL && !isLoop {
			break
		}
		if i := slices.IndexFunc(hops, func(hop storage.Hop) bool { return hop.URL == r.URL }); i >= 0 {
			hops = hops[:i]
		}
		hops = append(hops, r.Hop)
	}
	if len(hops) == 0 {
		return nil, ""
	}
	for i := 1; i < len(hops); i++ {
		hops[i].URL = storable(hops[i].URL)
	}
	return hops, storable(c.hop.URL)
}

// storable masks the signature with which a redirect grants access to a file.
func storable(url string) string { return urls.Cut(new(secret.Set).AddListed(url)) }

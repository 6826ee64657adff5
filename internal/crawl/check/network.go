package check

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

const (
	// witnessWait is how long a doubt waits for another request to succeed, before one is made for the purpose.
	witnessWait = time.Second
	// maxWitnesses is how many outside hosts a control tries, and how many names.
	maxWitnesses = 3
	// controlName exists for as long as the DNS does.
	controlName = "a.root-servers.net."
)

// Network tells a host's failure from one of the crawler's own network. A failure counts only if a request that started after
// it was answered, on the same host or on one that lies beyond the local network. A portal or proxy may answer 404 to
// everything, so only a success vouches for a 404; but that is believed if nothing is known to load. It is safe for concurrent use.
type Network struct {
	// Start is the site's start URL, and OnSite reports whether a URL is on one of its hosts.
	Start  string
	OnSite func(url string) bool
	// SiteIsFar reports whether the site lies beyond the local network.
	SiteIsFar func(ctx context.Context) bool
	// Control requests a URL, and has its answers observed. The error is the context's or the store's.
	Control func(ctx context.Context, url string) error
	// Resolves reports whether the name of a host has an address that only a working DNS can have given.
	// It is nil if the crawler's transport looks names up in some way of its own.
	Resolves func(ctx context.Context, name string) bool

	// controlling is held during a control. It is a channel so that waiting for it can be cancelled.
	controlling chan struct{}

	mu      sync.Mutex
	moment  Moment
	pending []*Doubt
	// witnesses are URLs that have loaded from different outside hosts, the latest last, and siteWitness one of the site's.
	witnesses   []string
	siteWitness string
	// landmarks are the robots.txt files of a few outside hosts, which serve if nothing has loaded.
	landmarks []string
}

// Moment orders the requests of a check.
type Moment int64

// Doubt is the question whether the crawler's network was up when a request failed.
type Doubt struct {
	url     string
	isGone  bool
	at      Moment
	since   time.Time
	settled chan struct{}
	cleared atomic.Bool
}

// Prepare readies a network whose fields are set. The landmarks are URLs on public hosts outside the site.
func (n *Network) Prepare(landmarks []string) {
	n.controlling = make(chan struct{}, 1)
	for _, url := range landmarks {
		n.landmarks = append(n.landmarks, urls.Origin(url)+"/robots.txt")
	}
}

// remember adds a URL to a short list, unless that has one of its host.
func remember(list []string, url string) []string {
	if slices.ContainsFunc(list, func(other string) bool { return urls.Host(other) == urls.Host(url) }) {
		return list
	}
	return append(list[max(len(list)-maxWitnesses+1, 0):], url)
}

// Now returns the moment for a request that is about to start.
func (n *Network) Now() Moment {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.moment++
	return n.moment
}

// Observe notes the answer to a request that started at some moment, and gives it a doubt if it needs one. An answer is
// authentic if the host's certificate vouches for it.
func (n *Network) Observe(ctx context.Context, url string, started Moment, answer *Answer, authentic bool) {
	if answer.Succeeded() || answer.isGone() {
		n.witness(ctx, url, started, answer.Succeeded())
	}
	switch {
	case !answer.Failed(), authentic, urls.IsLoopback(url):
	case answer.hasNoName() && n.Resolves != nil:
		answer.Doubt = &Doubt{settled: make(chan struct{})}
		// The name is tried again last, in case the DNS has only just come back.
		answer.Doubt.settle(n.dnsWorks(ctx, url) && !n.Resolves(ctx, urls.Hostname(url)))
	default:
		answer.Doubt = n.doubt(url, answer.isGone())
	}
}

func (n *Network) doubt(url string, isGone bool) *Doubt {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.moment++
	doubt := &Doubt{url: url, isGone: isGone, at: n.moment, since: time.Now(), settled: make(chan struct{})}
	n.pending = append(n.pending, doubt)
	return doubt
}

func (d *Doubt) settle(cleared bool) {
	d.cleared.Store(cleared)
	close(d.settled)
}

func (n *Network) dnsWorks(ctx context.Context, missing string) bool {
	n.mu.Lock()
	controls := slices.Concat(n.witnesses, n.landmarks)
	n.mu.Unlock()
	if n.SiteIsFar(ctx) {
		controls = slices.Insert(controls, 0, n.Start)
	}
	resolves := func(url string) bool {
		return urls.Hostname(url) != urls.Hostname(missing) && n.Resolves(ctx, urls.Hostname(url))
	}
	return slices.ContainsFunc(controls, resolves) || n.Resolves(ctx, controlName)
}

// witness clears the doubts that a success or a 404 answers.
func (n *Network) witness(ctx context.Context, url string, started Moment, loaded bool) {
	onSite := n.OnSite(url)
	isFar := !onSite && !urls.IsLocal(url) || onSite && n.SiteIsFar(ctx)
	isRobots := urls.Path(url) == "/robots.txt"
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case onSite && loaded:
		n.siteWitness = cmp.Or(n.siteWitness, url)
	case onSite || !isFar:
	case loaded && (len(n.witnesses) < maxWitnesses || isRobots): // A control would rather not repeat a URL that is checked.
		n.witnesses = remember(n.witnesses, url)
	case isRobots:
		n.landmarks = remember(n.landmarks, url)
	}
	n.settle(started, true, func(d *Doubt) bool {
		return (loaded || !d.isGone) && (isFar || urls.BareHost(d.url) == urls.BareHost(url) || onSite && n.OnSite(d.url))
	})
}

// settle ends the chosen doubts that are older than a moment.
func (n *Network) settle(before Moment, cleared bool, chosen func(*Doubt) bool) {
	n.pending = slices.DeleteFunc(n.pending, func(d *Doubt) bool {
		ends := d.at < before && chosen(d)
		if ends {
			d.settle(cleared)
		}
		return ends
	})
}

// Settle waits until it is known whether the network was up when a chain failed. It is called as the chain ends.
func (n *Network) Settle(ctx context.Context, chain *Chain) error {
	doubt := chain.answer.Doubt
	if doubt == nil || doubt.isSettled() {
		return ctx.Err()
	}
	select {
	case <-doubt.settled:
		return nil
	case <-time.After(time.Until(doubt.since.Add(witnessWait))):
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	select {
	case <-doubt.settled:
		return nil
	case n.controlling <- struct{}{}:
		defer func() { <-n.controlling }()
		return n.control(ctx, doubt)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (d *Doubt) isSettled() bool {
	select {
	case <-d.settled:
		return true
	default:
		return false
	}
}

// control asks again for what has answered before, until a doubt is cleared. If it is not, no doubt like it is.
func (n *Network) control(ctx context.Context, doubt *Doubt) error {
	started, controls := n.Now(), n.controls(ctx, doubt)
	for _, url := range slices.Backward(controls) {
		if doubt.isSettled() {
			return nil
		}
		if err := n.Control(ctx, url); err != nil {
			return err
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	isAlike := func(d *Doubt) bool { return n.OnSite(d.url) == n.OnSite(doubt.url) && d.isGone == doubt.isGone }
	n.settle(started, doubt.isGone && len(controls) == 0, isAlike)
	return nil
}

// controls returns the URLs that could clear a doubt, the best last.
func (n *Network) controls(ctx context.Context, doubt *Doubt) (controls []string) {
	onSite := n.OnSite(doubt.url)
	siteServes := onSite || n.SiteIsFar(ctx)
	n.mu.Lock()
	defer n.mu.Unlock()
	controls = slices.Clone(n.witnesses)
	if len(controls) == 0 && !siteServes && !doubt.isGone {
		return slices.Clone(n.landmarks)
	}
	if onSite && n.siteWitness != "" {
		controls = append(controls, n.siteWitness)
	}
	if siteServes { // The site's owner has asked for the check, so it is the first to be troubled.
		controls = append(controls, n.Start)
	}
	return controls
}

package sitewalk

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/check"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const controlLookupTimeout = 5 * time.Second

// newChecker returns the checker of a check.
func (c *siteClient) newChecker(landmarks []string) *checker {
	k := (&checker{network: &check.Network{Start: c.start, OnSite: c.scope.HasHost}, session: c.cookies}).through(c)
	var once sync.Once
	var isFar bool
	k.network.SiteIsFar = func(ctx context.Context) bool {
		once.Do(func() { isFar = k.siteIsFar(ctx) })
		return isFar
	}
	k.network.Control = k.control
	if k.knowsResolver() {
		k.network.Resolves = k.resolves
	}
	k.network.Prepare(landmarks)
	return k
}

// judge returns the result of a chain that has ended. If that is in doubt, it first waits for a sign of the network.
func (k *checker) judge(ctx context.Context, chain *check.Chain, previous *storage.CheckResult) (storage.CheckResult, error) {
	if err := k.network.Settle(ctx, chain); err != nil {
		return storage.CheckResult{}, err
	}
	result := chain.Result(previous, journal.Now())
	result.Detail = k.detail(&fetch.Failure{Reason: result.Reason, Detail: result.Detail})
	return result, nil
}

// knowsResolver reports whether the crawler can look names up as its transport does.
func (k *checker) knowsResolver() bool { return k.own != nil || k.wiring.Resolver != nil }

func (k *checker) siteIsFar(ctx context.Context) bool {
	if urls.IsLocal(k.start) {
		return false
	}
	return !k.options.AllowPrivate || !k.knowsResolver() || slices.ContainsFunc(k.lookUp(ctx, urls.Hostname(k.start)), isPublic)
}

// resolves reports whether a name has an address. A private one from the system's resolver may be from the hosts file, or a portal's.
func (k *checker) resolves(ctx context.Context, name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		return false
	}
	addrs := k.lookUp(ctx, name)
	return slices.ContainsFunc(addrs, isPublic) || len(addrs) > 0 && k.wiring.Resolver != nil
}

func (k *checker) lookUp(ctx context.Context, name string) []netip.Addr {
	ctx, cancel := context.WithTimeout(ctx, controlLookupTimeout)
	defer cancel()
	addrs, _ := k.wiring.Resolver.LookupNetIP(ctx, "ip", name) // Why there are none makes no difference.
	return addrs
}

func isPublic(addr netip.Addr) bool { return !fetch.IsPrivate(addr) }

// control requests one of the site's URLs, a robots.txt, or an outside URL that has loaded, to see whether the network is up.
func (k *checker) control(ctx context.Context, url string) error {
	chain := check.NewChain(url, storage.RoleLink)
	for hop, more := chain.Next(); more; hop, more = chain.Next() {
		var answer *check.Answer
		var err error
		switch {
		case k.scope.HasHost(hop.URL):
			answer, err = k.ask(ctx, hop)
		case hop.URL == url, urls.Path(hop.URL) == "/robots.txt": // Neither needs robots.txt read first.
			_, answer, err = k.exchange(ctx, k.request(hop))
		default:
			return nil
		}
		if err != nil {
			return err
		}
		chain.Take(answer)
	}
	return nil
}

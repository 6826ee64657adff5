package sitewalk

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// allTurns is what a request takes to be the only one under way.
const allTurns = math.MaxInt32

// siteJar is [Wiring.Jar] as one crawl uses it.
type siteJar struct {
	*fetch.Jar
	turns *semaphore.Weighted
	// singly is true once the site has shown that it takes each cookie only once.
	singly atomic.Bool
}

// openJar gives the client the wiring's jar, if there is one.
func (c *siteClient) openJar() {
	if c.wiring.Jar == nil {
		return
	}
	trusts := func(url string) bool {
		isNamed := func(root string) bool { return urls.BareHost(root) == urls.BareHost(url) }
		return c.secrets.Trusts(url) || slices.ContainsFunc(c.scope.Roots, isNamed)
	}
	c.secrets.HasJar = true
	c.jar = &siteJar{Jar: fetch.NewJar(c.wiring.Jar, c.start, c.scope.HasHost, trusts), turns: semaphore.NewWeighted(allTurns)}
}

// inTurn sends a request whose cookie another may use up, on a site that renews it. One that is turned away
// is repeated alone, and if that helps, all later ones go alone.
func (c *siteClient) inTurn(ctx context.Context, send func() (*fetch.Response, error)) (*fetch.Response, error) {
	if c.jar == nil {
		return send()
	}
	isAlone := c.once || c.isSiteRead() || c.jar.singly.Load()
	turns := int64(1)
	if isAlone {
		turns = allTurns
	}
	first, err := c.jar.taking(ctx, turns, send)
	if err != nil || isAlone || first.Challenged || !fetch.MayTurnAway(first.Status) {
		return first, err
	}
	return c.jar.taking(ctx, allTurns, func() (*fetch.Response, error) {
		if !c.jar.Rotates() { // Only now has the answer that would show it arrived.
			return first, nil
		}
		second, err := send()
		if err == nil && second.Status != first.Status {
			c.jar.singly.Store(true)
		}
		return second, err
	})
}

func (j *siteJar) taking(ctx context.Context, turns int64, send func() (*fetch.Response, error)) (*fetch.Response, error) {
	if j.turns.Acquire(ctx, turns) != nil {
		return nil, context.Cause(ctx)
	}
	defer j.turns.Release(turns)
	return send()
}

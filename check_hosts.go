package sitewalk

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/crawl/check"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// newCheckClient returns what makes the requests of a check of a site's references.
func (c *siteClient) newCheckClient(ctx context.Context, site *model.Site, landmarks []string) (check.Client, error) {
	guests := *c.Crawler
	guests.store = hostqueue.NewBatching(c.store)
	client := checkClient{site: c.newChecker(landmarks), guests: &guests}
	client.site.crawled = site
	client.site.watch = c.newCheckWatch(site)
	if !slices.ContainsFunc(site.Pages, func(page *model.Row) bool { return page.WithSession }) {
		return client, nil
	}
	return client, client.site.signIn(ctx)
}

// checkClient gives each outside host a client of its own, so that its gate, connections and robots.txt go when it is done.
type checkClient struct {
	site *checker
	// guests is the crawler of the outside hosts' clients, whose store batches their tickets.
	guests *Crawler
}

func (c checkClient) Open(url string) check.Host {
	if c.site.scope.HasHost(url) {
		return ownHost{c.site}
	}
	client := c.site.fork()
	client.Crawler = c.guests
	return outsideHost{c.site.through(client)}
}

func (c checkClient) Judge(ctx context.Context, chain *check.Chain, previous *storage.CheckResult) (storage.CheckResult, error) {
	return c.site.judge(ctx, chain, previous)
}

// ownHost is one of the site's hosts, which the crawl's client keeps open.
type ownHost struct{ checker *checker }

func (h ownHost) Ask(ctx context.Context, hop check.Hop) (*check.Answer, error) {
	return h.checker.ask(ctx, hop)
}

func (ownHost) Rest()  {}
func (ownHost) Close() {}

type outsideHost struct{ checker *checker }

func (h outsideHost) Ask(ctx context.Context, hop check.Hop) (*check.Answer, error) {
	return h.checker.ask(ctx, hop)
}

func (h outsideHost) Rest() {
	if transport := h.checker.own; transport != nil {
		transport.CloseIdleConnections()
	}
}

func (h outsideHost) Close() { h.checker.close() }

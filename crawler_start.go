package sitewalk

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// seed fills the queue from the list of URLs or from the start page, whether or not the crawl is resumed.
func (r *run) seed(ctx context.Context) error {
	r.warnOfUnreachable(ctx)
	crawl := &r.journal.Crawl
	switch {
	case len(r.list) > 0:
		crawl.Home = r.start
		r.journal.RecordUnread(storage.ReasonURLList)
		for _, url := range r.list {
			r.frontier.addListed(url)
		}
		r.write(storage.Batch{})
		return nil
	case crawl.Counts.Total() == 0:
		if err := r.visitStart(ctx); err != nil {
			return err
		}
	case crawl.Cookies:
		records, err := r.walkStart(crawl.StartURL)
		if err != nil {
			return err
		}
		if home := records[len(records)-1]; home.Page.Outcome != storage.OutcomeOK {
			return causedError{"cannot resume without the start page's cookies: " + whyNoPage(records), home.Cause}
		}
		if err := r.takeCookies(ctx, records); err != nil {
			return err
		}
	}
	// Once another origin has a page, these have been read.
	if r.options.Order == OrderSitemapsFirst && len(r.frontier.origins) == 1 {
		return r.sitemaps.read(ctx, urls.Origin(crawl.Home))
	}
	return nil
}

// walkStart returns a start URL's records, of which there is at least one.
func (r *run) walkStart(url string) ([]*record.Record, error) {
	r.workers.Add(func(ctx context.Context) (visited, error) {
		records, err := r.verifier.WalkStart(ctx, url, r.scope.admitStart)
		return visited{records: records}, err
	})
	start, _, err := r.workers.Next(nil)
	r.noteStale(start.records)
	return start.records, err
}

// findStart returns the start URL that it walked. Like a browser, it tries http if https was guessed and nothing listens.
func (c *siteClient) findStart(ctx context.Context, walk func(url string) ([]*record.Record, error)) (string, []*record.Record, error) {
	records, err := walk(c.start)
	if err != nil || !c.guessed || c.secrets.SignsIn() || records[0].Page.Reason != storage.ReasonConnection {
		return c.start, records, err
	}
	if policy, err := c.robots.policy(ctx, c.start); err != nil || policy.ban == nil {
		return c.start, records, err // It answered for robots.txt.
	}
	url := "http://" + urls.Host(c.start) + urls.RequestURI(c.start)
	if plain, err := walk(url); err != nil || plain[len(plain)-1].Page.Reason != storage.ReasonConnection {
		return url, plain, err
	}
	return c.start, records, nil
}

func whyNoPage(records []*record.Record) string {
	page := records[0].Page
	if page.Outcome == storage.OutcomeRedirect {
		return fmt.Sprintf("it redirects to %s: %s", page.FinalURL, page.Detail)
	}
	return page.Detail
}

func (r *run) visitStart(ctx context.Context) error {
	crawl := &r.journal.Crawl
	url, records, err := r.findStart(ctx, r.walkStart)
	if err != nil {
		return err
	}
	start, home := visited{records: records}, records[len(records)-1]
	crawl.StartURL = url
	if err := r.checkStartSession(url, records); err != nil {
		return err
	}
	switch {
	case home.Page.Outcome == storage.OutcomeOK:
		crawl.Home = home.Page.URL
		r.warnOfInclude(ctx, home)
		crawl.Cookies = r.jar == nil && walk.NewPass(records).Cookies != nil
		if r.options.Order == OrderSitemapsFirst {
			start.hold = storage.HoldSitemaps
		}
	case home.Page.Reason != storage.ReasonCrawlDelay: // That makes the crawl incomplete, not failed.
		crawl.State = storage.CrawlFailed
		crawl.FinishedAt = journal.Now()
		crawl.Error = crawl.StartURL + ": " + whyNoPage(records)
		if assess.IsSignedOut(crawl) {
			crawl.Error += "; " + assess.Shortfall(storage.ReasonSignedOut)
		}
		r.startCause = home.Cause
	}
	if err := r.probeLinks(ctx, records, 0); err != nil {
		return err
	}
	if err := r.take(ctx, start); err != nil {
		return err
	}
	if !crawl.Cookies {
		return nil
	}
	return r.takeCookies(ctx, records)
}

package sitewalk

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Pages is [Crawler.Crawl] as a loop, whose body is the crawl's [Wiring.OnPage]. It runs after any that the crawler has.
//
// Leaving the loop is [ErrStop]: the crawl finishes as incomplete, and the next one starts afresh. If ctx ends or the body
// panics, the next loop goes on with the pages that are left. An error comes last, with a nil page.
func (c *Crawler) Pages(ctx context.Context, url string) iter.Seq2[*PageContent, error] {
	return func(yield func(*PageContent, error) bool) {
		left := false
		wiring := c.wiring
		wiring.OnPage = func(ctx context.Context, page *PageContent) (err error) {
			if c.wiring.OnPage != nil {
				err = c.wiring.OnPage(ctx, page)
			}
			if isTaken(err) && !yield(page, nil) {
				left = true
				return ErrStop
			}
			return err
		}
		if _, err := c.With(wiring).Crawl(ctx, url); err != nil && !left {
			yield(nil, err)
		}
	}
}

// isTaken reports whether OnPage is done with a page, by what it returned.
func isTaken(err error) bool { return err == nil || errors.Is(err, ErrStop) }

// take saves a URL's records once OnPage has had their page. So no crash can leave a page stored and not delivered.
func (r *run) take(ctx context.Context, result visited) error {
	err := r.deliver(ctx, result)
	if isTaken(err) {
		r.save(result)
	}
	return err
}

// saveWaiting saves what a cancelled crawl had read behind a slower URL, unless OnPage would have to be given it, or
// it may be a login form.
func (r *run) saveWaiting() {
	if r.wiring.OnPage != nil || r.session != nil {
		return
	}
	for _, result := range r.workers.Finished() {
		r.save(result)
	}
}

// deliver gives OnPage the page that a URL led to, if there is one that save would store.
func (r *run) deliver(ctx context.Context, result visited) error {
	if r.wiring.OnPage == nil || len(result.records) == 0 {
		return nil
	}
	end := result.records[len(result.records)-1]
	if end.Content == nil || end.Page.Outcome != storage.OutcomeOK ||
		r.frontier.known[result.url].recorded || r.frontier.known[end.Page.URL].recorded {
		return nil
	}
	page := pageContentOf(end)
	page.Changed = r.hasChanged(ctx, end)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err := r.wiring.OnPage(ctx, page)
	if isTaken(err) {
		return err
	}
	if cause := context.Cause(ctx); cause != nil && !errors.Is(err, cause) { // It tells a cancelled crawl from a lost lease.
		err = fmt.Errorf("%w: %w", cause, err)
	}
	return fmt.Errorf("OnPage, at %s: %w", end.Page.URL, err)
}

func pageContentOf(read *record.Record) *PageContent {
	content := read.Content
	page := &PageContent{
		Page: content.Page, HTML: content.HTML, Text: content.Layout.Text, Links: content.Layout.Links, Details: content.Details,
		laidOut: &content.Layout, reread: sync.OnceValue(content.Document),
	}
	page.Page.WithSession = read.Page.WithSession
	return page
}

// mayAdopt reports whether another call's crawl may be resumed or shared, as far as OnPage is concerned. A hook must
// see every page, so it can only go on with a crawl in which it has seen those that are stored.
func (c *Crawler) mayAdopt(other *storage.Crawl) bool {
	return c.wiring.OnPage == nil || wasDelivered(other) && !other.State.Ended()
}

// wasDelivered reports whether a hook was given each ok page that a crawl stored.
func wasDelivered(crawl *storage.Crawl) bool {
	_, delivered := crawl.Analyzers[record.Delivery]
	return delivered
}

package vitals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// saveTimeout bounds the write of a survey, which goes ahead after a cancellation.
const saveTimeout = 30 * time.Second

// These complete "unknown, because".
const (
	noKey       = "no CrUX API key is set"
	noPages     = "the crawl has no indexable page"
	noData      = "Chrome has too few visits to this site to publish field data"
	notPublic   = "the site is not on the public internet, so Chrome has no field data for it"
	interrupted = "the measuring was interrupted"
)

// Measure asks about a crawl's best-linked indexable pages, and stores the survey with the
// crawl. A page without data of its own gets its origin's.
//
// A refused key, a spent quota, an outage or the end of ctx stops it. It then returns the survey
// so far as well as the error, and the remaining pages are unknown. That survey is stored too,
// but one that found nothing because it could not ask never replaces one with data. The survey
// is nil only if the crawl could not be read.
func (c *Client) Measure(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Survey, error) {
	pages, err := bestLinked(ctx, crawl, c.options.MaxPages)
	if err != nil {
		return nil, fmt.Errorf("choosing pages to measure: %w", err)
	}
	survey := &Survey{MeasuredAt: time.Now().UTC(), FormFactor: c.options.FormFactor, Pages: pages}
	var stop error
	var stopped string
	origins, answered := map[string]answer{}, false
	for i, page := range pages {
		switch {
		case stop != nil:
			page.Unknown = stopped
		case c.isGoogle() && urls.IsLocal(page.URL):
			page.Unknown = notPublic
		case *c.key == "":
			page.Unknown = noKey
		default:
			page, stop = c.measurePage(ctx, page.URL, origins)
			if stop != nil {
				stopped = stop.Error()
				if errors.Is(stop, ctx.Err()) {
					stopped = interrupted
				}
				page.Unknown = stopped
				stop = fmt.Errorf("measuring Core Web Vitals: %w", stop)
			}
			answered = stop == nil && (answered || page.Unknown == noData)
		}
		page.URL = pages[i].URL
		pages[i] = page
	}
	if len(pages) == 0 {
		survey.Unknown = noPages
	} else if !survey.hasData() {
		survey.Unknown = cmp.Or(stopped, pages[0].Unknown)
	}
	if err := save(ctx, store, crawl, survey, answered || survey.hasData()); err != nil {
		return survey, errors.Join(stop, fmt.Errorf("storing field data: %w", err))
	}
	return survey, stop
}

// measurePage returns a page less its URL. It keeps what the API says of origins in origins.
func (c *Client) measurePage(ctx context.Context, url string, origins map[string]answer) (Page, error) {
	got, err := c.ask(ctx, query{URL: url})
	if page := got.Record.page(LevelPage); err != nil || page.Level != "" {
		return page, err
	}
	if got.status != http.StatusBadRequest {
		origin := urls.Origin(url)
		var known bool
		got, known = origins[origin]
		if !known {
			if got, err = c.ask(ctx, query{Origin: origin}); err != nil {
				return Page{}, err
			}
			origins[origin] = got
		}
	}
	page := got.Record.page(LevelOrigin)
	if got.status == http.StatusBadRequest {
		page = Page{Unknown: c.failure("the CrUX API refused the URL", got).Error()}
	} else if page.Level == "" {
		page.Unknown = noData
	}
	return page, nil
}

// bestLinked returns the pages to ask about, with just their URLs.
func bestLinked(ctx context.Context, crawl *archive.Crawl, limit int) ([]Page, error) {
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(slices.Clone(site.Pages), func(row *model.Row) bool { return !row.Indexable })
	slices.SortStableFunc(candidates, func(a, b *model.Row) int { return cmp.Compare(b.Graph.LinkScore, a.Graph.LinkScore) })
	if limit == sitewalk.NoLimit {
		limit = len(candidates)
	}
	pages := make([]Page, min(limit, len(candidates)))
	for i := range pages {
		pages[i].URL = candidates[i].URL
	}
	return pages, nil
}

// save stores a survey. Unless it learned something, an earlier one with data stays.
func save(ctx context.Context, store storage.Storage, crawl *archive.Crawl, survey *Survey, learned bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	if !learned {
		earlier, err := storeio.Value[Survey](ctx, store, crawl.Site, surveyKey(crawl))
		if err != nil || earlier != nil && earlier.hasData() {
			return err
		}
	}
	return storeio.Put(ctx, store, crawl.Site, surveyKey(crawl), crawl.ID, survey)
}

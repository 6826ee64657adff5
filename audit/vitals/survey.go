// Package vitals reads the Core Web Vitals of a crawl's pages from the Chrome UX Report
// (CrUX) API. They are field data: what Chrome's users met over the last 28 days. Chrome
// has none for a page or a site with few visitors.
//
// The client was tested only against a local stand-in that follows the API's documentation.
package vitals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Survey is the field data of one crawl's best-linked pages.
type Survey struct {
	MeasuredAt time.Time  `json:"measured_at"`
	FormFactor FormFactor `json:"form_factor"`
	// Pages are those that were chosen, with data or without, best-linked first.
	Pages []Page `json:"pages"`
	// Unknown is set if no page has data. It completes "unknown, because".
	Unknown string `json:"unknown,omitempty"`
}

// Page is the field data that applies to one page.
type Page struct {
	URL string `json:"url"`
	// Level is empty if there is no data.
	Level Level `json:"level,omitempty"`
	// LCP and INP, in milliseconds, and CLS are 75th percentiles. Each is nil if Chrome
	// lacks it, but a page with a Level has at least one.
	LCP *int     `json:"lcp_ms,omitempty"`
	INP *int     `json:"inp_ms,omitempty"`
	CLS *float64 `json:"cls,omitempty"`
	// From and To are the first and last day of collection, as YYYY-MM-DD.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Unknown is why there is no data. It completes "unknown, because".
	Unknown string `json:"unknown,omitempty"`
}

// Level says whose visits a page's figures describe.
type Level string

// The levels.
const (
	LevelPage   Level = "page"
	LevelOrigin Level = "origin" // all pages of its scheme, host and port, since it has too few of its own
)

// Load returns a crawl's stored survey. Without one, its error matches [storage.ErrNotFound].
func Load(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Survey, error) {
	survey, err := storeio.Value[Survey](ctx, store, crawl.Site, surveyKey(crawl))
	if err == nil && survey == nil {
		err = fmt.Errorf("field data for crawl %d of %s: %w", crawl.ID, crawl.Site, storage.ErrNotFound)
	}
	return survey, err
}

func surveyKey(crawl *archive.Crawl) string { return storeio.CrawlKey("vitals", crawl.ID) }

func (s *Survey) hasData() bool {
	return slices.ContainsFunc(s.Pages, func(page Page) bool { return page.Level != "" })
}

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
// is nil only if the crawl could not be read. A failure of the API is a [*sitewalk.APIError].
func (c *Client) Measure(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Survey, error) {
	pages, err := bestLinked(ctx, crawl, c.options.MaxPages)
	if err != nil {
		return nil, fmt.Errorf("choosing pages to measure: %w", err)
	}
	survey := &Survey{MeasuredAt: time.Now().UTC(), FormFactor: c.options.FormFactor, Pages: pages}
	isGoogle := strings.EqualFold(urls.Host(c.baseURL), urls.Host(googleURL))
	var stop error
	var stopped string
	origins, answered := map[string]answer{}, false
	for i, page := range pages {
		switch {
		case stop != nil:
			page.Unknown = stopped
		case isGoogle && urls.IsLocal(page.URL):
			page.Unknown = notPublic
		case *c.key == "":
			page.Unknown = noKey
		default:
			page, stop = c.measurePage(ctx, page.URL, origins)
			if stop != nil {
				stopped = stop.Error()
				if _, failed := errors.AsType[*sitewalk.APIError](stop); !failed {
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
	candidates := model.Filter(site.HTMLPages(), func(row *model.Row) bool { return row.Indexable })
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

// Package vitals reads the Core Web Vitals of a crawl's pages from the Chrome UX Report
// (CrUX) API. They are field data: what Chrome's users met over the last 28 days. Chrome
// has none for a page or a site with few visitors.
//
// The client was tested only against a local stand-in that follows the API's documentation.
package vitals

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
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

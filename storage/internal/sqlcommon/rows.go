package sqlcommon

import (
	"encoding/json"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// UpsertCrawl follows "INSERT INTO" and any schema, and takes a [CrawlRow].
const UpsertCrawl = `crawl_records (site_id, number, state, start_url, started_at, finished_at, complete, pages, record)
	VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (site_id, number) DO UPDATE
	SET state = $3, start_url = $4, started_at = $5, finished_at = $6, complete = $7, pages = $8, record = $9 RETURNING id`

// CrawlRow returns a crawl's columns, and then all of it as JSON.
func CrawlRow[T any](siteID int64, c *storage.Crawl, timeColumn func(time.Time) T) ([]any, error) {
	return withJSON(c, siteID, c.ID, string(c.State), c.StartURL,
		timeColumn(c.StartedAt), timeColumn(c.FinishedAt), c.Complete, c.Counts.OK)
}

// PageRow returns a page's columns, and then its other fields as JSON. The url is the page's, or a row id for it.
func PageRow(crawlID int64, url any, page storage.Page) ([]any, error) {
	var finalURL any
	if page.FinalURL != page.URL {
		finalURL = page.FinalURL
	}
	page.URL, page.FinalURL = "", ""
	return withJSON(&page, crawlID, url, finalURL, string(take(&page.Outcome)), string(take(&page.Reason)), take(&page.Status),
		take(&page.ContentType), take(&page.Size), take(&page.ContentHash), take(&page.Title), take(&page.Description), take(&page.H1),
		take(&page.WordCount), take(&page.Language), take(&page.Canonical), take(&page.Indexable), string(take(&page.Blobs.Links)))
}

// GraphRow is [PageRow] for a page's graph.
func GraphRow(crawlID int64, url any, g storage.Graph) ([]any, error) {
	return withJSON(&g, crawlID, url,
		take(&g.InSitemap), take(&g.Depth), take(&g.Inbound), take(&g.Outbound), take(&g.LinkScore), take(&g.DuplicateGroup))
}

// QueuedRow is [PageRow] for a queued URL.
func QueuedRow(crawlID int64, url any, queued storage.QueuedURL) ([]any, error) {
	queued.URL = ""
	return withJSON(&queued, crawlID, url)
}

// take returns a field and clears it, so that the JSON leaves it out.
func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}

func withJSON[T any](record *T, columns ...any) ([]any, error) {
	form, err := json.Marshal(record)
	return append(columns, string(form)), err
}

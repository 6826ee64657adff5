package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/reasons"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Selection chooses the crawl that a tool reads. It is looked up in every call.
type Selection struct {
	Site  string `json:"site,omitempty" jsonschema:"The site's key, host or URL. Default: the only site, or the one that a full url is on."`
	Crawl int64  `json:"crawl,omitempty" jsonschema:"The crawl's number. Default: the latest that finished."`
}

// Provenance says which crawl a result is from.
type Provenance struct {
	Site      string    `json:"site"`
	Crawl     int64     `json:"crawl"`
	CrawledAt time.Time `json:"crawled_at" jsonschema:"When the crawl finished."`
	Complete  bool      `json:"complete" jsonschema:"If false, the site may have pages and links that are not here."`
	Shortfall string    `json:"shortfall,omitempty" jsonschema:"Why the crawl is incomplete, or what it did not keep."`
}

func provenanceOf(crawl *archive.Crawl) Provenance {
	var shortfalls []string
	if why := reasons.Incomplete(&crawl.Crawl); why != "" {
		shortfalls = append(shortfalls, why)
	}
	if options, err := stored.Options[sitewalk.Options](&crawl.Crawl); err == nil && options.Keep == sitewalk.KeepMinimal {
		shortfalls = append(shortfalls, "the crawl kept no titles or anchors, and only the start of each page's text")
	}
	return Provenance{
		Site: crawl.Site, Crawl: crawl.ID, CrawledAt: crawl.FinishedAt.UTC().Truncate(time.Second),
		Complete: crawl.Complete, Shortfall: strings.Join(shortfalls, "; "),
	}
}

func (t *Tools) chooseCrawl(ctx context.Context, q question) (*archive.Crawl, error) {
	site, err := t.chooseSite(ctx, q)
	if err != nil {
		return nil, err
	}
	if q.selection.Crawl != 0 {
		return t.numberedCrawl(ctx, site, q.selection.Crawl)
	}
	return t.latestCrawl(ctx, site)
}

func (t *Tools) latestCrawl(ctx context.Context, site string) (*archive.Crawl, error) {
	latest, err := t.archive.Latest(ctx, site)
	if !errors.Is(err, storage.ErrNotFound) {
		return latest, err
	}
	newest, failure := t.newest(ctx, site)
	if newest == nil {
		return nil, errors.Join(err, failure)
	}
	return nil, missingf("No crawl of %s has finished: crawl %d %s. %s", site, newest.ID, unfinished(newest), t.config.HowToCrawl)
}

func (t *Tools) numberedCrawl(ctx context.Context, site string, id int64) (*archive.Crawl, error) {
	if id < 0 {
		return nil, invalidf("Crawls are numbered from 1, so there is no crawl %d.", id)
	}
	crawl, err := t.archive.Crawl(ctx, site, id)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return nil, missingf("%s has no crawl %d. get_site_inventory lists its latest crawls.", site, id)
	case err == nil && crawl.State != storage.CrawlFinished:
		return nil, missingf("Crawl %d of %s %s. %s", id, site, unfinished(&crawl.Crawl), t.config.HowToCrawl)
	}
	return crawl, err
}

func unfinished(crawl *storage.Crawl) string {
	switch crawl.State {
	case storage.CrawlFailed:
		return fmt.Sprintf("failed (%s)", clip(crawl.Error, roomy.text))
	case storage.CrawlRunning:
		return "is under way unless it was killed, so ask again later"
	default:
		return "was interrupted, and starting it again resumes it"
	}
}

// lookUp returns what a crawl knows of the URL or path in an argument, whatever its outcome.
func (t *Tools) lookUp(ctx context.Context, crawl *archive.Crawl, typed string) (*inventory.PageDetail, error) {
	detail, err := t.inv.Detail(ctx, crawl, strings.TrimSpace(typed))
	switch {
	case errors.Is(err, sitewalk.ErrInvalid):
		return nil, notURL(typed)
	case errors.Is(err, storage.ErrNotFound):
		doubt := ""
		if why := reasons.Incomplete(&crawl.Crawl); why != "" {
			doubt = ", but it may exist: " + why
		}
		return nil, missingf("Crawl %d of %s did not meet %s%s. search_site_content and get_site_inventory give the URLs that it has.",
			crawl.ID, crawl.Site, quote(typed), doubt)
	}
	return detail, err
}

func notURL(typed string) error {
	return invalidf("%s is neither a page's URL nor a path such as /about.", quote(typed))
}

// pageURL is the URL of the ok page that an argument leads to.
func (t *Tools) pageURL(ctx context.Context, crawl *archive.Crawl, typed string) (string, error) {
	detail, err := t.lookUp(ctx, crawl, typed)
	if err != nil {
		return "", err
	}
	return detail.URL, checkIsPage(crawl, detail)
}

func checkIsPage(crawl *archive.Crawl, detail *inventory.PageDetail) error {
	if detail.Outcome != storage.OutcomeOK {
		return missingf("%s is no page in crawl %d: its outcome is %s. get_page_detail says more.", quote(detail.URL), crawl.ID, detail.Outcome)
	}
	return nil
}

// optionalPageURL is pageURL for an argument that may be left out.
func (t *Tools) optionalPageURL(ctx context.Context, crawl *archive.Crawl, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	return t.pageURL(ctx, crawl, typed)
}

// filterURL normalises an argument that need not be in the crawl, such as a removed page's URL. Left out, it is empty.
func filterURL(crawl *archive.Crawl, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	url, err := sitewalk.ResolveURL(crawl.Home, urls.WithOrigin(crawl.Home, typed))
	if err != nil {
		return "", notURL(typed)
	}
	return url, nil
}

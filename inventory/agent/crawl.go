package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Selection chooses the crawl that a tool reads. It is looked up in every call.
type Selection struct {
	Site  string `json:"site,omitempty" jsonschema:"The site's key, host or URL. Default: the only site, or the one that a full url is on."`
	Crawl int64  `json:"crawl,omitempty" jsonschema:"The crawl's number. Default: the latest that finished, and kept text if any did."`
}

// Provenance says which crawl a result is from.
type Provenance struct {
	Site      string    `json:"site"`
	Crawl     int64     `json:"crawl"`
	CrawledAt time.Time `json:"crawled_at" jsonschema:"When the crawl finished."`
	Complete  bool      `json:"complete" jsonschema:"If false, the site may have pages, links or text that are not here."`
	Shortfall string    `json:"shortfall,omitempty" jsonschema:"Why the crawl is incomplete, or what it did not keep."`
}

func provenanceOf(crawl *archive.Crawl) Provenance {
	shortfall := assess.Of(&crawl.Crawl).Missed
	complete := shortfall == ""
	if storeio.IsMinimal(&crawl.Crawl) {
		shortfall = assess.JoinReasons(shortfall, "the crawl kept no titles or anchors, and only the start of each page's text")
	}
	return Provenance{
		Site: crawl.Site, Crawl: crawl.ID, CrawledAt: crawl.FinishedAt.UTC().Truncate(time.Second),
		Complete: complete, Shortfall: shortfall,
	}
}

// lacks records why an answer was not drawn from all the text, unless that is empty.
func (p *Provenance) lacks(reason string) {
	if reason != "" {
		p.Complete = false
		p.Shortfall = assess.JoinReasons(p.Shortfall, clip(reason, roomy.text))
	}
}

func (t *Tools) chooseCrawl(ctx context.Context, q question) (*archive.Crawl, error) {
	site, err := t.chooseSite(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := assessed.Site(ctx, t.store, site); err != nil {
		return nil, err
	}
	if q.selection.Crawl != 0 {
		return t.numberedCrawl(ctx, site, q.selection.Crawl)
	}
	return t.latestCrawl(ctx, site)
}

func (t *Tools) latestCrawl(ctx context.Context, site string) (*archive.Crawl, error) {
	latest, err := t.archive.LatestWithText(ctx, site)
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

// pageURL is the URL of the ok page that an argument leads to. Left out, it is empty.
func (t *Tools) pageURL(ctx context.Context, crawl *archive.Crawl, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	found, err := locate.Page(ctx, t.store, crawl, typed)
	if err != nil {
		return "", err
	}
	return found.URL, nil
}

// filterURL normalises an argument that need not be in the crawl, such as a removed page's URL. Left out, it is empty.
func filterURL(crawl *archive.Crawl, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	return locate.URL(crawl.Home, typed)
}

package agent

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Selection chooses the crawl that a tool reads. It is looked up in every call.
type Selection struct {
	// Site is a key, a host or a URL. Default: the only site, or the one that a full URL among the arguments is on.
	Site string `json:"site,omitempty" jsonschema:"Host, if several."`
	// Crawl is its number. Default: the latest that finished, and kept text if any did.
	Crawl int64 `json:"crawl,omitempty" jsonschema:"Default: latest."`
}

// Provenance says which crawl a result is from.
type Provenance struct {
	Site  string `json:"site"`
	Crawl int64  `json:"crawl"`
	// CrawledAt is when the crawl finished.
	CrawledAt time.Time `json:"crawled_at"`
	// Complete is false if the site may have pages, links or text that are not here.
	Complete bool `json:"complete"`
	// Shortfall says why the crawl is incomplete, or what it did not keep.
	Shortfall string `json:"shortfall,omitempty"`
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

// markIncomplete records why an answer was not drawn from all the text, unless that is empty.
func (p *Provenance) markIncomplete(reason string) {
	if reason != "" {
		p.Complete = false
		p.Shortfall = assess.JoinReasons(p.Shortfall, clip(reason, loosest.text))
	}
}

// chooseSite returns the key of the site that a question means. Every key that reaches the store or the agent comes
// from here, so a site outside the scope can make no difference.
func (t *Tools) chooseSite(ctx context.Context, q question) (string, error) {
	query := archive.SiteQuery{Name: strings.TrimSpace(q.selection.Site), ByHome: true, Pages: []string{q.url}}
	if t.config.Scope != nil {
		scope, err := t.config.Scope(ctx)
		if err != nil {
			return "", fmt.Errorf("finding the sites in scope: %w", err)
		}
		query.Among = slices.Values(scope)
	}
	site, err := t.archive.FindSite(ctx, query)
	unclear, ok := errors.AsType[*archive.SiteError](err)
	if !ok {
		return site, err
	}
	switch names := listing.Some(first(unclear.Sites, 10), len(unclear.Sites)); {
	case len(unclear.Sites) == 0:
		return "", t.needsCrawl("There is no crawl yet.")
	case unclear.Unmatched != "":
		return "", t.needsCrawl("There is no crawl of %s, only of %s.", quote(unclear.Unmatched), names)
	case unclear.Usable == nil:
		return "", t.needsCrawl("Every crawl so far has failed, of %s.", names)
	default:
		text := "There are crawls of " + names + ". Choose one with the argument site; get_site_inventory lists them all."
		return "", &publicError{text: text, cause: sitewalk.ErrInvalid, sites: unclear.Sites}
	}
}

// needsCrawl is the error for a crawl that is not there, with how to start one.
func (t *Tools) needsCrawl(format string, args ...any) error {
	return missingf(format+" %s", append(args, t.config.HowToCrawl)...)
}

// newest returns a site's last crawl in any state, or nil.
func (t *Tools) newest(ctx context.Context, key string) (*storage.Crawl, error) {
	crawls, err := t.store.Crawls(ctx, key, math.MaxInt64, 1)
	if err != nil || len(crawls) == 0 {
		return nil, err
	}
	return &crawls[0], nil
}

func (t *Tools) chooseCrawl(ctx context.Context, q question) (*archive.Crawl, error) {
	site, err := t.chooseSite(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := assessed.Site(ctx, t.store, site); err != nil {
		return nil, err
	}
	return t.finishedCrawl(ctx, site, archive.CrawlQuery{ID: q.selection.Crawl, WithText: true})
}

// finishedCrawl returns the crawl that a query means, or tells the agent why there is none that has finished.
func (t *Tools) finishedCrawl(ctx context.Context, site string, query archive.CrawlQuery) (*archive.Crawl, error) {
	choice, err := t.archive.Choose(ctx, site, query)
	switch crawl := choice.Crawl; {
	case query.ID < 0:
		return nil, invalidf("Crawls are numbered from 1, so there is no crawl %d.", query.ID)
	case err == nil && crawl.State != storage.CrawlFinished:
		return nil, t.needsCrawl("Crawl %d of %s %s.", crawl.ID, site, unfinished(&crawl.Crawl))
	case !errors.Is(err, storage.ErrNotFound):
		return crawl, err
	case query.ID != 0:
		return nil, missingf("%s has no crawl %d. get_site_inventory lists its latest crawls.", site, query.ID)
	case query.BaselineOf != nil:
		return nil, t.needsCrawl("There is nothing to compare crawl %d of %s with: no earlier one was sound and asked for the same pages. "+
			"Give another as before, or crawl again once the site has changed.", query.BaselineOf.ID, site)
	}
	newest, failure := t.newest(ctx, site)
	if newest == nil {
		return nil, errors.Join(err, failure)
	}
	return nil, t.needsCrawl("No crawl of %s has finished: crawl %d %s.", site, newest.ID, unfinished(newest))
}

func unfinished(crawl *storage.Crawl) string {
	switch crawl.State {
	case storage.CrawlFailed:
		return fmt.Sprintf("failed (%s)", clip(crawl.Error, loosest.text))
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

package extract

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/source"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Timeline is how some fields' values changed over a site's crawls.
type Timeline struct {
	// Crawls are the IDs of those that are compared, oldest first. With only one there are no changes.
	Crawls []int64
	// LeftOut has a sentence for each finished crawl that is not, such as one whose HTML was pruned.
	LeftOut []string
	// Changes reads the pages as it goes, in order of URL, then of crawl, then of field. It can end as [Table.Rows] can.
	Changes iter.Seq2[Change, error]
}

// Change is a value that differs from the last that was known.
type Change struct {
	URL   string `json:"url"`
	Field string `json:"field"`
	// Before is the value in BeforeCrawl, the last to have had it, and After that in Crawl, the first to have had another.
	Before      Value `json:"before"`
	After       Value `json:"after"`
	BeforeCrawl int64 `json:"before_crawl"`
	Crawl       int64 `json:"crawl"`
	// BeforeAt and At are when those crawls started.
	BeforeAt time.Time `json:"before_at"`
	At       time.Time `json:"at"`
}

// History returns each change of a value over a crawl and the finished crawls before it. A crawl that did not get a page, or
// got a stand-in for it, says nothing of its values; so a page that comes or goes is no change. A template is that of the
// given crawl. The errors are those of [Pages], though it is enough that any of the crawls has its HTML.
func History(ctx context.Context, store storage.Storage, last *archive.Crawl, query Query) (*Timeline, error) {
	e, err := prepare(ctx, store, last, query)
	if err != nil {
		return nil, err
	}
	selection, err := segment.Select(ctx, store, last, query.Filter)
	if err != nil {
		return nil, err
	}
	listed := source.Listed(query.URLs)
	h := &history{extractor: e, wanted: func(page *storage.Page) bool { return listed(page) && selection.Has(page.URL) }}
	timeline := new(Timeline)
	if timeline.LeftOut, err = h.chooseCrawls(ctx, store, last); err != nil {
		return nil, err
	}
	if len(h.crawls) == 0 {
		none := fmt.Errorf("a crawl of %s that finished and can be believed, up to crawl %d: %w", last.Site, last.ID, storage.ErrNotFound)
		return nil, cmp.Or(source.CheckKept(&last.Crawl), none)
	}
	for _, crawl := range h.crawls {
		timeline.Crawls = append(timeline.Crawls, crawl.ID)
	}
	timeline.Changes = storeio.Each(func(yield func([]Change, error) bool) {
		if err := h.walk(ctx, func(changes []Change) bool { return yield(changes, nil) }); err != nil {
			yield(nil, err)
		}
	})
	return timeline, nil
}

type history struct {
	*extractor
	// crawls has the oldest first.
	crawls []keptCrawl
	wanted func(*storage.Page) bool
}

func (h *history) chooseCrawls(ctx context.Context, store storage.Storage, last *archive.Crawl) (leftOut []string, err error) {
	if err := assessed.Site(ctx, store, last.Site); err != nil {
		return nil, err
	}
	for crawl, err := range archive.New(store).Crawls(ctx, last.Site) {
		switch {
		case err != nil:
			return nil, err
		case crawl.ID > last.ID || crawl.State != storage.CrawlFinished:
		case source.CheckKept(&crawl.Crawl) != nil:
			leftOut = append(leftOut, fmt.Sprintf("The HTML of crawl %d was not kept.", crawl.ID))
		case assess.IsSuspect(&crawl.Crawl):
			leftOut = append(leftOut, fmt.Sprintf("Crawl %d is not taken for the site, as %s.", crawl.ID, crawl.Assessment.Reason))
		default:
			gaps, err := assess.LoadGaps(ctx, store, &crawl.Crawl)
			if err != nil {
				return nil, err
			}
			h.crawls = append(h.crawls, keptCrawl{crawl, gaps})
		}
	}
	slices.Reverse(h.crawls)
	slices.Reverse(leftOut)
	return leftOut, nil
}

// pageHistory is the changes of one URL, and the values of each of its bodies.
type pageHistory struct {
	url     string
	changes []Change
	values  []Value
}

func (h *history) walk(ctx context.Context, yield func([]Change) bool) error {
	ahead := 4 * runtime.GOMAXPROCS(0)
	workers := pool.Start[pageHistory](ctx, runtime.GOMAXPROCS(0), ahead)
	defer workers.Stop()
	stopped := overruns{}
	take := func() (more bool, err error) {
		page, _, err := workers.Next(nil)
		if err = cmp.Or(err, stopped.add(page.url, page.values)); err != nil {
			return false, err
		}
		return yield(page.changes), nil
	}
	for versions, err := range versionsByURL(ctx, h.crawls) {
		if err != nil {
			return err
		}
		differs := func(other version) bool { return other.body() != versions[0].body() }
		if !slices.ContainsFunc(versions, differs) || !h.wanted(&versions[0].page) {
			continue
		}
		if workers.Len() == ahead {
			if more, err := take(); !more {
				return err
			}
		}
		workers.Add(func(ctx context.Context) (pageHistory, error) { return h.compare(ctx, versions) })
	}
	for workers.Len() > 0 {
		if more, err := take(); !more {
			return err
		}
	}
	return nil
}

// compare reads each of a URL's bodies once, however many crawls share it.
func (h *history) compare(ctx context.Context, versions []version) (pageHistory, error) {
	result := pageHistory{url: versions[0].page.URL}
	read := map[body][]Value{}
	lastKnown := make([]*version, len(h.fields))
	for i := range versions {
		is := &versions[i]
		if read[is.body()] == nil {
			html, err := is.crawl.HTML(ctx, is.page)
			if err != nil {
				return result, err
			}
			if read[is.body()], err = h.values(ctx, source.Decode(&is.page, html)); err != nil {
				return result, err
			}
			result.values = append(result.values, read[is.body()]...)
		}
		for field, after := range read[is.body()] {
			if after.Unknown != "" {
				continue
			}
			was := cmp.Or(lastKnown[field], is)
			lastKnown[field] = is
			if before := read[was.body()][field]; !slices.Equal(before.Matches, after.Matches) {
				result.changes = append(result.changes, Change{
					URL: result.url, Field: after.Field, Before: before, After: after,
					BeforeCrawl: was.crawl.ID, Crawl: is.crawl.ID, BeforeAt: was.crawl.StartedAt, At: is.crawl.StartedAt,
				})
			}
		}
	}
	return result, nil
}

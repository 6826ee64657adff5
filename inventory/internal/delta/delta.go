// Package delta finds the pages whose main content differs between two crawls, for an index that follows a site.
package delta

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Page is a URL that differs. Was and Is are nil for a crawl that does not show a page there.
type Page struct {
	URL     string
	Was, Is *Version
	// WasHidden is true if the earlier crawl hid a page that one before it had.
	WasHidden bool
}

// Version is a page as one crawl has it.
type Version struct {
	*model.LaidOut
	Content storage.MainContent
}

// Pages yields what differs, in order of URL. If before is nil, that is every page.
func Pages(ctx context.Context, before, after *snapshot.Snapshot) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		todo, err := newPlan(ctx, before, after)
		if err != nil {
			yield(Page{}, err)
			return
		}
		earlier, later := newReader(ctx, before, todo.earlier), newReader(ctx, after, todo.later)
		defer earlier.stop()
		defer later.stop()
		for _, url := range todo.urls {
			was, errBefore := earlier.take(url)
			is, errAfter := later.take(url)
			if err := cmp.Or(errBefore, errAfter, ctx.Err()); err != nil {
				yield(Page{}, err)
				return
			}
			differs := was == nil || is == nil || was.Row.NotIndexable != is.Row.NotIndexable || isEdited(was, is)
			if differs && !yield(Page{URL: url, Was: was, Is: is, WasHidden: todo.wasHidden[url]}, nil) {
				return
			}
		}
	}
}

// plan is the URLs that may differ, and the pages to read for them in each crawl. All are in order of URL.
type plan struct {
	urls           []string
	earlier, later []*model.Row
	wasHidden      map[string]bool
}

// newPlan takes an index that is in step with a crawl to hold the pages which that shows, and perhaps those which it hides.
func newPlan(ctx context.Context, before, after *snapshot.Snapshot) (*plan, error) {
	p := &plan{}
	shown := shownPages(before)
	var isHidden map[string]bool
	if before != nil {
		var errBefore, errAfter error
		p.wasHidden, errBefore = changes.Hidden(ctx, before)
		isHidden, errAfter = changes.Hidden(ctx, after)
		if err := cmp.Or(errBefore, errAfter); err != nil {
			return nil, err
		}
	}
	nowShown := shownPages(after)
	all := slices.Concat(slices.Collect(maps.Keys(shown)), slices.Collect(maps.Keys(nowShown)), slices.Collect(maps.Keys(p.wasHidden)))
	slices.Sort(all)
	for _, url := range slices.Compact(all) {
		if was, is := shown[url], nowShown[url]; !isHidden[url] && !storedAlike(was, is) {
			p.add(url, was, is)
		}
	}
	return p, nil
}

func (p *plan) add(url string, was, is *model.Row) {
	p.urls = append(p.urls, url)
	if was != nil {
		p.earlier = append(p.earlier, was)
	}
	if is != nil {
		p.later = append(p.later, is)
	}
}

func shownPages(s *snapshot.Snapshot) map[string]*model.Row {
	if s == nil {
		return nil
	}
	shown := make(map[string]*model.Row, len(s.Pages))
	for _, page := range model.Filter(s.Pages, s.Shows) {
		shown[page.URL] = page
	}
	return shown
}

// storedAlike reports whether two records alone show that a page is the same.
func storedAlike(was, is *model.Row) bool {
	if was == nil || is == nil || was.NotIndexable != is.NotIndexable {
		return false
	}
	sameHTML := was.ContentHash == is.ContentHash && was.Charset == is.Charset
	a, b := was.Blobs, is.Blobs
	return sameHTML || was.Title == is.Title && a.Text == b.Text && a.Layout == b.Layout && a.Links == b.Links
}

// reader gives the versions of some pages in turn.
type reader struct {
	rest []*model.Row
	next func() (*Version, error, bool)
	stop func()
}

// newReader touches the crawl only when a page is taken.
func newReader(ctx context.Context, s *snapshot.Snapshot, pages []*model.Row) *reader {
	next, stop := iter.Pull2(func(yield func(*Version, error) bool) {
		limit := storeio.TextLimitOf(&s.Crawl.Crawl)
		write := func(page *model.LaidOut) *Version { return &Version{page, page.MainContent(limit)} }
		model.ScanMain(ctx, s.Site, pages, model.Links|model.Details, write)(yield)
	})
	return &reader{pages, next, stop}
}

// take returns the next page if it has a URL, and otherwise nil.
func (r *reader) take(url string) (*Version, error) {
	if len(r.rest) == 0 || r.rest[0].URL != url {
		return nil, nil
	}
	r.rest = r.rest[1:]
	version, err, _ := r.next()
	return version, err
}

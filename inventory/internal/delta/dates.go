package delta

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// LastChanged returns when the main content of each of a crawl's pages last changed, or the page appeared, as far as the site's
// earlier crawls show. The others have the zero time. It goes back through the crawls one at a time, and reads a page
// only where its record differs from the next crawl's.
func LastChanged(ctx context.Context, now *snapshot.Snapshot, pages []*model.Row) ([]time.Time, error) {
	dates := make([]time.Time, len(pages))
	if storeio.IsMinimal(&now.Crawl.Crawl) {
		return dates, nil
	}
	open := make([]*trail, len(pages))
	for i, page := range pages {
		open[i] = &trail{page: page, oldest: page.Page, date: &dates[i]}
	}
	for crawl, err := range archive.New(now.Store).Crawls(ctx, now.Crawl.Site) {
		if err != nil || len(open) == 0 {
			return dates, err
		}
		if !seesAlike(&crawl.Crawl, &now.Crawl.Crawl) {
			continue
		}
		if err := goBack(ctx, now, crawl, open); err != nil {
			return nil, err
		}
		open = slices.DeleteFunc(open, func(t *trail) bool { return t.ended })
	}
	return dates, nil
}

// trail follows one page back in time.
type trail struct {
	page *model.Row
	// oldest is the earliest record that is known to have the page's present content.
	oldest *storage.Page
	date   *time.Time
	ended  bool
}

// extend takes an earlier record with the same content. If the page was missing in between, it only came back.
func (t *trail) extend(was *model.Row) {
	t.oldest = new(*was.Page) // A copy lets the earlier crawl's model go.
	*t.date = time.Time{}
}

// end dates an edit by the first crawl to see it, unless the page states a time between that crawl and the one before.
func (t *trail) end(was, is *Version) {
	t.ended = true
	*t.date = t.oldest.FetchedAt
	if stated := is.Content.Modified; stated.After(was.Row.FetchedAt) && stated.Before(*t.date) {
		*t.date = stated
	}
}

// seesAlike reports whether a crawl came before another, kept the site's content, and was shown the same site.
func seesAlike(earlier, now *storage.Crawl) bool {
	isBefore := earlier.State == storage.CrawlFinished && earlier.ID != now.ID && !earlier.FinishedAt.After(now.FinishedAt)
	return isBefore && !storeio.IsMinimal(earlier) && !assess.IsSuspect(earlier) &&
		earlier.SignedIn == now.SignedIn && earlier.Transport == now.Transport
}

// goBack moves some trails on to an earlier crawl.
func goBack(ctx context.Context, now *snapshot.Snapshot, crawl *archive.Crawl, trails []*trail) error {
	if _, _, err := model.Compared(ctx, now.Crawl, crawl); err != nil { // The two then share their blobs.
		return err
	}
	then, err := snapshot.New(ctx, now.Store, crawl)
	if err != nil {
		return err
	}
	var unsure []*trail
	for _, t := range trails {
		switch was := then.Row(t.page.URL); {
		case lacks(then, now, t.page.URL):
			*t.date = t.oldest.FetchedAt
		case !was.OK() || then.Report.IsStandIn(was.URL):
		case storedAlike(was, &model.Row{Page: t.oldest}):
			t.extend(was)
		default:
			unsure = append(unsure, t)
		}
	}
	return compareTrails(ctx, then, now, unsure)
}

// lacks reports whether an earlier crawl shows that a URL had no page.
func lacks(then, now *snapshot.Snapshot, url string) bool {
	if then.Report.WhyMissing(then.Crawl.Home, url) != "" {
		return false
	}
	if row := then.Row(url); row != nil {
		return fetch.MeansGone(row.Status) || row.Outcome == storage.OutcomeRedirect && !assess.IsTemporaryRedirect(row.Page)
	}
	return then.Crawl.Fingerprint == now.Crawl.Fingerprint && then.Report.OrphanDoubt == "" && !then.Report.Narrow &&
		len(then.Crawl.Hidden) <= len(now.Crawl.Hidden)
}

func compareTrails(ctx context.Context, then, now *snapshot.Snapshot, trails []*trail) error {
	if len(trails) == 0 {
		return nil
	}
	templateThen, errThen := then.Boilerplate(ctx)
	templateNow, errNow := now.Boilerplate(ctx)
	if err := cmp.Or(errThen, errNow); err != nil {
		return err
	}
	var pages plan
	for _, t := range trails {
		pages.add(t.page.URL, then.Row(t.page.URL), t.page)
	}
	earlier, later := newReader(ctx, then, pages.earlier), newReader(ctx, now, pages.later)
	defer earlier.stop()
	defer later.stop()
	for _, t := range trails {
		was, errThen := earlier.take(t.page.URL)
		is, errNow := later.take(t.page.URL)
		if err := cmp.Or(errThen, errNow, ctx.Err()); err != nil {
			return err
		}
		if isMainEdited(was, is) && (saysMore(was, is, templateThen) || saysMore(is, was, templateNow)) {
			t.end(was, is)
		} else {
			t.extend(was.Row)
		}
	}
	return nil
}

package changes

import (
	"context"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Hidden returns the URLs that had pages in earlier crawls, and of which a crawl shows neither the page nor that it is gone.
//
// It depends on no crawl that this one is compared with. So whoever kept a page because it was hidden here can be told of
// it in a later comparison, which finds the same URLs.
func Hidden(ctx context.Context, s *snapshot.Snapshot) (map[string]bool, error) {
	earlier, err := witnesses(ctx, s)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, crawl := range slices.Backward(earlier) {
		past, err := snapshot.New(ctx, s.Store, crawl)
		if err == nil {
			err = keepHidden(known, past)
		}
		if err != nil {
			return nil, err
		}
		for _, page := range model.Filter(past.Pages, past.Shows) {
			known[page.URL] = true
		}
	}
	return known, keepHidden(known, s)
}

// witnesses returns the crawls before one, newest first, back to the second that saw the site as far as it was allowed to.
// The crawl itself counts if it missed nothing, and no URL has just begun to fail. So a page that is no gap, such as one that
// robots.txt now disallows, is given up once two such crawls in a row lack it.
func witnesses(ctx context.Context, s *snapshot.Snapshot) (earlier []*archive.Crawl, err error) {
	wanted := 2
	if s.Report.Missed == "" && s.Report.NewFailure(s.Crawl.Home) == "" && !s.Report.Narrow {
		wanted = 1
	}
	for crawl, err := range archive.New(s.Store).Crawls(ctx, s.Crawl.Site) {
		if err != nil {
			return nil, err
		}
		if crawl.ID >= s.Crawl.ID || crawl.State != storage.CrawlFinished || storeio.IsMinimal(&crawl.Crawl) {
			continue
		}
		earlier = append(earlier, crawl)
		isBroad := assess.IsSound(&crawl.Crawl) && !assess.Of(&crawl.Crawl).Narrow
		if isBroad && (crawl.Complete || crawl.Fingerprint == s.Crawl.Fingerprint) {
			wanted--
		}
		if wanted == 0 {
			break
		}
	}
	return earlier, nil
}

// keepHidden leaves those of some URLs that a crawl hides, and adds the others that its assessment knows to be missing.
func keepHidden(known map[string]bool, s *snapshot.Snapshot) error {
	alone := &Side{Snapshot: s}
	if err := alone.join(&Comparison{}); err != nil {
		return err
	}
	maps.DeleteFunc(known, func(url string, _ bool) bool { return s.Shows(s.Row(url)) || s.Row(url).Utility() })
	isUnread := func(url string) bool { return alone.unread(url) != "" }
	lacksLinks := s.Report.HiddenLinks != "" || slices.ContainsFunc(slices.Collect(maps.Keys(known)), isUnread)
	maps.DeleteFunc(known, func(url string, _ bool) bool { return !isUnread(url) && (s.Row(url) != nil || !lacksLinks) })
	for url, gap := range s.Report.Missing {
		if gap.Kind != assess.Unlisted && s.Report.WhyMissing(s.Crawl.Home, url) != "" {
			known[url] = true
		}
	}
	return nil
}

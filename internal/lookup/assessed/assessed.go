// Package assessed loads a crawl's assessment, making it first if the crawl was stored without one.
package assessed

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Site sees to it that a site's finished crawls have assessments, as far as it can.
func Site(ctx context.Context, store storage.Storage, site string) error {
	return assess.CatchUp(ctx, store, site, Googlebot)
}

// Crawl is [Site] for a crawl in hand, which it reads again if that lacked its assessment.
func Crawl(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*archive.Crawl, error) {
	if crawl.State != storage.CrawlFinished || crawl.Assessment.Standing != "" {
		return crawl, nil
	}
	if err := Site(ctx, store, crawl.Site); err != nil {
		return nil, err
	}
	return archive.New(store).Crawl(ctx, crawl.Site, crawl.ID)
}

// Report returns a crawl's assessment with its gaps. One that cannot be given an assessment is judged alone.
func Report(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*assess.Report, error) {
	// A crawl's model outlives its deletion, and a site that was deleted counts its crawls from 1 again.
	stored, err := storeio.Get(ctx, store, crawl.Site, crawl.ID)
	if err != nil {
		return nil, err
	}
	if !stored.StartedAt.Equal(crawl.StartedAt) {
		return nil, fmt.Errorf("crawl %d of %s: %w; the store has another with that number", crawl.ID, crawl.Site, storage.ErrNotFound)
	}
	crawl, err = Crawl(ctx, store, crawl)
	if err != nil {
		return nil, err
	}
	if crawl.Assessment.Standing == "" {
		return alone(ctx, crawl)
	}
	gaps, err := assess.LoadGaps(ctx, store, &crawl.Crawl)
	return &assess.Report{Assessment: crawl.Assessment, Gaps: gaps}, err
}

// Assessment is [Report] without the gaps, for a caller that has no store.
func Assessment(ctx context.Context, crawl *archive.Crawl) (storage.Assessment, error) {
	if crawl.Assessment.Standing != "" {
		return crawl.Assessment, nil
	}
	report, err := alone(ctx, crawl)
	if err != nil {
		return storage.Assessment{}, err
	}
	return report.Assessment, nil
}

func alone(ctx context.Context, crawl *archive.Crawl) (*assess.Report, error) {
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return nil, err
	}
	return assess.Alone(ctx, assess.Subject{Crawl: &crawl.Crawl, Site: site, Robots: Googlebot})
}

// Googlebot is an [assess.Robots].
func Googlebot(text []byte) func(url string) bool {
	robots := sitewalk.ParseRobots(text)
	return func(url string) bool { return robots.Check("Googlebot", url).Allowed }
}

// Package assessed loads a crawl's assessment, making one in memory if it has none.
package assessed

import (
	"context"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/assess"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Report returns a crawl's assessment with its gaps.
func Report(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*assess.Report, error) {
	if crawl.Assessment.Standing == "" {
		return alone(ctx, crawl)
	}
	gaps, err := assess.LoadGaps(ctx, store, &crawl.Crawl)
	return &assess.Report{Assessment: crawl.Assessment, Gaps: gaps}, err
}

// Assessment is [Report] without the gaps.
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
	return assess.Alone(ctx, assess.Subject{
		Crawl:      &crawl.Crawl,
		Pages:      crawl.Pages(ctx),
		RobotsText: func(file storage.RobotsFile) ([]byte, error) { return crawl.RobotsText(ctx, file) },
		Robots:     Googlebot,
	})
}

// Googlebot is an [assess.Robots].
func Googlebot(text []byte) func(url string) bool {
	robots := sitewalk.ParseRobots(text)
	return func(url string) bool { return robots.Check("Googlebot", url).Allowed }
}

package assess

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Robots parses a robots.txt, and returns the test of whether Googlebot may read a URL.
type Robots func(text []byte) (allows func(url string) bool)

// RobotsByOrigin parses each of a crawl's robots.txt files.
func RobotsByOrigin[T any](ctx context.Context, site *model.Site, crawl *storage.Crawl, parse func([]byte) T) (map[string]T, error) {
	parsed := map[string]T{}
	for _, file := range crawl.Robots {
		text, err := site.RobotsText(ctx, file)
		if err != nil {
			return nil, err
		}
		parsed[urls.Origin(file.URL)] = parse(text)
	}
	return parsed, nil
}

// blocksOnlyUs reports whether robots.txt keeps this crawler from a URL that Googlebot may read.
func (s Subject) blocksOnlyUs(ctx context.Context) (bool, error) {
	if s.Robots == nil || s.Crawl.Counts.Disallowed == 0 {
		return false, nil
	}
	googlebot, err := RobotsByOrigin(ctx, s.Site, s.Crawl, s.Robots)
	return slices.ContainsFunc(s.Site.Rows, func(row *model.Row) bool {
		if row.Outcome != storage.OutcomeDisallowed || row.Reason != storage.ReasonRobots {
			return false
		}
		allows := googlebot[urls.Origin(row.URL)]
		return allows == nil || allows(row.URL)
	}), err
}

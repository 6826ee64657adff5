package listing

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// TrendPoint is one crawl's place in a site's trend.
type TrendPoint struct {
	Crawl     int64     `json:"crawl"`
	StartedAt time.Time `json:"started_at"`
	// Omitted is why its figures would show a change that the site has not had. It then has none.
	Omitted string `json:"omitted,omitempty"`
	// OtherTerms is true if it was made with other settings than the last point with figures, and cannot be compared with that.
	OtherTerms bool `json:"other_terms,omitempty"`
	*TrendFigures
}

// TrendFigures leave out utility URLs.
type TrendFigures struct {
	Pages  int `json:"pages"`
	Broken int `json:"broken"`
	audit.Tally
}

// Trend returns a point for each of a site's crawls that has ended, oldest first. They are given newest first. A narrow crawl, or a
// site read among audits, has figures only if usual says that the site is set to be crawled so.
func Trend(ctx context.Context, store storage.Storage, crawls []*storage.Crawl, usual func(*storage.Crawl) bool) ([]TrendPoint, error) {
	hasAudits := slices.ContainsFunc(crawls, func(crawl *storage.Crawl) bool { return !isSiteRead(crawl) })
	points := []TrendPoint{}
	var previous *storage.Crawl
	for _, crawl := range slices.Backward(crawls) {
		if !crawl.State.Ended() {
			continue
		}
		point := TrendPoint{Crawl: crawl.ID, StartedAt: crawl.StartedAt, Omitted: whyOmitted(crawl, usual(crawl), hasAudits)}
		if point.Omitted == "" {
			switch tally, err := audit.LoadTally(ctx, store, crawl.Site, crawl.ID); {
			case errors.Is(err, storage.ErrNotFound):
				point.Omitted = "it has not been audited"
			case err != nil:
				return nil, err
			default:
				point.TrendFigures = &TrendFigures{OwnPages(crawl), OwnBroken(crawl), *tally}
				point.OtherTerms = previous != nil && !assess.OnSameTerms(previous, crawl)
				previous = crawl
			}
		}
		points = append(points, point)
	}
	return points, nil
}

func isSiteRead(crawl *storage.Crawl) bool {
	options, _ := storeio.Options[sitewalk.Options](crawl) // A record without them has the defaults.
	return options.Profile == sitewalk.ProfileSiteRead
}

func whyOmitted(crawl *storage.Crawl, usual, hasAudits bool) string {
	switch assessment := assess.Of(crawl); {
	case crawl.State == storage.CrawlFailed:
		return "it failed"
	case assessment.Standing == storage.StandingSuspect:
		return "it is not taken for the site"
	case assessment.Standing != storage.StandingSound:
		return "it missed much of the site"
	case usual:
	case hasAudits && isSiteRead(crawl):
		return "it was a site read"
	case assessment.Narrow:
		return "it was asked for a small part of the site"
	}
	return ""
}

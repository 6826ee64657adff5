package sitewalk

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/model/analysis"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Accept takes a finished crawl for its site as it now is, whatever its [storage.Assessment] says: for a site
// that really has shrunk, say. The crawl becomes sound, and a baseline for a gate that it failed. Audit it again to
// have its findings compared. It waits for any running crawl of the site.
//
// A crawl that was cancelled or read no page gives an error that matches [ErrInvalid].
func Accept(ctx context.Context, store storage.Storage, site string, id int64) (*archive.Crawl, error) {
	never := func(storage.CrawlState) bool { return false }
	err := journal.Amend(ctx, store, site, id, never, func(j *journal.Journal) error {
		if err := assess.CheckAcceptable(&j.Crawl); err != nil {
			return fmt.Errorf("%w crawl to accept: %w", ErrInvalid, err)
		}
		if err := assess.Accept(j, measure.Robots); err != nil {
			return err
		}
		analysis.CountOrphans(&j.Crawl)
		return j.Commit(storage.Batch{})
	})
	if err != nil {
		return nil, err
	}
	return archive.New(store).Crawl(ctx, site, id)
}

// measure lends the last step of a crawl what only this package has.
var measure = analysis.Measures{
	Graph: measureGraph,
	Robots: func(text []byte) func(url string) bool {
		robots := ParseRobots(text)
		return func(url string) bool { return robots.Check("Googlebot", url).Allowed }
	},
}

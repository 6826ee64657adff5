package report

import (
	"time"

	"github.com/sitewalk-go/sitewalk/internal/look"
	"github.com/sitewalk-go/sitewalk/internal/reasons"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
)

// overview is the header, and the figures under it.
type overview struct {
	// Name is the host, since a service's key for a site means nothing to its customer.
	Name      string
	Home      look.Link
	Crawl     int64
	CrawledAt time.Time
	// Caveat says why the crawl failed or is incomplete.
	Caveat string
	look.Totals
}

func newOverview(s *site) overview {
	o := overview{
		Home: look.NewLink("", s.home), Crawl: s.crawl.ID, CrawledAt: s.crawl.StartedAt,
		Totals: look.NewTotals(s.crawl.Counts, s.result),
	}
	if urls.IsWeb(s.home) {
		o.Name = urls.Host(s.home)
	}
	switch {
	case s.crawl.State == storage.CrawlFailed:
		o.Caveat = "The crawl failed: " + look.Quote(s.crawl.Error) + "."
	case len(s.crawl.Incomplete) > 0:
		o.Caveat = "The crawl is incomplete, because " + words.List(reasons.Shortfalls(s.crawl.Incomplete)) + ". There may be faults that it did not see."
	}
	return o
}

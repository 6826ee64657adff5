package report

import (
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// overview is the header, and the figures under it.
type overview struct {
	// Name is the host, since a service's key for a site means nothing to its customer.
	Name      string
	Home      look.Link
	Crawl     int64
	CrawledAt time.Time
	// Caveat says why the crawl does not show the whole site.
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
	switch assessment := assess.Of(&s.crawl.Crawl); {
	case s.crawl.State == storage.CrawlFailed:
		o.Caveat = "The crawl failed: " + look.Quote(s.crawl.Error) + "."
	case assessment.Standing == storage.StandingSuspect:
		o.Caveat = look.Sentence(look.Quote(assessment.Reason)) + " What follows is about what the server sent at the time."
	case len(s.crawl.Incomplete) > 0:
		o.Caveat = "The crawl is incomplete, because " + textutil.List(assess.Shortfalls(s.crawl.Incomplete)) +
			". There may be faults that it did not see."
	case assessment.Missed != "":
		o.Caveat = "The crawl missed part of the site: " + look.Quote(assessment.Missed) + ". There may be faults that it did not see."
	}
	return o
}

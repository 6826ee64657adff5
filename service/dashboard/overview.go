package dashboard

import (
	"fmt"
	"net/http"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
)

const (
	groupsOnOverview = 5
	crawlsOnOverview = 5
)

type overviewPage struct {
	frame
	// Plan says how the site is crawled.
	Plan string
	// Current is nil until a crawl has read a page.
	Current *crawlRow
	Totals  look.Totals
	// Checks has the counts of its checks, and says what went unchecked.
	Checks  string
	Groups  []audit.Group
	History history
	// Doubt is a later crawl than Current that is not taken for the site.
	Doubt *doubt
}

func showOverview(v *visit, s *site) error {
	p := &overviewPage{frame: s.frame("Overview", "site")}
	p.Refresh = s.Status.Live()
	if s.Added != nil {
		pageCap, err := v.service.PageCap(v.ctx, s.Key)
		if err != nil {
			return err
		}
		p.Plan = describePlan(s.Added.Settings, pageCap)
	}
	if !s.Unreadable {
		v.markUnreadable(s, v.readCrawls(p, s))
	}
	return v.render(http.StatusOK, "overview", p)
}

func (v *visit) readCrawls(p *overviewPage, s *site) (err error) {
	if p.History, err = v.history(s, 0, crawlsOnOverview); err != nil {
		return err
	}
	crawl, err := v.current(s)
	if err != nil {
		return err
	}
	if p.Doubt, err = v.newestDoubt(s, p.History.Crawls, idOf(crawl)); err != nil {
		return err
	}
	if p.Doubt != nil && p.Doubt.Suspect && p.Doubt.Status.Detail == s.Status.Detail { // The card above has just said why.
		p.Doubt.Reason = ""
	}
	if crawl == nil {
		return nil
	}
	result, err := audit.LoadOrRun(v.ctx, v.store, crawl)
	if err != nil {
		return err
	}
	groups := result.Groups()
	p.Current = new(s.row(&crawl.Crawl))
	p.Totals = look.NewTotals(listing.OwnPages(&crawl.Crawl), listing.OwnURLs(&crawl.Crawl), result)
	p.Checks = describeChecks(&crawl.Crawl)
	p.Groups = groups[:min(len(groups), groupsOnOverview)]
	return nil
}

func describePlan(settings service.Settings, pageCap int) string {
	options, _ := settings.Options.Resolve() // The service has checked them.
	size, cadence := "every page", "on request"
	if pageCap != sitewalk.NoLimit && (options.MaxPages == sitewalk.NoLimit || options.MaxPages > pageCap) {
		size = "up to the plan's " + textutil.Plural(pageCap, "page")
	} else if options.MaxPages != sitewalk.NoLimit {
		size = "up to " + textutil.Plural(options.MaxPages, "page")
	}
	if settings.CadenceDays == 1 {
		cadence = "every day"
	} else if settings.CadenceDays > 1 {
		cadence = "every " + textutil.Plural(settings.CadenceDays, "day")
	}
	if len(options.Check) > 0 {
		cadence += ", checking " + listing.CheckNames(options.Check)
	}
	return fmt.Sprintf("%s of %s, %s.", profileOf(options.Profile).Name, size, cadence)
}

// Expected returns how many URLs the running crawl will have visited, as far as it knows yet.
func (s *site) Expected() int { return s.Added.Job.Counts.Total() + s.Added.Job.Remaining }

// PagesRead says how much the newest crawl read.
func (s *site) PagesRead() string { return listing.PagesRead(s.Newest) }

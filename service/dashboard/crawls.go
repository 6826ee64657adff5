package dashboard

import (
	"cmp"
	"math"
	"net/http"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/trend"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/when"
	"github.com/sitewalk-go/sitewalk/storage"
)

const crawlsPerPage = 25

// crawlRow is a crawl in words.
type crawlRow struct {
	*storage.Crawl
	Profile, Took string
	Status        status
	HasReport     bool
}

// CanBeAccepted reports whether it is not sound, and the user may say that it shows the site all the same.
func (r crawlRow) CanBeAccepted() bool {
	return !assess.IsSound(r.Crawl) && assess.CheckAcceptable(r.Crawl) == nil
}

// OwnPages counts its pages, less the utility pages.
func (r crawlRow) OwnPages() int { return listing.OwnPages(r.Crawl) }

// OwnBroken counts its broken URLs, less the utility URLs and those that only need a login.
func (r crawlRow) OwnBroken() int { return listing.OwnBroken(r.Crawl) }

func (s *site) row(crawl *storage.Crawl) crawlRow {
	row := crawlRow{Crawl: crawl, Profile: profileOf(optionsOf(crawl).Profile).Name, Status: crawlStatus(crawl)}
	if s.isProcessing(crawl.ID) {
		row.Status = status{Label: "Under way", Tone: working, Busy: true}
	} else if crawl.State.Ended() {
		row.Took = when.Duration(crawl.FinishedAt.Sub(crawl.StartedAt))
		row.HasReport = true
	}
	return row
}

// history is some of a site's crawls, newest first. Older is the ID of the next, or 0.
type history struct {
	Crawls []crawlRow
	Older  int64
}

// history returns the crawls from an ID down; 0 is the newest.
func (v *visit) history(s *site, from int64, limit int) (h history, err error) {
	crawls, err := v.store.Crawls(v.ctx, s.Key, cmp.Or(from, math.MaxInt64), limit+1)
	if len(crawls) > limit {
		crawls, h.Older = crawls[:limit], crawls[limit].ID
	}
	for i := range crawls {
		row := s.row(&crawls[i])
		if err := v.explainFailure(s, &row); err != nil {
			return h, err
		}
		h.Crawls = append(h.Crawls, row)
	}
	return h, err
}

type crawlsPage struct {
	frame
	history
	Pager pager
	Trend *trend.Trend
	// Comparable are all the crawls that a report can set against each other, newest first.
	Comparable []crawlRow
}

func showCrawls(v *visit, s *site) error {
	from := int64(v.count("from"))
	if err := assessed.Site(v.ctx, v.store, s.Key); err != nil {
		return err
	}
	h, err := v.history(s, from, crawlsPerPage)
	if err != nil {
		return err
	}
	p := &crawlsPage{frame: s.frame("Crawls", "crawls"), history: h, Pager: pager{BackLabel: "Newest", NextLabel: "Older"}}
	if p.Trend, err = v.trendOf(s, h.Crawls); err != nil {
		return err
	}
	if p.Comparable, err = v.comparable(s); err != nil {
		return err
	}
	if from != 0 {
		p.Pager.Back = address("crawls", s.Key)
	}
	if h.Older != 0 {
		p.Pager.Next = address("crawls", s.Key, "from", crawlParam(h.Older))
	}
	return v.render(http.StatusOK, "crawls", p)
}

func (v *visit) comparable(s *site) (rows []crawlRow, err error) {
	for crawl, err := range storeio.Crawls(v.ctx, v.store, s.Key) {
		if err != nil {
			return nil, err
		}
		if row := s.row(&crawl); row.HasReport && crawl.Counts.OK > 0 {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// trendOf returns the trend of some crawls, or nil unless two of them have figures.
func (v *visit) trendOf(s *site, rows []crawlRow) (*trend.Trend, error) {
	var crawls []*storage.Crawl
	for _, row := range rows {
		if !row.Status.Busy {
			crawls = append(crawls, row.Crawl)
		}
	}
	points, err := listing.Trend(v.ctx, v.store, crawls, s.isCrawledLike)
	return trend.New(points), err
}

// isCrawledLike reports whether the site's settings ask for crawls such as this one.
func (s *site) isCrawledLike(crawl *storage.Crawl) bool {
	if optionsOf(crawl).Profile == sitewalk.ProfileSiteRead {
		return s.isOnlyRead()
	}
	return s.hasSettingsOf(crawl)
}

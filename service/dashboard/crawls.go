package dashboard

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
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
	row := crawlRow{Crawl: crawl, Profile: profileName(optionsOf(crawl).Profile), Status: crawlStatus(crawl)}
	if s.isProcessing(crawl.ID) {
		row.Status = status{Label: "Under way", Tone: working, Busy: true}
	} else if crawl.State.Ended() {
		row.Took = duration(crawl.FinishedAt.Sub(crawl.StartedAt))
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
	Trend *trend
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
		p.Pager.Next = address("crawls", s.Key) + "&from=" + strconv.FormatInt(h.Older, 10)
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

// current returns the crawl that the overview shows, or nil: the newest finished one that read a page and is not
// suspect. One that is partial or narrow does not take a sound one's place, nor a weekly site read that of any.
func (v *visit) current(s *site) (*archive.Crawl, error) {
	if err := assessed.Site(v.ctx, v.store, s.Key); err != nil {
		return nil, err
	}
	var fallback, read *archive.Crawl
	for crawl, err := range archive.New(v.store).Crawls(v.ctx, s.Key) {
		if err != nil {
			return nil, err
		}
		switch assessment := assess.Of(&crawl.Crawl); {
		case crawl.State != storage.CrawlFinished || crawl.Counts.OK == 0 || s.isProcessing(crawl.ID):
		case assessment.Standing == storage.StandingSuspect:
		case !s.isOnlyRead() && optionsOf(&crawl.Crawl).Profile == sitewalk.ProfileSiteRead:
			read = cmp.Or(read, crawl)
		case assessment.Standing == storage.StandingSound && (!assessment.Narrow || s.hasSettingsOf(&crawl.Crawl)):
			return crawl, nil
		default:
			fallback = cmp.Or(fallback, crawl)
		}
	}
	return cmp.Or(fallback, read), nil
}

func (s *site) isOnlyRead() bool {
	return s.Added != nil && s.Added.Settings.Options.Profile == sitewalk.ProfileSiteRead
}

// hasSettingsOf reports whether the site is set to be crawled no further than a crawl went, so that it was no trial run.
func (s *site) hasSettingsOf(crawl *storage.Crawl) bool {
	if s.Added == nil {
		return false
	}
	if s.Added.Last != nil && s.Added.Last.Crawl == crawl.ID {
		return true
	}
	had := optionsOf(crawl)
	set, _ := s.Added.Settings.Options.Resolve() // The service has checked them.
	return had.MaxPages == set.MaxPages && had.MaxDepth == set.MaxDepth && len(had.URLs) == len(set.URLs) &&
		slices.Equal(had.Include, set.Include) && slices.Equal(had.Exclude, set.Exclude)
}

// namedCrawl returns the crawl that the query names, or else the current one.
func (v *visit) namedCrawl(s *site) (*archive.Crawl, error) {
	if v.query.Has("crawl") {
		return archive.New(v.store).Crawl(v.ctx, s.Key, int64(v.count("crawl")))
	}
	crawl, err := v.current(s)
	if crawl == nil && err == nil {
		err = userError{http.StatusNotFound, "The site has no finished crawl that read a page, so there is nothing to show yet."}
	}
	return crawl, err
}

func optionsOf(crawl *storage.Crawl) sitewalk.Options {
	options, _ := storeio.Options[sitewalk.Options](crawl) // A record without them has the defaults.
	return options
}

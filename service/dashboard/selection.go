package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// queriedCrawl returns the crawl that the query names, or else the current one, or nil. An empty parameter is as good as
// none, as forms send those.
func (v *visit) queriedCrawl(s *site) (*archive.Crawl, error) {
	if v.query.Get("crawl") == "" {
		return v.current(s)
	}
	return archive.New(v.store).Crawl(v.ctx, s.Key, int64(v.count("crawl")))
}

// requiredCrawl is [visit.queriedCrawl] for a page that cannot do without one.
func (v *visit) requiredCrawl(s *site) (*archive.Crawl, error) {
	crawl, err := v.queriedCrawl(s)
	if crawl == nil && err == nil {
		err = userError{http.StatusNotFound, "The site has no finished crawl that read a page, so there is nothing to show yet."}
	}
	return crawl, err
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

func optionsOf(crawl *storage.Crawl) sitewalk.Options {
	options, _ := storeio.Options[sitewalk.Options](crawl) // A record without them has the defaults.
	return options
}

// auditOf returns a crawl's audit, and makes it if nobody else is going to.
func (v *visit) auditOf(s *site, crawl *archive.Crawl) (*audit.Result, error) {
	return v.auditIn(v.store, s, crawl)
}

func (v *visit) auditIn(store storage.Storage, s *site, crawl *archive.Crawl) (*audit.Result, error) {
	if crawl.State.Ended() && !s.isProcessing(crawl.ID) {
		return audit.LoadOrRun(v.ctx, store, crawl)
	}
	result, err := audit.Load(v.ctx, store, crawl)
	if errors.Is(err, storage.ErrNotFound) {
		message := fmt.Sprintf("Crawl %d is audited when it has ended, and has no report until then.", crawl.ID)
		return nil, userError{http.StatusConflict, message}
	}
	return result, err
}

func (v *visit) queriedFilter() segment.Filter {
	return segment.Filter{Template: v.query.Get("template"), Segment: v.query.Get("segment")}
}

// noSuchPart words an unknown template or segment, as the error's own words have the site's key.
func noSuchPart(crawl int64, unknown *segment.UnknownError) string {
	return fmt.Sprintf("Crawl %d has no template or segment “%s”.", crawl, look.Quote(unknown.Name))
}

// explainUnknownPart returns any error as it is, unless it is about a template or a segment that a crawl lacks.
func explainUnknownPart(crawl int64, err error) error {
	if unknown, ok := errors.AsType[*segment.UnknownError](err); ok {
		return userError{http.StatusNotFound, noSuchPart(crawl, unknown) + " The site's Findings tab lists those that it has."}
	}
	return err
}

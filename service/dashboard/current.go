package dashboard

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/journal"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// current returns the crawl that stands for the site, or nil: the newest finished one that read a page. One that was
// cut short does not take the place of one that ran its course, nor a weekly site read that of either.
func (v *visit) current(s *site) (*archive.Crawl, error) {
	onlyRead := s.Added != nil && s.Added.Settings.Options.Profile == sitewalk.ProfileSiteRead
	var cutShort, read *archive.Crawl
	for crawl, err := range archive.New(v.store).Crawls(v.ctx, s.Key) {
		switch {
		case err != nil:
			return nil, err
		case crawl.State != storage.CrawlFinished || crawl.Counts.OK == 0 || s.isAtWorkOn(crawl.ID):
		case !onlyRead && profileOf(&crawl.Crawl) == sitewalk.ProfileSiteRead:
			read = cmp.Or(read, crawl)
		case journal.RanItsCourse(&crawl.Crawl):
			return crawl, nil
		default:
			cutShort = cmp.Or(cutShort, crawl)
		}
	}
	return cmp.Or(cutShort, read), nil
}

// searched returns the crawl to search, or nil.
func (v *visit) searched(s *site) (*archive.Crawl, error) {
	latest, err := archive.New(v.store).LatestWithText(v.ctx, s.Key)
	if errors.Is(err, storage.ErrNotFound) || err == nil && latest.Counts.OK == 0 {
		return nil, nil
	}
	return latest, err
}

// namedCrawl returns the crawl that the query names, or else the current one.
func (v *visit) namedCrawl(s *site) (*archive.Crawl, error) {
	if v.query.Has("crawl") {
		return archive.New(v.store).Crawl(v.ctx, s.Key, int64(v.count("crawl")))
	}
	crawl, err := v.current(s)
	if crawl == nil && err == nil {
		err = refusal{http.StatusNotFound, "The site has no finished crawl that read a page, so there is nothing to show yet."}
	}
	return crawl, err
}

func profileOf(crawl *storage.Crawl) sitewalk.Profile {
	options, _ := stored.Options[sitewalk.Options](crawl) // A record without them has the defaults.
	return options.Profile
}

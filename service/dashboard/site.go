package dashboard

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

// site is a key that the service has, or that has crawls, or both.
type site struct {
	Key, Name string
	Home      look.Link
	// Added is nil for a site that was only crawled by other means, and Newest for one that has no crawl.
	Added  *service.Site
	Newest *storage.Crawl
	// Counted is the crawl whose figures the list of sites shows, if the site has a sound one.
	Counted *crawlRow
	Status  status
	// Trouble is nil unless the site is added and idle, and its last crawl read nothing.
	Trouble *trouble
	// Damaged is true if the service's record of it cannot be read, and Added is then nil. Unreadable is true if
	// its crawls cannot.
	Damaged, Unreadable bool
	// scoped is true if the user may see only some sites, and so is a customer and not the server's operator.
	scoped bool
}

// site is the only way from a request to a site. One outside the scope is not found, like one that does not exist.
func (v *visit) site(key string) (*site, error) {
	if !v.scope.has(key) {
		return nil, storage.ErrNotFound
	}
	added, err := v.service.Site(v.ctx, key)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return nil, err
	}
	return v.describe(key, added)
}

func (v *visit) describe(key string, added *service.Site) (*site, error) {
	s := &site{Key: key, Name: look.Quote(v.scope.name(key)), scoped: v.scope.Prefix != "" || v.scope.Allows != nil}
	crawls, err := v.store.Crawls(v.ctx, key, math.MaxInt64, 1)
	if added == nil && len(crawls) == 0 && err == nil {
		return nil, storage.ErrNotFound
	}
	if len(crawls) > 0 {
		s.Newest = &crawls[0]
		s.Home = look.NewLink("", crawls[0].StartURL)
	}
	if added != nil && added.Damage != "" {
		s.Damaged = true
		s.Status = newStatus("Damaged", look.Error, "Its settings cannot be read"+s.cause(added.Damage)+", so it is not being crawled. "+
			"Add it again to keep its crawls and fixes, or remove it.")
	} else {
		s.Added = added
		s.Status = statusOf(s)
	}
	if s.Added != nil {
		s.Home = look.NewLink("", added.URL)
		if alias := added.Alias(); alias != "" {
			s.Name = look.Quote(v.scope.name(alias))
		}
	}
	if s.Added != nil && err == nil {
		err = v.diagnose(s)
	}
	v.markUnreadable(s, err)
	return s, nil
}

// NextCrawl returns when an added site is next crawled, or zero for never.
func (s *site) NextCrawl() time.Time {
	if job := s.Added.Job; job != nil && job.Kind == service.JobCrawl && !s.Added.NextTry().IsZero() {
		return s.Added.NextTry()
	}
	return s.Added.Next(service.JobCrawl)
}

func (s *site) frame(title, tab string) frame { return frame{Title: title, Site: s, Tab: tab} }

// isProcessing reports whether the service has yet to finish with a crawl, and so perhaps to audit it.
func (s *site) isProcessing(crawl int64) bool {
	return s.Added != nil && s.Added.Job != nil && s.Added.Job.Crawl == crawl
}

// findAdded returns the user's first added site that matches, or nil.
func (v *visit) findAdded(matches func(*service.Site) bool) (*service.Site, error) {
	for added, err := range v.service.Sites(v.ctx, v.scope.Prefix) {
		if err != nil || !strings.HasPrefix(added.Key, v.scope.Prefix) {
			return nil, err
		}
		if added.URL != "" && !added.Removing && matches(added) && v.scope.has(added.Key) {
			return added, nil
		}
	}
	return nil, nil
}

// holderOf returns the user's site that has a key, or has moved to the host that the key names, or nil.
func (v *visit) holderOf(key string) (*service.Site, error) {
	added, err := v.service.Find(v.ctx, key)
	if errors.Is(err, storage.ErrNotFound) || err == nil && !v.scope.has(added.Key) {
		return nil, nil
	}
	return added, err
}

package dashboard

import (
	"errors"
	"math"
	"net/url"

	"github.com/sitewalk-go/sitewalk/internal/look"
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
	Status status
	// confined is true if the user may see only some sites, and so is a customer and not the server's operator.
	confined bool
}

// onSite makes a handler of one for the site that the query names. Every route to a site leads through [visit.site].
func onSite(handle func(*visit, *site) error) func(*visit) error {
	return func(v *visit) error {
		s, err := v.site(v.query.Get("key"))
		if err != nil {
			return err
		}
		return handle(v, s)
	}
}

// site returns a site. One outside the scope is not found, like one that does not exist.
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
	crawls, err := v.store.Crawls(v.ctx, key, math.MaxInt64, 1)
	if err != nil {
		return nil, err
	}
	s := &site{Key: key, Name: look.Quote(v.scope.name(key)), Added: added, confined: v.scope.isConfined()}
	if len(crawls) > 0 {
		s.Newest, s.Home = &crawls[0], look.NewLink("", crawls[0].StartURL)
	}
	if added != nil {
		s.Home = look.NewLink("", added.URL)
	} else if s.Newest == nil {
		return nil, storage.ErrNotFound
	}
	s.Status = statusOf(s)
	return s, nil
}

// address returns that of one of a site's pages.
func address(route, key string) string { return route + "?key=" + url.QueryEscape(key) }

// after returns the address of the page that follows a change.
func (s *site) after(route string, done outcome) string {
	return address(route, s.Key) + "&done=" + string(done)
}

func (s *site) frame(title, tab string) frame { return frame{Title: title, Site: s, Tab: tab} }

// isAtWorkOn reports whether the service has yet to finish with a crawl, and so perhaps to audit it.
func (s *site) isAtWorkOn(crawl int64) bool {
	return s.Added != nil && s.Added.Job != nil && s.Added.Job.Crawl == crawl
}

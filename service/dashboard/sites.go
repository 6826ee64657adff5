package dashboard

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

const sitesPerPage = 50

type sitesPage struct {
	frame
	Filter string
	Sites  []*site
	Pager  pager
	// Busy is true if the status of any site on the page is about to change.
	Busy bool
}

func showSites(v *visit, _ *site) error {
	p := &sitesPage{
		frame: frame{Title: "Sites"}, Filter: strings.TrimSpace(v.query.Get("q")), Pager: pager{BackLabel: "First page", NextLabel: "Next"},
	}
	from := textutil.Storable(v.query.Get("from"))
	found, err := v.findSites(max(from, v.scope.Prefix), filterText(p.Filter), sitesPerPage+1)
	if err != nil {
		return err
	}
	first := "./?q=" + url.QueryEscape(p.Filter)
	if from != "" {
		p.Pager.Back = first
	}
	for i, key := range slices.Sorted(maps.Keys(found)) {
		if i == sitesPerPage {
			p.Pager.Next = first + "&from=" + url.QueryEscape(key)
			break
		}
		switch s, err := v.describe(key, found[key]); {
		case err == nil:
			v.findCounted(s)
			p.Sites = append(p.Sites, s)
			p.Busy = p.Busy || s.Status.Live()
		case !errors.Is(err, storage.ErrNotFound): // One may be removed meanwhile.
			return err
		}
	}
	return v.render(http.StatusOK, "sites", p)
}

func (v *visit) findCounted(s *site) {
	if s.Newest == nil {
		return
	}
	crawl, err := v.current(s)
	v.markUnreadable(s, err)
	if crawl != nil && assess.IsSound(&crawl.Crawl) && (!assess.IsList(&crawl.Crawl) || s.hasSettingsOf(&crawl.Crawl)) {
		s.Counted = &crawl.Crawl
	}
}

// filterText lets a pasted address find its site.
func filterText(typed string) string {
	text := strings.ToLower(typed)
	if address, err := urls.ParseTyped(text); err == nil && strings.Contains(text, "://") {
		return urls.BareHost(address.URL)
	}
	return strings.TrimPrefix(text, "www.")
}

// findSites returns, from a key on, up to limit of the service's sites and as many of those with crawls, so that
// the first limit of them all are among them. A site that the service lacks is nil.
func (v *visit) findSites(from, filter string, limit int) (map[string]*service.Site, error) {
	// A host's own keys need not say which website they are, so the host of a site's address counts too.
	wanted := func(key, host string) bool {
		return (strings.Contains(strings.ToLower(v.scope.name(key)), filter) || strings.Contains(host, filter)) && v.scope.has(key)
	}
	found := map[string]*service.Site{}
	for added, err := range v.service.Sites(v.ctx, from) {
		if err != nil {
			return nil, err
		}
		if len(found) == limit || !strings.HasPrefix(added.Key, v.scope.Prefix) {
			break
		}
		host := ""
		if added.URL != "" { // A damaged record has none.
			host = urls.BareHost(added.URL)
		}
		if wanted(added.Key, host) {
			found[added.Key] = added
		}
	}
	for key, err := range storeio.SitesFrom(v.ctx, v.store, from) {
		if err != nil {
			return nil, err
		}
		if limit == 0 || !strings.HasPrefix(key, v.scope.Prefix) {
			break
		}
		if !wanted(key, "") {
			continue
		}
		limit--
		if found[key] == nil {
			found[key] = nil
		}
	}
	return found, nil
}

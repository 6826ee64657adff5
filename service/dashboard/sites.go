package dashboard

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

const sitesPerPage = 50

type sitesPage struct {
	frame
	Filter string
	Sites  []*site
	Pager  pager
}

func showSites(v *visit, _ *site) error {
	p := &sitesPage{
		frame: frame{Title: "Sites"}, Filter: strings.TrimSpace(v.query.Get("q")), Pager: pager{BackLabel: "First page", NextLabel: "Next"},
	}
	from := textutil.Storable(v.query.Get("from"))
	found, err := v.findSites(max(from, v.scope.Prefix), newSiteFilter(p.Filter), sitesPerPage+1)
	if err != nil {
		return err
	}
	first := "./?q=" + url.QueryEscape(p.Filter)
	if from != "" {
		p.Pager.Back = first
	}
	for i, key := range slices.Sorted(maps.Keys(found)) {
		if i == sitesPerPage {
			p.Pager.Next = withQuery(first, "from", key)
			break
		}
		switch s, err := v.describe(key, found[key]); {
		case err == nil:
			v.findCounted(s)
			p.Sites = append(p.Sites, s)
			p.Refresh = p.Refresh || s.Status.Live()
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
		s.Counted = &crawlRow{Crawl: &crawl.Crawl}
	}
}

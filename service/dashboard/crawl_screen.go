package dashboard

import (
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// crawlScreen is what the pages that look into one crawl have in common.
type crawlScreen struct {
	frame
	// Crawl is nil if the site has none to show.
	Crawl *crawlRow
	crawl *archive.Crawl
}

// openCrawl returns the screen of the crawl that the query names, or else of the current one.
func (v *visit) openCrawl(s *site, title string) (crawlScreen, error) {
	screen := crawlScreen{frame: s.frame(title, "findings")}
	crawl, err := v.queriedCrawl(s)
	if crawl == nil || err != nil {
		return screen, err
	}
	screen.show(crawl)
	return screen, v.service.Inventory().Share(v.ctx, crawl)
}

func (c *crawlScreen) show(crawl *archive.Crawl) {
	c.crawl = crawl
	c.Crawl = new(c.Site.row(&crawl.Crawl))
}

// To returns the address of a route for the crawl. The pairs are as for [withQuery].
func (c *crawlScreen) To(route string, pairs ...string) string {
	return withQuery(address(route, c.Site.Key, "crawl", crawlParam(c.crawl.ID)), pairs...)
}

// Inside returns a link to the dashboard's own page about a URL of the site.
func (c *crawlScreen) Inside(target string) look.Link {
	return look.Link{Href: c.To("page", "url", target), Text: c.Outside(target).Text}
}

// Outside returns a link to a URL itself.
func (c *crawlScreen) Outside(target string) look.Link { return look.NewLink(c.crawl.Home, target) }

package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/storage"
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
	find := v.current
	if v.query.Has("crawl") {
		find = v.namedCrawl
	}
	crawl, err := find(s)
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

// To returns the address of a route for the crawl, with those of some names and values that have a value.
func (c *crawlScreen) To(route string, pairs ...string) string {
	var to strings.Builder
	fmt.Fprintf(&to, "%s&crawl=%d", address(route, c.Site.Key), c.crawl.ID)
	for i := 1; i < len(pairs); i += 2 {
		if pairs[i] != "" {
			fmt.Fprintf(&to, "&%s=%s", pairs[i-1], url.QueryEscape(pairs[i]))
		}
	}
	return to.String()
}

// Inside returns a link to the dashboard's own page about a URL of the site.
func (c *crawlScreen) Inside(target string) look.Link {
	return look.Link{Href: c.To("page", "url", target), Text: c.Outside(target).Text}
}

// Outside returns a link to a URL itself.
func (c *crawlScreen) Outside(target string) look.Link { return look.NewLink(c.crawl.Home, target) }

// stretch is the part of a list that one page shows.
type stretch[T any] struct {
	Items []T
	Total int
	Pager pager
}

// listPlace is where one of a page's lists starts. Its name is that of its parameter in the query, and the ID of its section.
type listPlace struct {
	name         string
	offset, size int
}

func (v *visit) placeIn(name string, size int) listPlace { return listPlace{name, v.count(name), size} }

// within moves a place that is past the end of a list, which may have shrunk, to its last part.
func (p listPlace) within(total int) listPlace {
	if p.offset >= total {
		p.offset = max(total-1, 0) / p.size * p.size
	}
	return p
}

// stretchOf returns the part of a list at a place, on the page with an address.
func stretchOf[T any](items []T, place listPlace, address string) stretch[T] {
	place = place.within(len(items))
	end := min(place.offset+place.size, len(items))
	return stretch[T]{items[place.offset:end], len(items), place.pager(len(items), address)}
}

// pager leads from a place to the other parts of a list, on the page with an address.
func (p listPlace) pager(total int, address string) pager {
	at := func(offset int) string { return address + "&" + p.name + "=" + strconv.Itoa(offset) + "#" + p.name }
	links := pager{BackLabel: "Previous", NextLabel: "Next"}
	if p.offset > 0 {
		links.Back = at(max(p.offset-p.size, 0))
	}
	if p.offset+p.size < total {
		links.Next = at(p.offset + p.size)
	}
	return links
}

// describeFailure puts in words why a request failed or was not made. A customer is not shown the errors of the server's own code or proxy.
func (s *site) describeFailure(reason storage.Reason, detail string) string {
	if s.scoped {
		detail = fetch.PublicDetail(reason, detail)
	}
	return look.Sentence(look.Quote(cmp.Or(detail, strings.ReplaceAll(string(reason), "_", " "))))
}

// isUserError reports whether an error's words are for the user.
func isUserError(err error) bool {
	_, ok := errors.AsType[userError](err)
	return ok
}

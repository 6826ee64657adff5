package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

const pageScreenRows = 20

// pageScreen is what a crawl knows of one URL, and what an answer engine reads there.
type pageScreen struct {
	crawlScreen
	// Address is what was typed.
	Address input
	// URL is where that leads. Record is nil if the crawl has none of it, as for a robots.txt, which may have findings all the same.
	URL    string
	Record *storage.Page
	// Hops are the redirects from what was typed.
	Hops    []storage.Hop
	Status  status
	Minimal bool
	Bots    pageBots
	// Content is nil unless it is an ok page in a finished crawl.
	Content *pageContent
	// Findings are those at it, and then a row for each other cause whose findings elsewhere are about it.
	Findings stretch[pageFinding]
	// Audited is false while the crawl awaits its audit.
	Audited bool
	Inbound stretch[inboundLink]
	// UtilityLinks counts those of the links that are on utility pages, which the audit passes over.
	UtilityLinks int
	// MoreInbound says why there may be other links.
	MoreInbound string
}

func showPageScreen(v *visit, s *site) error {
	screen, err := v.openCrawl(s, "A page")
	if err != nil {
		return err
	}
	p := &pageScreen{crawlScreen: screen, Address: input{Name: "url", Value: strings.TrimSpace(textutil.Storable(v.query.Get("url")))}}
	if p.Crawl == nil || p.Address.Value == "" {
		return v.render(http.StatusOK, "page", p)
	}
	found, err := locate.Record(v.ctx, v.store, p.crawl, p.Address.Value)
	switch _, isLost := errors.AsType[*locate.Error](err); {
	case isLost && errors.Is(err, sitewalk.ErrInvalid):
		p.Address.Error = look.Sentence(err.Error())
		return v.render(http.StatusUnprocessableEntity, "page", p)
	case isLost:
		return p.showUnmet(v)
	case err != nil:
		return err
	}
	if err := p.load(v, found); err != nil {
		return err
	}
	return v.render(http.StatusOK, "page", p)
}

// showUnmet shows a URL that has no record, if it has findings.
func (p *pageScreen) showUnmet(v *visit) (err error) {
	if p.URL, err = locate.URL(locate.Home(p.crawl), p.Address.Value); err != nil {
		return err
	}
	if err := p.loadFindings(v, p.URL); err != nil {
		return err
	}
	if p.Findings.Total > 0 {
		p.Status = status{Label: "Not a page", Tone: look.Off, Detail: "The crawl did not read it as one, but its audit names it."}
		return v.render(http.StatusOK, "page", p)
	}
	p.URL = ""
	p.Address.Error = fmt.Sprintf("Crawl %d did not meet this address. Check its spelling, or search for the page's words.", p.crawl.ID)
	if why := assess.MissingPages(&p.crawl.Crawl); why != "" {
		p.Address.Error += " It may exist: " + look.Quote(why) + "."
	}
	return v.render(http.StatusNotFound, "page", p)
}

// here returns the screen's own address.
func (p *pageScreen) here() string { return p.To("page", "url", p.Address.Value) }

func (p *pageScreen) load(v *visit, found locate.Found) (err error) {
	p.URL = found.URL
	p.Record = found.Page
	p.Hops = found.Redirects
	p.Title = cmp.Or(look.Quote(found.Title), p.Outside(p.URL).Text)
	p.Status = p.Site.outcomeOf(found.Page)
	p.Minimal = storeio.IsMinimal(&p.crawl.Crawl)
	if found.RedirectedFrom != "" {
		from, err := p.crawl.Page(v.ctx, found.RedirectedFrom)
		if err != nil {
			return err
		}
		p.Hops = from.Redirects
	}
	if p.Bots, err = botsAt(v.ctx, p.crawl, p.URL); err != nil {
		return err
	}
	if err := p.loadFindings(v, found.URL, found.RedirectedFrom); err != nil || p.crawl.State != storage.CrawlFinished {
		return err
	}
	if err := p.loadInbound(v); err != nil || found.Outcome != storage.OutcomeOK {
		return err
	}
	return p.loadContent(v)
}

// Live returns a link to the URL that spells out all of it.
func (p *pageScreen) Live() look.Link { return look.NewLink("", p.URL) }

// WhyNotIndexable is for an ok page that is not.
func (p *pageScreen) WhyNotIndexable() string {
	return cmp.Or(map[storage.Reason]string{
		storage.ReasonNoindex:       "it says noindex",
		storage.ReasonCanonicalized: "it names another URL as its canonical",
		storage.ReasonExpired:       "its unavailable_after date has passed",
	}[p.Record.NotIndexable], string(p.Record.NotIndexable))
}

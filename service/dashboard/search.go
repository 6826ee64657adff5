package dashboard

import (
	"errors"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const hitsPerPage = 10

type searchPage struct {
	crawlScreen
	Query inventory.Query
	// IsMinimal is true if the crawl has hardly any text.
	IsMinimal bool
	// Unmet is true if the query is an address that the crawl did not meet.
	Unmet bool
	// Fallback says why a search by meaning was one by words.
	Fallback string
	Hits     []hit
	Pager    pager
	// Unsearched is why the search may have missed pages.
	Unsearched string
}

type hit struct {
	inventory.PassageHit
	// Address leads to the passage on the page's screen, and Live on the site.
	Address string
	Live    look.Link
	Parts   []snippetPart
}

// Path returns the passage's headings, without a first one that the page's title has said.
func (h hit) Path() []string {
	if len(h.Headings) > 0 && strings.Contains(strings.ToLower(h.Title), strings.ToLower(h.Headings[0])) {
		return h.Headings[1:]
	}
	return h.Headings
}

// snippetPart is some text, and the match that follows it.
type snippetPart struct{ Before, Match string }

func showSearch(v *visit, s *site) error {
	p := &searchPage{crawlScreen: crawlScreen{frame: s.frame("Search", "search")}, Query: v.queriedSearch()}
	p.Still = p.Query.Mode != inventory.SearchText // Or the embedder would be asked again and again.
	if err := p.chooseCrawl(v); err != nil {
		return err
	}
	if p.Crawl == nil || p.Query.Text == "" {
		return v.render(http.StatusOK, "search", p)
	}
	if isPastedAddress(p.crawl.Home, p.Query.Text) {
		_, err := locate.Record(v.ctx, v.store, p.crawl, p.Query.Text)
		if err == nil {
			return v.redirect(p.To("page", "url", p.Query.Text))
		}
		if _, p.Unmet = errors.AsType[*locate.Error](err); !p.Unmet {
			return err
		}
	}
	if err := p.search(v); err != nil {
		return err
	}
	return v.render(http.StatusOK, "search", p)
}

// queriedSearch asks for one hit more than a page shows, to tell whether there is a next page.
func (v *visit) queriedSearch() inventory.Query {
	mode := inventory.SearchMode(v.query.Get("mode"))
	if mode != inventory.SearchSemantic && mode != inventory.SearchHybrid {
		mode = inventory.SearchText
	}
	window := inventory.Window{Offset: v.place(hitsPerPage).offset, Limit: hitsPerPage + 1}
	return inventory.Query{Text: strings.TrimSpace(v.query.Get("q")), Mode: mode, Window: window}
}

func (p *searchPage) chooseCrawl(v *visit) error {
	if err := assessed.Site(v.ctx, v.store, p.Site.Key); err != nil {
		return err
	}
	crawl, err := archive.New(v.store).LatestWithText(v.ctx, p.Site.Key)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	if err == nil && crawl.Counts.OK > 0 {
		p.show(crawl)
		p.IsMinimal = storeio.IsMinimal(&crawl.Crawl)
	}
	return err
}

// isPastedAddress reports whether a query is a URL, a path from the root, or the site's host with or without a path.
func isPastedAddress(home, query string) bool {
	return strings.HasPrefix(query, "/") || urls.IsWeb(strings.ToLower(query)) || urls.WithOrigin(home, query) != query
}

func (p *searchPage) search(v *visit) error {
	hits, fallback, err := v.service.Inventory().SearchPassagesWithin(v.ctx, p.crawl, p.Query, inventory.DefaultSearchWait)
	if err != nil {
		return err
	}
	if p.Unsearched, err = v.service.Inventory().Unsearched(v.ctx, p.crawl, p.Query); err != nil {
		return err
	}
	for _, found := range hits[:min(len(hits), hitsPerPage)] {
		to := p.To("page", "url", found.URL, "passage", passageKey(found.Text)) + "#sought"
		p.Hits = append(p.Hits, hit{found, to, p.Outside(found.Link), snippetParts(found)})
	}
	mode := p.Query.Mode
	if fallback != nil {
		mode = inventory.SearchText // So that the rest of the list is in the same order.
		p.noteFallback(v, fallback)
	}
	p.Pager = v.place(hitsPerPage).pager(p.Query.Offset+len(hits), p.addressIn(mode))
	return nil
}

func (p *searchPage) noteFallback(v *visit, fallback *inventory.Fallback) {
	p.Fallback = fallback.Reason
	if fallback.Err != nil {
		v.config.Logger.ErrorContext(v.ctx, "searching by meaning failed", "site", p.Site.Key, "error", fallback.Err)
		p.Fallback += p.Site.cause(fallback.Err.Error())
	}
}

func (p *searchPage) addressIn(mode inventory.SearchMode) string {
	return address("search", p.Site.Key, "mode", string(mode), "q", p.Query.Text)
}

// Again returns the address of the search as it was asked.
func (p *searchPage) Again() string { return p.addressIn(p.Query.Mode) }

func snippetParts(found inventory.PassageHit) (parts []snippetPart) {
	end := 0
	for _, span := range found.Highlights {
		if end <= span.Start && span.Start < span.End && span.End <= len(found.Snippet) {
			parts = append(parts, snippetPart{found.Snippet[end:span.Start], found.Snippet[span.Start:span.End]})
			end = span.End
		}
	}
	return append(parts, snippetPart{Before: found.Snippet[end:]})
}

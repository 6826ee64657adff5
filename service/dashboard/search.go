package dashboard

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const hitsPerPage = 10

type searchPage struct {
	frame
	Query inventory.Query
	Error string
	// Crawl is the one that is searched, or nil. IsMinimal is true if it has hardly any text.
	Crawl     *crawlRow
	IsMinimal bool
	Hits      []hit
	Pager     pager
	// Unsearched is why the search may have missed pages.
	Unsearched string
}

type hit struct {
	inventory.Hit
	Link  look.Link
	Parts []snippetPart
}

// snippetPart is some text, and the match that follows it.
type snippetPart struct{ Before, Match string }

func showSearch(v *visit, s *site) error {
	p := &searchPage{frame: s.frame("Search", "search"), Query: inventory.Query{
		Text: strings.TrimSpace(v.query.Get("q")), Mode: inventory.SearchMode(v.query.Get("mode")),
		Window: inventory.Window{Offset: v.count("offset"), Limit: hitsPerPage + 1},
	}}
	if p.Query.Mode != inventory.SearchSemantic && p.Query.Mode != inventory.SearchHybrid {
		p.Query.Mode = inventory.SearchText
	}
	if err := assessed.Site(v.ctx, v.store, s.Key); err != nil {
		return err
	}
	crawl, err := archive.New(v.store).LatestWithText(v.ctx, s.Key)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return err
	}
	if err == nil && crawl.Counts.OK > 0 {
		p.Crawl = new(s.row(&crawl.Crawl))
		p.IsMinimal = storeio.IsMinimal(&crawl.Crawl)
	}
	if p.Crawl == nil || p.Query.Text == "" {
		return v.render(http.StatusOK, "search", p)
	}
	switch err := p.search(v, crawl); {
	case err == nil:
		return v.render(http.StatusOK, "search", p)
	case p.Query.Mode == inventory.SearchText || v.ctx.Err() != nil:
		return err
	default:
		v.config.Logger.ErrorContext(v.ctx, "searching by meaning failed", "site", s.Key, "error", err)
		p.Error = "Search by meaning is not available just now. Search by words instead."
		return v.render(http.StatusServiceUnavailable, "search", p)
	}
}

func (p *searchPage) search(v *visit, crawl *archive.Crawl) error {
	hits, err := v.service.Inventory().Search(v.ctx, crawl, p.Query)
	if err != nil {
		return err
	}
	p.Unsearched, err = v.service.Inventory().Unsearched(v.ctx, crawl, p.Query)
	if err != nil {
		return err
	}
	for _, found := range hits[:min(len(hits), hitsPerPage)] {
		p.Hits = append(p.Hits, hit{found, look.NewLink(crawl.Home, found.URL), snippetParts(found)})
	}
	again := address("search", p.Site.Key) + "&mode=" + string(p.Query.Mode) + "&q=" + url.QueryEscape(p.Query.Text)
	p.Pager = pagerAt(again, p.Query.Offset, hitsPerPage, len(hits) > hitsPerPage)
	return nil
}

func snippetParts(found inventory.Hit) (parts []snippetPart) {
	end := 0
	for _, span := range found.Highlights {
		if end <= span.Start && span.Start < span.End && span.End <= len(found.Snippet) {
			parts = append(parts, snippetPart{found.Snippet[end:span.Start], found.Snippet[span.Start:span.End]})
			end = span.End
		}
	}
	return append(parts, snippetPart{Before: found.Snippet[end:]})
}

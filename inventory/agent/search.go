package agent

import (
	"cmp"
	"context"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// SearchInput is the arguments of search_site_content.
type SearchInput struct {
	Query string `json:"query" jsonschema:"The words to find. A page needs only some of them, but every phrase that is in double quotes."`
	Selection
	Window
}

// SemanticInput is the arguments of semantic_search.
type SemanticInput struct {
	Query string `json:"query" jsonschema:"A question or a description, in any words."`

	Mode inventory.SearchMode `json:"mode,omitempty" jsonschema:"hybrid (the default) ranks by meaning and by words, and finds the most. semantic ranks by meaning alone."`

	Selection
	Window
}

var semanticModes = []inventory.SearchMode{inventory.SearchHybrid, inventory.SearchSemantic}

// SimilarInput is the arguments of find_similar_pages.
type SimilarInput struct {
	URL string `json:"url" jsonschema:"The page's URL or path."`
	Selection
	Window
}

// SearchResult is a page of a ranking. Its total is known only on the last.
type SearchResult struct {
	Provenance
	Paging
	Hits []Hit `json:"hits" jsonschema:"The best first."`
}

// Hit is an [inventory.Hit] without its highlights.
type Hit struct {
	inventory.Page
	Score   float64 `json:"score" jsonschema:"Higher is better. It compares only within one list."`
	Snippet string  `json:"snippet" jsonschema:"Quoted from the page."`
	Copies  int     `json:"copies,omitempty" jsonschema:"How many other URLs have the very same content."`
}

// SearchSiteContent finds pages by their words.
func (t *Tools) SearchSiteContent(ctx context.Context, in SearchInput) (*SearchResult, error) {
	return t.search(ctx, in, inventory.SearchText)
}

// SemanticSearch finds pages by their meaning.
func (t *Tools) SemanticSearch(ctx context.Context, in SemanticInput) (*SearchResult, error) {
	if err := checkChoice("mode", semanticModes, in.Mode); err != nil {
		return nil, err
	}
	return t.search(ctx, SearchInput{in.Query, in.Selection, in.Window}, cmp.Or(in.Mode, inventory.SearchHybrid))
}

func (t *Tools) search(ctx context.Context, in SearchInput, mode inventory.SearchMode) (*SearchResult, error) {
	return ask(ctx, t, question{in.Selection, in.Window, ""}, func(crawl *archive.Crawl) (*SearchResult, error) {
		if strings.TrimSpace(in.Query) == "" {
			return nil, invalidf("query is empty. get_site_inventory lists pages without one.")
		}
		query := inventory.Query{Text: in.Query, Mode: mode, Window: in.oneMore(fewItems)}
		hits, err := t.inv.Search(ctx, crawl, query)
		if err != nil && mode != inventory.SearchText && ctx.Err() == nil {
			safe := strings.TrimSuffix(t.sanitize(ctx, err).Error(), ".")
			return nil, &publicError{text: safe + ". search_site_content needs no embedder, so try that.", cause: err}
		}
		if err != nil {
			return nil, err
		}
		return t.searchResult(ctx, crawl, query, hits, in.Window)
	})
}

// FindSimilarPages finds the pages that are most like one.
func (t *Tools) FindSimilarPages(ctx context.Context, in SimilarInput) (*SearchResult, error) {
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*SearchResult, error) {
		hits, err := t.inv.Similar(ctx, crawl, in.URL, inventory.SimilarOptions{Window: in.oneMore(fewItems)})
		if err != nil {
			return nil, err
		}
		return t.searchResult(ctx, crawl, inventory.Query{}, hits, in.Window)
	})
}

func (t *Tools) searchResult(
	ctx context.Context, crawl *archive.Crawl, query inventory.Query, found []inventory.Hit, w Window,
) (*SearchResult, error) {
	unsearched, err := t.inv.Unsearched(ctx, crawl, query)
	if err != nil {
		return nil, err
	}
	hits := convert(found, func(hit inventory.Hit) Hit { return Hit{hit.Page, hit.Score, hit.Snippet, hit.Copies} })
	out := &SearchResult{Provenance: provenanceOf(crawl)}
	if storeio.IsMinimal(&crawl.Crawl) {
		out.Complete = false // Its shortfall says so already.
	} else {
		out.markIncomplete(unsearched)
	}
	fillFrom(out, &out.Hits, hits, nil, w, fewItems)
	if out.NextOffset == 0 && (len(hits) > 0 || w.Offset == 0) {
		out.Total = new(w.Offset + len(hits))
	}
	return out, nil
}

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
	Query string `json:"query" jsonschema:"Words. A hit needs only some, but every phrase in double quotes."`
	Filter
	Selection
	Window
}

// SemanticInput is the arguments of semantic_search.
type SemanticInput struct {
	Query string `json:"query" jsonschema:"A question or a description, in any words."`

	Mode inventory.SearchMode `json:"mode,omitempty" jsonschema:"Default: hybrid, by meaning and words."`

	Filter
	Selection
	Window
}

var semanticModes = []inventory.SearchMode{inventory.SearchHybrid, inventory.SearchSemantic}

// SimilarInput is the arguments of find_similar_pages.
type SimilarInput struct {
	URL string `json:"url" jsonschema:"URL or path."`
	Selection
	Window
}

// SearchResult is a page of a ranking. Its total is known only on the last.
type SearchResult struct {
	Provenance
	Paging
	// Hits has the best first.
	Hits []Hit `json:"hits"`
}

// Hit is a passage that a search found, with its page. A page may have several. For similar pages it is a whole page.
type Hit struct {
	inventory.Page
	// Score is higher for a better match, and compares only within one list.
	Score float64 `json:"score"`
	// Link is the page's URL with the fragment that leads to the passage.
	Link string `json:"link,omitempty"`
	// Headings are those that the passage stands under, the outermost first.
	Headings []string `json:"headings,omitempty"`
	// Snippet is the whole passage as plain text, or the opening of a similar page.
	Snippet string `json:"snippet" bound:"passage"`
	// Copies is how many other URLs have the very same content.
	Copies int `json:"copies,omitempty"`
}

func passageHit(hit inventory.PassageHit) Hit {
	return Hit{Page: hit.Page, Score: hit.Score, Link: hit.Link, Headings: hit.Headings, Snippet: hit.Text, Copies: hit.Copies}
}

func pageHit(hit inventory.Hit) Hit {
	return Hit{Page: hit.Page, Score: hit.Score, Snippet: hit.Snippet, Copies: hit.Copies}
}

// SearchSiteContent finds passages by their words.
func (t *Tools) SearchSiteContent(ctx context.Context, in SearchInput) (*SearchResult, error) {
	return t.search(ctx, in, inventory.SearchText)
}

// SemanticSearch finds passages by their meaning. If the embedder fails or is slow, it finds them by their words, and the
// result's Shortfall says so.
func (t *Tools) SemanticSearch(ctx context.Context, in SemanticInput) (*SearchResult, error) {
	if err := checkChoice("mode", semanticModes, in.Mode); err != nil {
		return nil, err
	}
	return t.search(ctx, SearchInput{in.Query, in.Filter, in.Selection, in.Window}, cmp.Or(in.Mode, inventory.SearchHybrid))
}

func (t *Tools) search(ctx context.Context, in SearchInput, mode inventory.SearchMode) (*SearchResult, error) {
	return ask(ctx, t, question{in.Selection, in.Window, ""}, func(crawl *archive.Crawl) (*SearchResult, error) {
		if strings.TrimSpace(in.Query) == "" {
			return nil, invalidf("query is empty. get_site_inventory lists pages without one.")
		}
		w := in.ofPassages()
		query := inventory.Query{Text: in.Query, Mode: mode, Filter: in.names(), Window: w.oneMore(usualPassages)}
		hits, fallback, err := t.inv.SearchPassagesWithin(ctx, crawl, query, inventory.DefaultSearchWait)
		if err != nil {
			return nil, err
		}
		return t.searchResult(ctx, crawl, query, convert(hits, passageHit), w, t.describeFallback(ctx, fallback))
	})
}

// describeFallback says why only the words were matched, or is empty. Under a scope, only the log gets the embedder's error.
func (t *Tools) describeFallback(ctx context.Context, fallback *inventory.Fallback) string {
	if fallback == nil {
		return ""
	}
	why := "only the words were matched, as " + fallback.Reason
	if fallback.Err == nil {
		return why
	}
	t.config.Logger.ErrorContext(ctx, "searching by meaning failed", "error", fallback.Err)
	if t.config.Scope != nil {
		return why
	}
	return why + ": " + fallback.Err.Error()
}

// FindSimilarPages finds the pages that are most like one.
func (t *Tools) FindSimilarPages(ctx context.Context, in SimilarInput) (*SearchResult, error) {
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*SearchResult, error) {
		hits, err := t.inv.Similar(ctx, crawl, in.URL, inventory.SimilarOptions{Window: in.oneMore(fewItems)})
		if err != nil {
			return nil, err
		}
		return t.searchResult(ctx, crawl, inventory.Query{}, convert(hits, pageHit), in.Window, "")
	})
}

func (t *Tools) searchResult(
	ctx context.Context, crawl *archive.Crawl, query inventory.Query, hits []Hit, w Window, fallback string,
) (*SearchResult, error) {
	unsearched, err := t.inv.Unsearched(ctx, crawl, query)
	if err != nil {
		return nil, err
	}
	out := &SearchResult{Provenance: provenanceOf(crawl)}
	out.markIncomplete(fallback)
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

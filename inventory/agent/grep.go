package agent

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const longestPattern = 2000

// GrepInput is the arguments of search_page_source.
type GrepInput struct {
	Pattern string `json:"pattern" jsonschema:"RE2. (?i) ignores case."`
	Missing bool   `json:"missing,omitempty" jsonschema:"List the pages that lack it."`
	Filter
	Selection
	Window
}

// GrepResult is the pages whose HTML has a pattern, or lacks it, in order of URL.
type GrepResult struct {
	Provenance
	Paging
	// Searched counts the pages whose HTML was read, apart from utility pages.
	Searched int `json:"searched"`
	// Utility counts the utility pages that would have been listed.
	Utility int `json:"utility,omitempty"`
	// Unread has the first five pages whose HTML was not kept. The shortfall counts them all.
	Unread []inventory.GrepPage `json:"unread,omitempty"`
	Pages  []inventory.GrepPage `json:"pages"`
}

// SearchPageSource lists the pages whose HTML has a pattern, or lacks it.
func (t *Tools) SearchPageSource(ctx context.Context, in GrepInput) (*GrepResult, error) {
	if len(in.Pattern) > longestPattern {
		return nil, invalidf("pattern cannot be over %d bytes.", longestPattern)
	}
	query := inventory.GrepQuery{Pattern: in.Pattern, Filter: in.names()}
	if err := query.Validate(); err != nil {
		return nil, invalidf("%v.", err)
	}
	return ask(ctx, t, question{in.Selection, in.Window, ""}, func(crawl *archive.Crawl) (*GrepResult, error) {
		tally := inventory.GrepTally{Missing: in.Missing}
		var pages []inventory.GrepPage
		for page, err := range t.inv.Grep(ctx, crawl, query) {
			if err != nil {
				return nil, err
			}
			if tally.Add(page) && tally.Listed > in.Offset && len(pages) <= mostItems {
				pages = append(pages, page)
			}
		}
		out := &GrepResult{Provenance: provenanceOf(crawl), Searched: tally.Searched, Utility: tally.Utility}
		if tally.Unread > 0 {
			out.Unread = first(tally.FirstUnread, 5)
			out.markIncomplete("no HTML was kept for " + textutil.Plural(tally.Unread, "page") + ", which may have it or lack it")
		}
		return fillFrom(out, &out.Pages, pages, &tally.Listed, in.Window, manyItems), nil
	})
}

package agent

import (
	"context"
	"errors"

	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// SuggestInput is the arguments of suggest_internal_links.
type SuggestInput struct {
	URL  string `json:"url,omitempty" jsonschema:"Only links to this URL or path. Default: to the pages that most need them."`
	From string `json:"from,omitempty" jsonschema:"Only links to add on the page at this URL or path."`
	Selection
	Window
}

// SuggestResult is a page of the links that a site could add.
type SuggestResult struct {
	Provenance
	Unknown string `json:"unknown,omitempty" jsonschema:"What the crawl missed, such as links to a target."`
	WhyNone string `json:"why_none,omitempty"`

	UnmatchedTotal int `json:"unmatched_total" jsonschema:"How many cut-off pages no sentence names, so that one has to be written."`

	Unmatched []inventory.Page `json:"unmatched,omitempty" jsonschema:"The first five of those, at offset 0. find_orphan_pages lists the rest."`

	Paging
	Suggestions []Suggestion `json:"suggestions" jsonschema:"The neediest targets first."`
}

// Suggestion is an [inventory.Suggestion] in short.
type Suggestion struct {
	Source         string         `json:"source" jsonschema:"The page to edit."`
	Sentence       string         `json:"sentence" jsonschema:"Quoted from the source."`
	Anchor         string         `json:"anchor" jsonschema:"The words of the sentence to link."`
	Target         inventory.Page `json:"target" jsonschema:"The page to link to, as it stands now."`
	Need           inventory.Need `json:"need,omitempty" jsonschema:"Why the target should have more links."`
	DepthAfter     *int           `json:"depth_after" jsonschema:"The target's depth with this link alone."`
	LinkScoreAfter float64        `json:"link_score_after"`
	Unknown        string         `json:"unknown,omitempty" jsonschema:"Why the link may be there already."`
}

// SuggestInternalLinks finds sentences that name a related page without linking to it.
func (t *Tools) SuggestInternalLinks(ctx context.Context, in SuggestInput) (*SuggestResult, error) {
	url := in.URL
	if url == "" || url[0] == '/' {
		url = in.From
	}
	return ask(ctx, t, question{in.Selection, in.Window, url}, func(crawl *archive.Crawl) (*SuggestResult, error) {
		options := inventory.SuggestOptions{Target: in.URL, Source: in.From, Window: in.oneMore(fewItems)}
		report, err := t.inv.SuggestLinks(ctx, crawl, options)
		if unfit, ok := errors.AsType[*inventory.UnfitPageError](err); ok {
			return nil, invalidf("No link can be suggested: %s %s.", quote(unfit.URL), unfit.Reason)
		}
		if err != nil {
			return nil, err
		}
		out := &SuggestResult{
			Provenance: provenanceOf(crawl), Unknown: report.Unknown, WhyNone: report.WhyNone, UnmatchedTotal: report.UnmatchedTotal,
		}
		out.markIncomplete(report.CutText)
		if in.Offset == 0 {
			out.Unmatched = first(report.Unmatched, 5)
		}
		suggestions := convert(report.Suggestions, func(s inventory.Suggestion) Suggestion {
			return Suggestion{s.Source.URL, s.Sentence, s.Anchor, s.Target, s.Need, s.DepthAfter, s.LinkScoreAfter, s.Unknown}
		})
		return fillFrom(out, &out.Suggestions, suggestions, new(report.Total), in.Window, fewItems), nil
	})
}

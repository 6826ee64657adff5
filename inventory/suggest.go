package inventory

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/suggest"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const maxUnmatched = 20

// SuggestOptions narrow down link suggestions. With neither page, only targets that have a [Need] are given.
type SuggestOptions struct {
	// Target is the URL or path of the page to be linked to. Default: any.
	Target string `json:"target,omitempty"`
	// Source is the URL or path of the page that is to have the links. Default: any.
	Source string `json:"source,omitempty"`
	Window
}

// Need is why a page should have more links. A page with several has the first.
type Need string

// The needs, the most pressing first.
const (
	NeedOrphan      Need = "orphan"      // no page links to it
	NeedUnreachable Need = "unreachable" // only pages that are cut off from the homepage do
	NeedDeep        Need = "deep"        // it is 4 clicks or more from the homepage
	NeedBuried      Need = "buried"      // its link score is under 5
	NeedFewInbound  Need = "few_inbound" // one or two pages link to it
	NeedNone        Need = "none"
)

// Suggestion is a link that could be made of words that a page already has.
type Suggestion struct {
	// Source and Target are as they stand without the link.
	Source Page `json:"source"`
	Target Page `json:"target"`
	Need   Need `json:"need"`
	// Sentence is quoted from the source's text. Anchor is the words to link, which are the bytes AnchorAt of it.
	Sentence string       `json:"sentence"`
	Anchor   string       `json:"anchor"`
	AnchorAt storage.Span `json:"anchor_at"`
	// DepthAfter and LinkScoreAfter are what the target would have if this link alone were added.
	DepthAfter     *int    `json:"depth_after"`
	LinkScoreAfter float64 `json:"link_score_after"`
	// Unknown is set if the source's content links to a URL that was not read, so that the link may be there already.
	Unknown string `json:"unknown,omitempty"`
}

// SuggestionReport is a window on the links that a site could add.
type SuggestionReport struct {
	// Suggestions are in order of need. Total counts those outside the window too.
	Suggestions []Suggestion `json:"suggestions"`
	Total       int          `json:"total"`
	// WhyNone is set if Total is 0, and says why.
	WhyNone string `json:"why_none,omitempty"`
	// Unmatched are the first 20 orphaned or unreachable pages for which no sentence was found, so that one has to
	// be written. UnmatchedTotal counts them all. With a Source there are none, and with a Target only that page can be one.
	Unmatched      []Page `json:"unmatched"`
	UnmatchedTotal int    `json:"unmatched_total"`
	// CutText is set if some pages' text goes on past what the crawl kept, where there may be more sentences to link.
	CutText string `json:"cut_text,omitempty"`
	// Unknown is set if the crawl kept no text or may have missed links, and says why. A target may then be less
	// needy than it seems, and no orphan at all.
	Unknown string `json:"unknown,omitempty"`
}

// UnfitPageError is a page that was asked for as an end of a link, and cannot be one. It matches [sitewalk.ErrInvalid].
type UnfitPageError struct {
	URL string
	// Reason follows the URL in a sentence, as "is not indexable (noindex)" does. It has no text of the site's.
	Reason string
}

func (e *UnfitPageError) Error() string {
	return fmt.Sprintf("no link can be suggested: %s %s", e.URL, e.Reason)
}

// Unwrap returns [sitewalk.ErrInvalid].
func (e *UnfitPageError) Unwrap() error { return sitewalk.ErrInvalid }

// SuggestLinks finds sentences that name a related page without linking to it. It needs the crawl's vectors:
// see [Inventory.Embed]. A Target that search engines cannot use, or a Source whose links would not count, gives
// an [*UnfitPageError].
func (inv *Inventory) SuggestLinks(ctx context.Context, crawl *archive.Crawl, options SuggestOptions) (*SuggestionReport, error) {
	s, err := inv.openWindow(ctx, crawl, &options.Window)
	if err != nil {
		return nil, err
	}
	target, err := s.FindOptional(ctx, options.Target)
	if err != nil {
		return nil, err
	}
	source, err := s.FindOptional(ctx, options.Source)
	if err != nil {
		return nil, err
	}
	finder, err := s.suggestions.Get(ctx, func() (*suggest.Finder, error) { return suggest.NewFinder(ctx, s.Source) })
	if err != nil {
		return nil, err
	}
	from, to := finder.Page(source), finder.Page(target)
	if to != nil && to.NotTarget != "" {
		return nil, &UnfitPageError{to.URL, to.NotTarget}
	}
	if from != nil && from.NotSource != "" {
		return nil, &UnfitPageError{from.URL, from.NotSource}
	}
	chosen := finder.Choose(from, to)
	report := &SuggestionReport{Total: len(chosen), Unmatched: []Page{}, Unknown: s.missedLinksOrText()}
	if len(chosen) == 0 {
		report.WhyNone = finder.WhyNone(from, to)
	}
	if from == nil && !s.Minimal {
		unmatched := finder.Unmatched(to)
		report.UnmatchedTotal = len(unmatched)
		report.Unmatched = lists.Map(inWindow(unmatched, Window{Limit: maxUnmatched}), pageOf)
	}
	if report.CutText, err = s.CutMain(ctx); err != nil {
		return nil, err
	}
	if report.Suggestions, err = describeCandidates(ctx, finder, inWindow(chosen, options.Window)); err != nil {
		return nil, err
	}
	return report, nil
}

// missedLinksOrText says why an answer that needs both may be wrong, or is empty.
func (s *cachedCrawl) missedLinksOrText() string {
	if s.Minimal {
		return assess.JoinReasons("the crawl did not keep the text of pages", s.HiddenLinks())
	}
	return s.HiddenLinks()
}

func describeCandidates(ctx context.Context, finder *suggest.Finder, candidates []suggest.Candidate) ([]Suggestion, error) {
	needs := []Need{
		suggest.Orphan: NeedOrphan, suggest.Unreachable: NeedUnreachable, suggest.Deep: NeedDeep,
		suggest.Buried: NeedBuried, suggest.FewInbound: NeedFewInbound, suggest.None: NeedNone,
	}
	suggestions := []Suggestion{}
	for _, c := range candidates {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		suggestions = append(suggestions, Suggestion{
			Source: pageOf(c.Source.Row), Target: pageOf(c.Target.Row), Need: needs[c.Target.Need()],
			Sentence: c.Sentence, Anchor: c.Sentence[c.Anchor.Start:c.Anchor.End], AnchorAt: c.Anchor,
			DepthAfter: c.DepthWithLink(), LinkScoreAfter: finder.ScoreWithLink(c), Unknown: finder.UnreadLink(c.Source),
		})
	}
	return suggestions, nil
}

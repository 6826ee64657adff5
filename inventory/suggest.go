package inventory

import (
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// maxUnmatched is how many of the pages without a suggestion are listed.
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

// SuggestLinks finds sentences that name a related page without linking to it. It needs the crawl's vectors:
// see [Inventory.Embed]. A Target that search engines cannot use, or a Source whose links would not count, gives
// an [*UnfitPageError].
func (inv *Inventory) SuggestLinks(ctx context.Context, crawl *archive.Crawl, options SuggestOptions) (*SuggestionReport, error) {
	window, err := options.resolve()
	if err != nil {
		return nil, err
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	to, err := inv.findPageOrAny(ctx, s, options.Target)
	if err != nil {
		return nil, err
	}
	from, err := inv.findPageOrAny(ctx, s, options.Source)
	if err != nil {
		return nil, err
	}
	leads, err := inv.linkLeads(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := leads.checkEnds(from, to); err != nil {
		return nil, err
	}
	chosen := leads.choose(from, to)
	report := &SuggestionReport{Total: len(chosen), Unmatched: []Page{}}
	if len(chosen) == 0 {
		report.WhyNone = leads.whyNone(from, to)
	}
	if from == snapshot.AnyPage && !s.Minimal {
		unmatched := leads.unmatched(to)
		report.UnmatchedTotal = len(unmatched)
		for _, page := range unmatched[:min(len(unmatched), maxUnmatched)] {
			report.Unmatched = append(report.Unmatched, pageOf(s.Pages[page]))
		}
	}
	report.Unknown = s.textDoubt()
	if report.CutText, err = s.CutText(ctx); err != nil {
		return nil, err
	}
	if report.Suggestions, err = leads.describe(ctx, inWindow(chosen, window)); err != nil {
		return nil, err
	}
	return report, nil
}

func (l *linkLeads) checkEnds(from, to int) error {
	switch {
	case to != snapshot.AnyPage && l.unfit.asTarget[to] != "":
		return &UnfitPageError{l.Pages[to].URL, l.unfit.asTarget[to]}
	case from != snapshot.AnyPage && l.unfit.asSource[from] != "":
		return &UnfitPageError{l.Pages[from].URL, l.unfit.asSource[from]}
	}
	return nil
}

// whyNone says why there is no lead between two pages, either of which may be snapshot.AnyPage.
func (l *linkLeads) whyNone(from, to int) string {
	isTarget := func(row model.LinkUse) bool {
		target := l.likelyTarget(&l.links.Forms[row.Form])
		return target >= 0 && l.twins.alike(target, to)
	}
	switch {
	case l.Minimal:
		return "there is no text to look in"
	case to == snapshot.AnyPage:
	case from != snapshot.AnyPage:
		if slices.ContainsFunc(l.links.ByPage[from], isTarget) {
			return "the source already links to the target"
		}
	case l.Pages[to].Graph.Inbound >= max(1, len(l.Pages)-1):
		return "every other page already links to the target, if only from a menu or a footer"
	case l.namedAndLinked[l.twins.address[to]]:
		return "the pages that clearly name the target already link to it, if only from a menu or a footer"
	}
	return "no sentence was found that clearly calls for such a link"
}

// textDoubt is HiddenLinks for an answer that needs the text of pages too.
func (s *cachedCrawl) textDoubt() string {
	doubt := s.HiddenLinks()
	if s.Minimal {
		doubt = assess.JoinReasons("the crawl did not keep the text of pages", doubt)
	}
	return doubt
}

// describe quotes the sentences of some leads, and predicts what each would gain.
func (l *linkLeads) describe(ctx context.Context, leads []linkLead) ([]Suggestion, error) {
	sources := make([]int, len(leads))
	for i := range leads {
		sources[i] = leads[i].source
	}
	suggestions := make([]Suggestion, 0, len(leads))
	for c, err := range l.Read(ctx, l.Select(sources), model.Text) {
		if err != nil {
			return nil, err
		}
		lead := leads[len(suggestions)]
		target := l.Pages[lead.target]
		sentence := strings.Clone(c.Text[lead.sentence.Start:lead.sentence.End])
		at := storage.Span{Start: lead.anchor.Start - lead.sentence.Start, End: lead.anchor.End - lead.sentence.Start}
		suggestions = append(suggestions, Suggestion{
			Source: pageOf(c.Row), Target: pageOf(target), Need: needOf(target.Graph),
			Sentence: sentence, Anchor: sentence[at.Start:at.End], AnchorAt: at,
			DepthAfter: depthWithLink(c.Graph, target.Graph), LinkScoreAfter: l.flow.scoreWithLink(lead.source, lead.target),
			Unknown: l.sourceDoubt(lead.source),
		})
	}
	return suggestions, nil
}

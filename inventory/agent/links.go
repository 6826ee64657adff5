package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/checked"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// InboundInput is the arguments of get_inbound_links.
type InboundInput struct {
	URL         string `json:"url" jsonschema:"URL or path, even a broken one."`
	ContentOnly bool   `json:"content_only,omitempty" jsonschema:"Leave out menus and footers."`
	Selection
	Window
}

// OutboundInput is the arguments of get_outbound_links.
type OutboundInput struct {
	URL          string `json:"url,omitempty" jsonschema:"URL or path."`
	ContentOnly  bool   `json:"content_only,omitempty" jsonschema:"Leave out menus and footers."`
	InternalOnly bool   `json:"internal_only,omitempty" jsonschema:"Leave out other sites."`
	BrokenOnly   bool   `json:"broken_only,omitempty" jsonschema:"Only the broken."`
	// Check and Verdict each ask for References in place of Links, and without URL for those of the whole site.
	Check   storage.Check   `json:"check,omitempty" jsonschema:"Default: both."`
	Verdict storage.Verdict `json:"verdict,omitempty" jsonschema:"unknown may work."`
	Selection
	Window
}

// LinksResult is a page of the links to a URL, or of those on it.
type LinksResult struct {
	Provenance
	URL            string `json:"url,omitempty"`
	RedirectedFrom string `json:"redirected_from,omitempty"`
	// Unknown says why there may be more links than these, or more to them.
	Unknown string `json:"unknown,omitempty"`
	Paging
	Links []Link `json:"links,omitzero"`
	// References stands in place of Links if a check or a verdict was given. The worst come first.
	References []Reference `json:"references,omitzero"`
}

// Link is an [inventory.PageLink], without the fields that repeat the question.
type Link struct {
	// Source is the page that has it, unless that is url.
	Source string `json:"source,omitempty"`
	// Target is the URL that it names, unless that is url.
	Target string `json:"target,omitempty"`
	Anchor string `json:"anchor"`
	// Content is false for a link of a menu or another template.
	Content bool           `json:"content"`
	Region  storage.Region `json:"region,omitempty"`
	Rel     string         `json:"rel,omitempty"`
	// External is true if it leaves the site.
	External bool `json:"external,omitempty"`
	// Verdict is what a check made of an outside URL or a file, if one requested it.
	Verdict storage.Verdict `json:"verdict,omitempty"`
	// Repeats is how many more times the page has it.
	Repeats int `json:"repeats,omitempty"`
	// Outcome is what became of the target, if the crawl met it.
	Outcome storage.Outcome `json:"outcome,omitempty"`
	// Status is the target's HTTP status, unless it is ok.
	Status int `json:"status,omitempty"`
	// FinalURL is where the target redirects to.
	FinalURL string `json:"final_url,omitempty"`
}

// GetInboundLinks lists the links that lead to a URL.
func (t *Tools) GetInboundLinks(ctx context.Context, in InboundInput) (*LinksResult, error) {
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*LinksResult, error) {
		found, err := t.inv.InboundLinks(ctx, crawl, in.URL, inventory.LinkOptions{ContentOnly: in.ContentOnly})
		if err != nil {
			return nil, err
		}
		return linksResult(crawl, found, nil, in.Window, true), nil
	})
}

// GetOutboundLinks lists the links on a page, or the assets and outside URLs of a page or of the site.
func (t *Tools) GetOutboundLinks(ctx context.Context, in OutboundInput) (*LinksResult, error) {
	if err := cmp.Or(checkChoice("check", checks, in.Check), checkChoice("verdict", checked.Verdicts(), in.Verdict)); err != nil {
		return nil, err
	}
	list := t.listLinks
	switch wantsReferences := in.Check != "" || in.Verdict != ""; {
	case wantsReferences && (in.ContentOnly || in.InternalOnly):
		return nil, invalidf("content_only and internal_only are for links, and cannot be given with check or verdict.")
	case wantsReferences:
		list = t.listReferences
	case in.URL == "":
		return nil, invalidf("Give a url for its links, or check or verdict for the whole site's assets and outside links.")
	}
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*LinksResult, error) {
		return list(ctx, crawl, in)
	})
}

func (t *Tools) listLinks(ctx context.Context, crawl *archive.Crawl, in OutboundInput) (*LinksResult, error) {
	source, err := locate.Page(ctx, t.store, crawl, in.URL)
	if err != nil {
		return nil, err
	}
	found, err := t.inv.OutboundLinks(ctx, crawl, in.URL, inventory.LinkOptions{ContentOnly: in.ContentOnly, InternalOnly: in.InternalOnly})
	if err != nil {
		return nil, err
	}
	verdicts, err := checked.ByURL(ctx, crawl)
	if err != nil {
		return nil, err
	}
	found.Links = keep(found.Links, func(link inventory.PageLink) bool {
		return !in.BrokenOnly || slices.Contains(source.Graph.BrokenLinks, link.Target) || verdicts[link.Target] == storage.VerdictDead
	})
	if in.BrokenOnly && !in.InternalOnly {
		found.Unknown = assess.JoinReasons(found.Unknown, listing.CheckGaps(&crawl.Crawl, storage.CheckOutside))
	}
	return linksResult(crawl, found, verdicts, in.Window, false), nil
}

func linksResult(
	crawl *archive.Crawl, found *inventory.PageLinks, verdicts map[string]storage.Verdict, w Window, inbound bool,
) *LinksResult {
	links := convert(found.Links, func(link inventory.PageLink) Link {
		if !inbound {
			link.Source = ""
		} else if link.Target == found.URL {
			link.Target = ""
			link.Outcome = ""
		}
		if link.Outcome == storage.OutcomeOK || link.Target == "" {
			link.Status = 0
		}
		return Link{
			Source: link.Source, Target: link.Target, Anchor: link.Anchor, Content: link.Content, Region: link.Region, Rel: link.Rel,
			External: !link.Internal, Repeats: max(link.Count-1, 0), Outcome: link.Outcome, Status: link.Status, FinalURL: link.FinalURL,
			Verdict: verdicts[link.Target],
		}
	})
	out := &LinksResult{Provenance: provenanceOf(crawl), URL: found.URL, RedirectedFrom: found.RedirectedFrom, Unknown: found.Unknown}
	return fill(out, &out.Links, links, w, manyItems)
}

// OrphanKind is which list of an [inventory.OrphanReport] a page is in.
type OrphanKind string

// The kinds.
const (
	OrphanUnlinked     OrphanKind = "orphan"
	OrphanUnreachable  OrphanKind = "unreachable"
	OrphanNotIndexable OrphanKind = "not_indexable"
)

var orphanKinds = []OrphanKind{OrphanUnlinked, OrphanUnreachable, OrphanNotIndexable}

// OrphansInput is the arguments of find_orphan_pages.
type OrphansInput struct {
	Kind OrphanKind `json:"kind,omitempty" jsonschema:"orphan: no page links to it. unreachable: only cut-off pages do. not_indexable: either, but kept out of search, likely on purpose."`

	Selection
	Window
}

// OrphansResult is a page of those that links do not lead to.
type OrphansResult struct {
	Provenance
	// Certain is false if these are only candidates and there may be others.
	Certain bool `json:"certain"`
	// Unknown says why it is not certain.
	Unknown      string `json:"unknown,omitempty"`
	Caveat       string `json:"caveat,omitempty"`
	Orphans      int    `json:"orphans"`
	Unreachable  int    `json:"unreachable"`
	NotIndexable int    `json:"not_indexable"`
	Paging
	Pages []Orphan `json:"pages"`
}

// Orphan is a page that links do not lead to from the homepage.
type Orphan struct {
	inventory.Orphan
	Kind OrphanKind `json:"kind"`
}

// FindOrphanPages lists the pages that links do not lead to from the homepage.
func (t *Tools) FindOrphanPages(ctx context.Context, in OrphansInput) (*OrphansResult, error) {
	if err := checkChoice("kind", orphanKinds, in.Kind); err != nil {
		return nil, err
	}
	return ask(ctx, t, question{in.Selection, in.Window, ""}, func(crawl *archive.Crawl) (*OrphansResult, error) {
		report, err := t.inv.Orphans(ctx, crawl, inventory.OrphanOptions{Window: inventory.Window{Limit: sitewalk.NoLimit}})
		if err != nil {
			return nil, err
		}
		var pages []Orphan
		for i, list := range [][]inventory.Orphan{report.Orphans, report.Unreachable, report.NotIndexable} {
			if kind := orphanKinds[i]; in.Kind == "" || in.Kind == kind {
				pages = append(pages, convert(list, func(page inventory.Orphan) Orphan { return Orphan{page, kind} })...)
			}
		}
		out := &OrphansResult{
			Provenance: provenanceOf(crawl), Certain: report.Certain, Unknown: report.Unknown, Caveat: report.Caveat,
			Orphans: len(report.Orphans), Unreachable: len(report.Unreachable), NotIndexable: len(report.NotIndexable),
		}
		return fill(out, &out.Pages, pages, in.Window, manyItems), nil
	})
}

// SuggestInput is the arguments of suggest_internal_links.
type SuggestInput struct {
	URL  string `json:"url,omitempty" jsonschema:"Only links to this URL or path."`
	From string `json:"from,omitempty" jsonschema:"Only links to add on this page."`
	Selection
	Window
}

// SuggestResult is a page of the links that a site could add.
type SuggestResult struct {
	Provenance
	// Unknown says what the crawl missed, such as links to a target.
	Unknown string `json:"unknown,omitempty"`
	WhyNone string `json:"why_none,omitempty"`
	// UnmatchedTotal is how many cut-off pages no sentence names, so that one has to be written.
	UnmatchedTotal int `json:"unmatched_total"`
	// Unmatched has the first five of those, at offset 0. find_orphan_pages lists the rest.
	Unmatched []inventory.Page `json:"unmatched,omitempty"`

	Paging
	// Suggestions has the neediest targets first.
	Suggestions []Suggestion `json:"suggestions"`
}

// Suggestion is an [inventory.Suggestion] in short.
type Suggestion struct {
	// Source is the page to edit.
	Source string `json:"source"`
	// Sentence is quoted from the source.
	Sentence string `json:"sentence"`
	// Anchor is the words of the sentence to link.
	Anchor string `json:"anchor"`
	// Target is the page to link to, as it stands now.
	Target inventory.Page `json:"target"`
	// Need says why the target should have more links.
	Need inventory.Need `json:"need,omitempty"`
	// DepthAfter is the target's depth with this link alone.
	DepthAfter     *int    `json:"depth_after"`
	LinkScoreAfter float64 `json:"link_score_after"`
	// Unknown says why the link may be there already.
	Unknown string `json:"unknown,omitempty"`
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

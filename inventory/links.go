package inventory

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// LinkOptions choose among a page's links. The zero value chooses all.
type LinkOptions struct {
	// ContentOnly leaves out the links of menus and other templates; see [PageLink.Content]. Default: false.
	ContentOnly bool `json:"content_only,omitempty"`
	// InternalOnly leaves out the links that leave the site. It is for [Inventory.OutboundLinks], since every
	// inbound link is internal. Default: false.
	InternalOnly bool `json:"internal_only,omitempty"`
}

// PageLink is a link from one page to another URL. Those on a page that differ only in their fragments are one.
type PageLink struct {
	Source string `json:"source"`
	// Target is the URL that the link names, normalised.
	Target string `json:"target"`
	// Anchor, Region, Rel, Kind and Internal are as in [storage.Link].
	Anchor   string           `json:"anchor"`
	Region   storage.Region   `json:"region,omitempty"`
	Rel      string           `json:"rel,omitempty"`
	Kind     storage.LinkKind `json:"kind"`
	Internal bool             `json:"internal"`
	// Content is true for a link of the page's own. It is false for one in a nav, header, aside or footer,
	// one that most pages repeat, and a step such as "Next".
	Content bool `json:"content"`
	// Count is how many times the page has it.
	Count int `json:"count"`
	// Outcome, Reason and Status are Target's, as in [storage.Page]. They are empty if the crawl has no
	// record of it, as for another site or an image.
	Outcome storage.Outcome `json:"outcome,omitempty"`
	Reason  storage.Reason  `json:"reason,omitempty"`
	Status  int             `json:"status,omitempty"`
	// FinalURL is set if Target redirects.
	FinalURL string `json:"final_url,omitempty"`
}

// PageLinks are the links to a URL, or those on it.
type PageLinks struct {
	// URL is where the URL that was asked for leads. RedirectedFrom is that one, if it differs.
	URL            string     `json:"url"`
	RedirectedFrom string     `json:"redirected_from,omitempty"`
	Links          []PageLink `json:"links"`
	// Unknown says why there may be more links than these, or more to them. It is empty otherwise.
	Unknown string `json:"unknown,omitempty"`
}

const onlyTargetsKept = "the crawl kept only the targets of internal links, not their text or where they stand"

// InboundLinks returns the links on other pages that lead to a URL or path, directly or through redirects.
// It may be any URL that the crawl has a record of, such as a broken one. Content links come first, and
// then those on the pages with the best link scores. Those to a page of content leave out the utility pages that the link graph does.
func (inv *Inventory) InboundLinks(ctx context.Context, crawl *archive.Crawl, url string, options LinkOptions) (*PageLinks, error) {
	s, t, result, err := inv.startLinks(ctx, crawl, url)
	if err != nil {
		return nil, err
	}
	leadsThere := make([]bool, t.Len())
	for i := range leadsThere {
		form := t.Form(int32(i))
		row := s.NonPage(form.URL)
		leadsThere[i] = form.URL == result.URL || form.Internal && row != nil && row.FinalURL == result.URL
	}
	sources := s.Pages
	if s.Row(result.URL).IsContent() {
		sources = model.Filter(sources, (*model.Row).LinksCount)
	}
	var templates []PageLink
	for _, page := range snapshot.BestLinkedFirst(sources) {
		for _, link := range s.linksOn(t, page, func(use model.LinkUse) bool { return leadsThere[use.Form] }) {
			if link.Content {
				result.Links = append(result.Links, link)
			} else if !options.ContentOnly {
				templates = append(templates, link)
			}
		}
	}
	result.Links = append(result.Links, templates...)
	result.Unknown = s.HiddenLinks()
	if s.Minimal {
		result.Unknown = assess.JoinReasons(result.Unknown, onlyTargetsKept)
	}
	return result, nil
}

// OutboundLinks returns the links on the page at a URL or path, in the page's order, each with what became
// of its target. Links to a part of the same page are left out.
func (inv *Inventory) OutboundLinks(ctx context.Context, crawl *archive.Crawl, url string, options LinkOptions) (*PageLinks, error) {
	s, t, result, err := inv.startLinks(ctx, crawl, url)
	if err != nil {
		return nil, err
	}
	page := s.Landing(result.URL)
	if page == nil {
		result.Unknown = "no page was read at this URL"
		return result, nil
	}
	result.Links = append(result.Links, s.linksOn(t, page, func(use model.LinkUse) bool {
		return (use.InContent || !options.ContentOnly) && (t.Form(use.Form).Internal || !options.InternalOnly)
	})...)
	if page.LinksOmitted > 0 {
		result.Unknown = fmt.Sprintf("the page has %d more links than were kept", page.LinksOmitted)
	} else if s.Minimal {
		result.Unknown = onlyTargetsKept
	}
	return result, nil
}

func (inv *Inventory) startLinks(ctx context.Context, crawl *archive.Crawl, url string) (
	*cachedCrawl, *model.LinkTable, *PageLinks, error,
) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, nil, nil, err
	}
	found, err := locate.Record(ctx, inv.store, crawl, url)
	if err != nil {
		return nil, nil, nil, err
	}
	t, err := s.LinkTable(ctx)
	return s, t, &PageLinks{URL: found.URL, RedirectedFrom: found.RedirectedFrom, Links: []PageLink{}}, err
}

func (s *cachedCrawl) linksOn(t *model.LinkTable, page *model.Row, wanted func(model.LinkUse) bool) (links []PageLink) {
	seen := map[model.LinkKey]int{}
	for use, form := range t.On(page) {
		if !wanted(use) {
			continue
		}
		key := form.LinkKey
		key.HasFragment = false
		if i, ok := seen[key]; ok {
			links[i].Count += int(use.Count)
			links[i].Content = links[i].Content || use.InContent
			continue
		}
		link := PageLink{
			Source: page.URL, Target: form.URL, Anchor: form.Anchor, Region: form.Region, Rel: form.Rel,
			Kind: form.Kind, Internal: form.Internal, Content: use.InContent, Count: int(use.Count),
		}
		if row := s.NonPage(form.URL); row != nil && form.Internal {
			link.Outcome = row.Outcome
			link.Reason = row.Reason
			link.Status = row.Status
			if row.FinalURL != form.URL {
				link.FinalURL = row.FinalURL
			}
		} else if form.Target != nil {
			link.Outcome, link.Status = storage.OutcomeOK, form.Target.Status
		}
		seen[key] = len(links)
		links = append(links, link)
	}
	return links
}

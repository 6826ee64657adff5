package agent

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// InboundInput is the arguments of get_inbound_links.
type InboundInput struct {
	URL         string `json:"url" jsonschema:"The URL or path that is linked to. It may be a broken one."`
	ContentOnly bool   `json:"content_only,omitempty" jsonschema:"Leave out the links of menus, footers and other templates."`
	Selection
	Window
}

// OutboundInput is the arguments of get_outbound_links.
type OutboundInput struct {
	URL          string `json:"url" jsonschema:"The URL or path of the page that has the links."`
	ContentOnly  bool   `json:"content_only,omitempty" jsonschema:"Leave out the links of menus, footers and other templates."`
	InternalOnly bool   `json:"internal_only,omitempty" jsonschema:"Leave out the links to other sites."`
	BrokenOnly   bool   `json:"broken_only,omitempty" jsonschema:"Only the links that end at a broken URL of the site."`
	Selection
	Window
}

// LinksResult is a page of the links to a URL, or of those on it.
type LinksResult struct {
	Provenance
	URL            string `json:"url"`
	RedirectedFrom string `json:"redirected_from,omitempty"`
	Unknown        string `json:"unknown,omitempty" jsonschema:"Why there may be more links than these, or more to them."`
	Paging
	Links []Link `json:"links"`
}

// Link is an [inventory.PageLink], without the fields that repeat the question.
type Link struct {
	Source   string          `json:"source,omitempty" jsonschema:"The page that has it, unless that is url."`
	Target   string          `json:"target,omitempty" jsonschema:"The URL that it names, unless that is url."`
	Anchor   string          `json:"anchor"`
	Content  bool            `json:"content" jsonschema:"False for a link of a menu or another template."`
	Region   storage.Region  `json:"region,omitempty"`
	Rel      string          `json:"rel,omitempty"`
	External bool            `json:"external,omitempty" jsonschema:"It leaves the site, and was not checked."`
	Repeats  int             `json:"repeats,omitempty" jsonschema:"How many more times the page has it."`
	Outcome  storage.Outcome `json:"outcome,omitempty" jsonschema:"What became of the target, if the crawl met it."`
	Status   int             `json:"status,omitempty" jsonschema:"The target's HTTP status, unless it is ok."`
	FinalURL string          `json:"final_url,omitempty" jsonschema:"Where the target redirects to."`
}

// GetInboundLinks lists the links that lead to a URL.
func (t *Tools) GetInboundLinks(ctx context.Context, in InboundInput) (*LinksResult, error) {
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*LinksResult, error) {
		found, err := t.inv.InboundLinks(ctx, crawl, in.URL, inventory.LinkOptions{ContentOnly: in.ContentOnly})
		if err != nil {
			return nil, err
		}
		return linksResult(crawl, found, in.Window, true), nil
	})
}

// GetOutboundLinks lists the links on a page.
func (t *Tools) GetOutboundLinks(ctx context.Context, in OutboundInput) (*LinksResult, error) {
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*LinksResult, error) {
		source, err := locate.Page(ctx, t.store, crawl, in.URL)
		if err != nil {
			return nil, err
		}
		options := inventory.LinkOptions{ContentOnly: in.ContentOnly, InternalOnly: in.InternalOnly}
		found, err := t.inv.OutboundLinks(ctx, crawl, in.URL, options)
		if err != nil {
			return nil, err
		}
		found.Links = keep(found.Links, func(link inventory.PageLink) bool {
			return !in.BrokenOnly || slices.Contains(source.Graph.BrokenLinks, link.Target)
		})
		return linksResult(crawl, found, in.Window, false), nil
	})
}

func linksResult(crawl *archive.Crawl, found *inventory.PageLinks, w Window, inbound bool) *LinksResult {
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
		}
	})
	out := &LinksResult{Provenance: provenanceOf(crawl), URL: found.URL, RedirectedFrom: found.RedirectedFrom, Unknown: found.Unknown}
	return fill(out, &out.Links, links, w, manyItems)
}

package agent

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// PagePart is the part of a page that get_page_detail pages through.
type PagePart string

// The parts.
const (
	PageText     PagePart = "text"
	PageHeadings PagePart = "headings"
)

var pageParts = []PagePart{PageText, PageHeadings}

const (
	defaultTextBytes = 4000
	mostTextBytes    = 20_000
)

// DetailInput is the arguments of get_page_detail.
type DetailInput struct {
	URL  string   `json:"url" jsonschema:"The page's URL or path."`
	Part PagePart `json:"part,omitempty" jsonschema:"What limit and offset page through. Default: text."`

	WholeText bool `json:"whole_text,omitempty" jsonschema:"Give all of the text, with menus, asides and footers. Default: the page's own."`

	Selection

	Limit int `json:"limit,omitempty" jsonschema:"The most bytes of text (default 4000, up to 20000), or the most headings (default 20, up to 100)."`

	Offset int `json:"offset,omitempty" jsonschema:"The next_offset of the previous result. Default: 0."`
}

// DetailResult is what a crawl knows of a URL. With text it has the first ten headings, at offset 0 only.
type DetailResult struct {
	Provenance
	Paging
	HeadingCount    int `json:"heading_count"`
	BrokenLinkCount int `json:"broken_link_count" jsonschema:"broken_links has the first five, and get_outbound_links all."`
	inventory.PageDetail
}

// GetPageDetail describes a URL, and gives its text or its headings.
func (t *Tools) GetPageDetail(ctx context.Context, in DetailInput) (*DetailResult, error) {
	if err := checkChoice("part", pageParts, in.Part); err != nil {
		return nil, err
	}
	w := Window{Limit: in.Limit, Offset: in.Offset}
	return ask(ctx, t, question{in.Selection, w, in.URL}, func(crawl *archive.Crawl) (*DetailResult, error) {
		detail, err := t.inv.Detail(ctx, crawl, in.URL, inventory.DetailOptions{WholeText: in.WholeText})
		if err != nil {
			return nil, err
		}
		out := &DetailResult{
			Provenance: provenanceOf(crawl), PageDetail: *detail,
			HeadingCount: len(detail.Headings), BrokenLinkCount: len(detail.BrokenLinks),
		}
		out.Text, out.Headings, out.BrokenLinks = "", nil, first(detail.BrokenLinks, 5)
		if in.Part == PageHeadings {
			return fill(out, &out.Headings, detail.Headings, w, manyItems), nil
		}
		if w.Offset == 0 {
			out.Headings = first(detail.Headings, fewItems)
		}
		*out = shrink(*out, headBudget)
		out.Text, out.Paging = excerpt(detail.Text, w, largestBudget-sizeOf(out))
		return out, nil
	})
}

// excerpt returns a window on the bytes of a text. It ends after a word where it can, and splits no character.
func excerpt(text string, w Window, budget int) (string, Paging) {
	start := min(w.Offset, len(text))
	for start > 0 && start < len(text) && !utf8.RuneStart(text[start]) {
		start--
	}
	part := textutil.Truncate(text[start:], max(min(cmp.Or(w.Limit, defaultTextBytes), mostTextBytes), utf8.UTFMax))
	for sizeOf(part) > budget && len(part) > 100 {
		part = textutil.Truncate(part, len(part)*3/4)
	}
	paging := Paging{Total: new(len(text))}
	if start+len(part) < len(text) {
		if space := strings.LastIndexAny(part, " \n"); space > len(part)*3/4 {
			part = part[:space+1]
		}
		paging.NextOffset = start + len(part)
	}
	return part, paging
}

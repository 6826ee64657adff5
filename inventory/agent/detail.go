package agent

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/internal/within"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// PagePart is the part of a page that get_page_detail pages through.
type PagePart string

// The parts.
const (
	PageText     PagePart = "text"
	PageHeadings PagePart = "headings"
	PageHTML     PagePart = "html"
)

var pageParts = []PagePart{PageText, PageHeadings, PageHTML}

const (
	defaultTextBytes = 4000
	mostTextBytes    = 20_000
)

// DetailInput is the arguments of get_page_detail.
type DetailInput struct {
	URL     string   `json:"url" jsonschema:"URL or path. A #fragment acts as section."`
	Section string   `json:"section,omitempty" jsonschema:"An anchor or a heading: read only that."`
	Find    string   `json:"find,omitempty" jsonschema:"Words: list only the passages that have them."`
	Part    PagePart `json:"part,omitempty" jsonschema:"headings lists the outline, with anchors."`

	WholeText bool `json:"whole_text,omitempty" jsonschema:"Plain text with menus and footers too."`

	Selection

	Limit  int `json:"limit,omitempty" jsonschema:"Bytes of text (4000, up to 20000), or items."`
	Offset int `json:"offset,omitempty" jsonschema:"From next_offset."`
}

// DetailResult is what a crawl knows of a URL. Its Text is Markdown, unless the whole text or the HTML was asked for.
// Its Headings are the first ten of that text, at offset 0. If they are what is paged through, they are all those of the page
// or the section. So that nothing is sent twice, Markdown, Outline and Passages are empty.
type DetailResult struct {
	Provenance
	Paging
	HeadingCount int `json:"heading_count"`
	// BrokenLinkCount counts them all, where BrokenLinks has the first five.
	BrokenLinkCount int `json:"broken_link_count"`
	inventory.PageDetail
	// Found is nil unless there were words to find.
	Found []FoundPassage `json:"found,omitzero"`
}

// FoundPassage is a passage of a page that has the words to find.
type FoundPassage struct {
	// Link is the page's URL with the fragment that leads to it.
	Link string `json:"link"`
	// Headings are those that it stands under, the outermost first.
	Headings []string `json:"headings,omitempty"`
	// Text is Markdown.
	Text string `json:"text" bound:"passage"`
}

// GetPageDetail describes a URL, and gives its text, its headings or the passages that have some words.
func (t *Tools) GetPageDetail(ctx context.Context, in DetailInput) (*DetailResult, error) {
	if err := checkChoice("part", pageParts, in.Part); err != nil {
		return nil, err
	}
	if in.Find = strings.TrimSpace(in.Find); in.Find != "" && in.Part == PageHeadings {
		return nil, invalidf("find cannot go with the part headings.")
	}
	if in.Part == PageHTML && (in.Find != "" || in.Section != "" || in.WholeText) {
		return nil, invalidf("find, section and whole_text cannot go with the part html. extract_values reads a part of the source.")
	}
	w := Window{Limit: in.Limit, Offset: in.Offset}
	return ask(ctx, t, question{in.Selection, w, in.URL}, func(crawl *archive.Crawl) (*DetailResult, error) {
		if in.Part == PageHTML {
			return t.pageSource(ctx, crawl, in.URL, w)
		}
		detail, err := t.detail(ctx, crawl, in)
		if err != nil {
			return nil, err
		}
		out := detailHead(crawl, detail)
		switch {
		case in.Find != "":
			return fill(out, &out.Found, foundIn(detail), w.ofPassages(), 0), nil
		case in.Part == PageHeadings:
			return fill(out, &out.Headings, allHeadings(detail), w, manyItems), nil
		case w.Offset == 0:
			out.Headings = first(detail.Outline, fewItems)
		}
		text := detail.Markdown
		if in.WholeText {
			text = detail.Text
		}
		return out.withText(text, w), nil
	})
}

// pageSource describes a page, with its HTML for its text.
func (t *Tools) pageSource(ctx context.Context, crawl *archive.Crawl, url string, w Window) (*DetailResult, error) {
	page, err := t.inv.HTML(ctx, crawl, url)
	if err != nil {
		return nil, err
	}
	detail, err := t.inv.Detail(ctx, crawl, url, inventory.DetailOptions{})
	if err != nil {
		return nil, err
	}
	detail.TextCut, detail.TextLeftOut = false, 0 // HTML is kept whole.
	return detailHead(crawl, detail).withText(page.HTML, w), nil
}

// withText bounds a result, and then gives it a window on a text.
func (out *DetailResult) withText(text string, w Window) *DetailResult {
	*out = shrink(*out, headBudget)
	out.Text, out.Paging = excerpt(text, w, largestBudget-sizeOf(out))
	return out
}

// detail takes a URL's fragment for a section if nothing else is asked. As in a browser, one that leads nowhere is no error.
func (t *Tools) detail(ctx context.Context, crawl *archive.Crawl, in DetailInput) (*inventory.PageDetail, error) {
	options := inventory.DetailOptions{WholeText: in.WholeText, Section: in.Section, Find: in.Find}
	_, fragment, _ := strings.Cut(in.URL, "#")
	if fragment == "" || options != (inventory.DetailOptions{}) {
		return t.inv.Detail(ctx, crawl, in.URL, options)
	}
	detail, err := t.inv.Detail(ctx, crawl, in.URL, inventory.DetailOptions{Section: "#" + fragment})
	missing, isMissing := errors.AsType[*within.SectionError](err)
	if !isMissing {
		return detail, err
	}
	if detail, err = t.inv.Detail(ctx, crawl, in.URL, options); err != nil {
		return nil, err
	}
	detail.Unknown = assess.JoinReasons(detail.Unknown, "the text starts at the top, as "+missing.Error())
	return detail, nil
}

// detailHead returns a result without its text and its lists.
func detailHead(crawl *archive.Crawl, detail *inventory.PageDetail) *DetailResult {
	out := &DetailResult{
		Provenance: provenanceOf(crawl), PageDetail: *detail,
		HeadingCount: len(allHeadings(detail)), BrokenLinkCount: len(detail.BrokenLinks),
	}
	out.Text, out.Markdown = "", ""
	out.Headings, out.Outline, out.Passages = nil, nil, nil
	out.BrokenLinks = first(detail.BrokenLinks, 5)
	if detail.TextCut {
		out.markIncomplete("the page goes on beyond the text that the crawl kept")
	}
	return out
}

// allHeadings returns a section's, or the page's, even those in menus or beyond the text that was kept. Those in the text have anchors.
func allHeadings(detail *inventory.PageDetail) []storage.Heading {
	if detail.Section != "" || len(detail.Outline) >= len(detail.Headings) {
		return detail.Outline
	}
	anchors := map[storage.Heading][]string{}
	for _, heading := range detail.Outline {
		bare := storage.Heading{Level: heading.Level, Text: heading.Text}
		anchors[bare] = append(anchors[bare], heading.Anchor)
	}
	return convert(detail.Headings, func(heading storage.Heading) storage.Heading {
		if left := anchors[heading]; len(left) > 0 {
			anchors[heading] = left[1:]
			heading.Anchor = left[0]
		}
		return heading
	})
}

func foundIn(detail *inventory.PageDetail) []FoundPassage {
	return convert(detail.Passages, func(passage storage.Passage) FoundPassage {
		link := detail.URL + (&url.URL{Fragment: passage.Anchor}).String()
		return FoundPassage{Link: link, Headings: passage.Headings, Text: passage.Markdown}
	})
}

// excerpt returns a window on the bytes of a text. It ends after a line, or else a word, where it can, and splits no character.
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
		for _, space := range []byte("\n ") {
			if at := strings.LastIndexByte(part, space); at > len(part)*3/4 {
				part = part[:at+1]
				break
			}
		}
		paging.NextOffset = start + len(part)
	}
	return part, paging
}

package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/within"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// PageDetail is what a crawl knows of one URL. Fields without a comment are as in [storage.Page] and
// [storage.Graph]. Those from Description on are set only if Outcome is ok.
type PageDetail struct {
	Page
	// RedirectedFrom is the URL that was asked for, if that redirects to this one.
	RedirectedFrom string          `json:"redirected_from,omitempty"`
	Outcome        storage.Outcome `json:"outcome"`
	Reason         storage.Reason  `json:"reason,omitempty"`
	Detail         string          `json:"detail,omitempty"`
	Status         int             `json:"status,omitempty"`
	// FinalURL is set if the URL redirects to one that the crawl has no record of, such as another site's.
	FinalURL    string    `json:"final_url,omitempty"`
	ContentType string    `json:"content_type,omitempty"`
	FetchedAt   time.Time `json:"fetched_at,omitzero"`
	InSitemap   bool      `json:"in_sitemap"`

	Description  string            `json:"description,omitempty"`
	H1           string            `json:"h1,omitempty"`
	Language     string            `json:"language,omitempty"`
	Canonical    string            `json:"canonical,omitempty"`
	Robots       []string          `json:"robots,omitempty"`
	NotIndexable storage.Reason    `json:"not_indexable,omitempty"`
	SchemaTypes  []string          `json:"schema_types,omitempty"`
	WordCount    int               `json:"word_count"`
	Outbound     int               `json:"outbound"`
	BrokenLinks  []string          `json:"broken_links,omitempty"`
	Headings     []storage.Heading `json:"headings,omitempty"`

	// Author, Published and Modified are as in [storage.MainContent].
	Author    string    `json:"author,omitempty"`
	Published time.Time `json:"published,omitzero"`
	Modified  time.Time `json:"modified,omitzero"`
	// Section is the title of the one that was asked for.
	Section string `json:"section,omitempty"`
	// Text is its main content without markup, or what [DetailOptions] choose. Markdown is the same as CommonMark.
	Text     string `json:"text,omitempty"`
	Markdown string `json:"markdown,omitempty"`
	// Outline has the headings in that text, with their anchors.
	Outline []storage.Heading `json:"outline,omitempty"`
	// Passages are those of that text which [DetailOptions.Find] finds, or else all if [DetailOptions.Passages] is set.
	Passages []storage.Passage `json:"passages,omitempty"`
	// TextLeftOut is how many bytes of the whole text are not main content.
	TextLeftOut int `json:"text_left_out,omitempty"`
	// TextCut is true if the page goes on beyond what the crawl kept, or may, since it kept only the start of each.
	TextCut bool `json:"text_cut,omitempty"`
	// EmptyShell is true if it has hardly any text as served, only a place for scripts to fill.
	EmptyShell bool `json:"empty_shell,omitempty"`
	// Unknown says why fields are empty that the page may have, or why Passages lack some of the words.
	Unknown string `json:"unknown,omitempty"`
}

// DetailOptions choose what a [PageDetail] has.
type DetailOptions struct {
	// WholeText asks for all the text that was kept, with menus and footers. Default: the main content.
	WholeText bool `json:"whole_text,omitempty"`
	// Section limits the text to one heading or defined term, with all that stands under it. It is an anchor, a link with
	// one, or a title in any case. For one that the page lacks, the error matches [storage.ErrNotFound] and lists near ones.
	Section string `json:"section,omitempty"`
	// Find asks for the passages that have some words, written as in a [Query]. If none has them all, it gives those
	// with the most. Passages with the words in their headings come first.
	Find string `json:"find,omitempty"`
	// Passages asks for all the passages of the text, unless Find chooses some. Default: none.
	Passages bool `json:"passages,omitempty"`
}

// Detail describes the page at a URL or path, following its redirects. A URL that is broken, disallowed or
// otherwise no page is described by its outcome; only one that the crawl never met is [storage.ErrNotFound].
func (inv *Inventory) Detail(ctx context.Context, crawl *archive.Crawl, url string, options DetailOptions) (*PageDetail, error) {
	if err := checkFinished(crawl); err != nil {
		return nil, err
	}
	found, err := locate.Record(ctx, inv.store, crawl, url)
	if err != nil {
		return nil, err
	}
	detail := describe(found)
	if found.Outcome != storage.OutcomeOK {
		return detail, nil
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	for page, err := range s.ReadMain(ctx, []*model.Row{s.Row(found.URL)}, model.Links|model.Details) {
		if err != nil {
			return nil, err
		}
		detail.TextCut = s.Minimal || page.IsCut(storeio.TextLimitOf(&crawl.Crawl))
		if s.Minimal {
			detail.Unknown = "the crawl kept no titles, descriptions, languages, headings or counts of words"
		} else {
			kind := pagekind.Of(page.Row.Page, &page.Details, page.Text, len(page.Links), pagekind.ShellWords)
			detail.EmptyShell = kind == pagekind.EmptyShell
		}
		if err := detail.read(page, options); err != nil {
			return nil, err
		}
	}
	return detail, nil
}

// describe returns what a record itself says.
func describe(page locate.Found) *PageDetail {
	page.Graph = cmp.Or(page.Graph, &storage.Graph{})
	detail := &PageDetail{
		Page: pageOf(&model.Row{URL: page.URL, Page: page.Page}), RedirectedFrom: page.RedirectedFrom,
		Outcome: page.Outcome, Reason: page.Reason, Detail: page.Detail,
		Status: page.Status, ContentType: page.ContentType, FetchedAt: page.FetchedAt, InSitemap: page.Graph.InSitemap,
		Description: page.Description, H1: page.H1, Language: page.Language, Canonical: page.Canonical,
		Robots: page.Robots, NotIndexable: page.NotIndexable, SchemaTypes: page.SchemaTypes,
		WordCount: page.WordCount, Outbound: page.Graph.Outbound, BrokenLinks: page.Graph.BrokenLinks,
	}
	if page.Outcome == storage.OutcomeRedirect {
		detail.FinalURL = page.FinalURL
	}
	return detail
}

// read adds what a page says. It chooses the text by marking it as the main content of its own copy of the layout.
func (d *PageDetail) read(stored *model.LaidOut, options DetailOptions) error {
	page := stored.Page
	page.Blocks = slices.Clone(page.Blocks)
	if options.WholeText || !slices.ContainsFunc(page.Blocks, func(block layout.Block) bool { return block.Main }) {
		for i := range page.Blocks {
			page.Blocks[i].Main = true
		}
	}
	d.Headings, d.TextLeftOut = stored.Details.Headings, bytesLeftOut(&page)
	if strings.TrimSpace(options.Section) != "" {
		if err := d.narrow(&page, stored.Details.IDs, options.Section); err != nil {
			return err
		}
	}
	written := model.WriteMain(&page, &stored.Details)
	d.Author, d.Published, d.Modified = written.Author, written.Published, written.Modified
	d.Text, d.Markdown, d.Outline = written.Text, written.Markdown, outlineOf(&page)
	if options.WholeText && d.Section == "" {
		d.Text = page.Text
	}
	if strings.TrimSpace(options.Find) != "" {
		d.find(written.Passages, page.Text, Query{Text: options.Find})
	} else if options.Passages {
		d.Passages = written.Passages
	}
	return nil
}

func (d *PageDetail) narrow(page *layout.Page, ids []string, name string) error {
	section, missing := within.Section(content.Contents(page), ids, name)
	if missing != nil {
		missing.Cut = d.TextCut
		return missing
	}
	d.Section = section.Title
	for i := range page.Blocks {
		page.Blocks[i].Main = page.Blocks[i].Main && section.First <= i && i < section.End
	}
	return nil
}

// find says if the words are only in the rest of the page's whole text, as a search finds the page by those too.
func (d *PageDetail) find(passages []storage.Passage, whole string, query Query) {
	language := stemming.LanguageOf(model.PrimaryLanguage(d.Language))
	var haveAll bool
	d.Passages, haveAll = within.Find(passages, query.typed(), language)
	switch {
	case len(d.Passages) > 0 && !haveAll:
		d.Unknown = assess.JoinReasons(d.Unknown, "no passage has all of the words, so these are those with the most")
	case len(d.Passages) == 0 && d.TextLeftOut > 0 && d.Section == "":
		if elsewhere, _ := within.Find([]storage.Passage{{Text: whole}}, query.typed(), language); len(elsewhere) > 0 {
			d.Unknown = assess.JoinReasons(d.Unknown, "only text outside the main content matches, so ask for the whole text")
		}
	}
}

// bytesLeftOut counts each block that is not main content with the newline after it.
func bytesLeftOut(page *layout.Page) (count int) {
	for i := range page.Blocks {
		if text := page.TextOf(&page.Blocks[i]); text != "" && !page.Blocks[i].Main {
			count += len(text) + 1
		}
	}
	return count
}

func outlineOf(page *layout.Page) (outline []storage.Heading) {
	for _, entry := range content.Contents(page) {
		if entry.Level > 0 {
			outline = append(outline, storage.Heading{Level: entry.Level, Text: entry.Title, Anchor: entry.Anchor})
		}
	}
	return outline
}

package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Page is an ok page at a glance. Package archive has its whole record.
type Page struct {
	URL string `json:"url"`
	// Title is its title, or else its H1.
	Title string `json:"title"`
	// Depth, Inbound and LinkScore are as in [storage.Graph].
	Depth     *int    `json:"depth"`
	Inbound   int     `json:"inbound"`
	LinkScore float64 `json:"link_score"`
	Indexable bool    `json:"indexable"`
}

// pageOf returns a summary that shares nothing with the row.
func pageOf(row *model.Row) Page {
	page := Page{
		URL: row.URL, Title: cmp.Or(row.Title, row.H1),
		Inbound: row.Graph.Inbound, LinkScore: row.Graph.LinkScore, Indexable: row.Indexable,
	}
	if row.Graph.Depth != nil {
		page.Depth = new(*row.Graph.Depth)
	}
	return page
}

// PageOrder is an order in which to list pages.
type PageOrder string

// The orders. Pages that are equal in one go by URL.
const (
	OrderByLinkScore PageOrder = "link_score" // the best linked first
	OrderByDepth     PageOrder = "depth"      // the homepage first, and those with no path from it last
	OrderByURL       PageOrder = "url"
)

// PageOptions choose and order pages.
type PageOptions struct {
	// Prefix is how a page's URL must start: a URL, or a path such as "/blog/". It may end in "*", so the
	// value of a [FactSection] will do. Default: any URL.
	Prefix string `json:"prefix,omitempty"`
	// Language is a tag in any case; "en" takes in "en-GB". Default: any language.
	Language string `json:"language,omitempty"`
	// SchemaType is a type in the page's structured data, in any case. Default: any or none.
	SchemaType string `json:"schema_type,omitempty"`
	// IndexableOnly leaves out the pages that search engines are told not to list. Default: false.
	IndexableOnly bool `json:"indexable_only,omitempty"`
	// Order defaults to [OrderByLinkScore].
	Order PageOrder `json:"order,omitempty"`
	Window
}

// PageList is a window on the pages that were asked for.
type PageList struct {
	Pages []Page `json:"pages"`
	// Total counts those outside the window too.
	Total int `json:"total"`
	// Unknown says why there may be more, or is empty.
	Unknown string `json:"unknown,omitempty"`
}

// Pages lists a crawl's ok pages.
func (inv *Inventory) Pages(ctx context.Context, crawl *archive.Crawl, options PageOptions) (*PageList, error) {
	compare, known := map[PageOrder]func(a, b *model.Row) int{
		OrderByLinkScore: snapshot.ByLinkScore, OrderByDepth: snapshot.ByDepth, OrderByURL: func(_, _ *model.Row) int { return 0 },
	}[cmp.Or(options.Order, OrderByLinkScore)]
	if !known {
		return nil, fmt.Errorf("%w order %q: it must be link_score, depth or url", sitewalk.ErrInvalid, options.Order)
	}
	s, err := inv.openWindow(ctx, crawl, &options.Window)
	if err != nil {
		return nil, err
	}
	options.Prefix = strings.TrimSuffix(options.Prefix, "*")
	if options.Prefix != "" {
		if options.Prefix, err = locate.URL(crawl.Home, options.Prefix); err != nil {
			return nil, err
		}
	}
	options.Language = model.LanguageTag(options.Language)
	rows := model.Filter(s.Pages, options.admit)
	slices.SortStableFunc(rows, compare)
	list := &PageList{lists.Map(inWindow(rows, options.Window), pageOf), len(rows), assess.MissingPages(&crawl.Crawl)}
	if options.Language != "" && s.Minimal {
		list.Unknown = assess.JoinReasons(list.Unknown, "the crawl did not keep the languages of pages")
	}
	return list, nil
}

func (o *PageOptions) admit(page *model.Row) bool {
	under := strings.HasPrefix(page.URL, o.Prefix) || page.URL == strings.TrimSuffix(o.Prefix, "/") // /blog is a page of /blog/.
	return under && (page.Indexable || !o.IndexableOnly) &&
		(o.Language == "" || strings.HasPrefix(model.LanguageTag(page.Language)+"-", o.Language+"-")) &&
		(o.SchemaType == "" ||
			slices.ContainsFunc(page.SchemaTypes, func(name string) bool { return strings.EqualFold(name, o.SchemaType) }))
}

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
	// Text is its own text, or all that was kept; see [DetailOptions].
	Text string `json:"text,omitempty"`
	// TextLeftOut is how many more bytes the whole text has.
	TextLeftOut int `json:"text_left_out,omitempty"`
	// TextCut is true if the page goes on beyond what the crawl kept, or may, since it kept only the start of each.
	TextCut bool `json:"text_cut,omitempty"`
	// Unknown says why fields are empty that the page may have, or is empty.
	Unknown string `json:"unknown,omitempty"`
}

// DetailOptions choose what a [PageDetail] has.
type DetailOptions struct {
	// WholeText asks for all the text that was kept, which is what a search quotes from. Default: the page's own,
	// which is its main landmark or, without one that holds much of it, what many other pages do not repeat.
	WholeText bool `json:"whole_text,omitempty"`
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
	// One record is looked up, since the model of a large crawl takes far longer to load.
	found.Graph = cmp.Or(found.Graph, &storage.Graph{})
	page := &model.Content{Row: &model.Row{URL: found.URL, Page: found.Page}}
	if page.Details, err = crawl.Details(ctx, *page.Page); err != nil {
		return nil, err
	}
	if page.Text, err = crawl.Text(ctx, *page.Page); err != nil {
		return nil, err
	}
	detail := &PageDetail{
		Page: pageOf(page.Row), RedirectedFrom: found.RedirectedFrom, Outcome: page.Outcome, Reason: page.Reason, Detail: page.Detail,
		Status: page.Status, ContentType: page.ContentType, FetchedAt: page.FetchedAt, InSitemap: page.Graph.InSitemap,
		Description: page.Description, H1: page.H1, Language: page.Language, Canonical: page.Canonical,
		Robots: page.Robots, NotIndexable: page.NotIndexable, SchemaTypes: page.SchemaTypes,
		WordCount: page.WordCount, Outbound: page.Graph.Outbound, BrokenLinks: page.Graph.BrokenLinks,
		Headings: page.Details.Headings, Text: page.Text, TextCut: page.Text != "" && storeio.TextLimitOf(&crawl.Crawl).Cuts(page.Text),
	}
	if page.Outcome == storage.OutcomeRedirect {
		detail.FinalURL = page.FinalURL
	}
	if page.Outcome == storage.OutcomeOK && storeio.IsMinimal(&crawl.Crawl) {
		detail.TextCut, detail.Unknown = true, "the crawl kept no titles, descriptions, languages, headings or counts of words"
	}
	if !options.WholeText && page.Text != "" {
		if detail.Text, err = inv.textToRead(ctx, crawl, page); err != nil {
			return nil, err
		}
		detail.TextLeftOut = len(page.Text) - len(detail.Text)
	}
	return detail, nil
}

// textToRead leaves a main landmark whole: a reader needs the price or the warning that other pages have too.
func (inv *Inventory) textToRead(ctx context.Context, crawl *archive.Crawl, page *model.Content) (string, error) {
	if page.Details.Main != nil && page.Main() == *page.Details.Main {
		return page.MainText(), nil
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return "", err
	}
	boilerplate, err := s.Boilerplate(ctx)
	if err != nil {
		return "", err
	}
	return cmp.Or(boilerplate.OwnText(page), page.Text), nil
}

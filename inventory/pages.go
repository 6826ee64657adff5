package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/segment"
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
	// Template, Family, Archive and FirstPage are as in [storage.Graph].
	Template  string `json:"template,omitempty"`
	Family    string `json:"family,omitempty"`
	Archive   bool   `json:"archive,omitempty"`
	FirstPage string `json:"first_page,omitempty"`
}

// pageOf returns a summary that shares nothing with the row.
func pageOf(row *model.Row) Page {
	page := Page{
		URL: row.URL, Title: cmp.Or(row.Title, row.H1),
		Inbound: row.Graph.Inbound, LinkScore: row.Graph.LinkScore, Indexable: row.Indexable,
		Template: row.Graph.Template, Family: row.Graph.Family, Archive: row.Graph.Archive, FirstPage: row.Graph.FirstPage,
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
	// Filter chooses a template, a segment or both. Default: the whole site.
	Filter segment.Filter `json:"filter,omitzero"`
	// Utility lists the utility pages that were read too, such as login and edit forms. Default: false.
	Utility bool `json:"utility,omitempty"`
	// Order defaults to [OrderByLinkScore].
	Order PageOrder `json:"order,omitempty"`
	Window
}

// PageList is a window on the pages that were asked for.
type PageList struct {
	Pages []Page `json:"pages"`
	// Total counts those outside the window too.
	Total int `json:"total"`
	// Utility counts the utility pages that match, but were not asked for and are not in Total.
	Utility int `json:"utility,omitempty"`
	// Unknown says why there may be more, or is empty.
	Unknown string `json:"unknown,omitempty"`
}

// Pages lists a crawl's ok pages. For an unknown template or segment, the error is a [*segment.UnknownError].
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
	selection, err := segment.Select(ctx, inv.store, s.Crawl, options.Filter)
	if err != nil {
		return nil, err
	}
	matching := model.Filter(s.Pages, func(page *model.Row) bool { return options.admit(page) && selection.Has(page.URL) })
	rows := model.Filter(matching, func(page *model.Row) bool { return options.Utility || !page.Utility() })
	slices.SortStableFunc(rows, compare)
	list := &PageList{
		Pages: lists.Map(inWindow(rows, options.Window), pageOf), Total: len(rows), Utility: len(matching) - len(rows),
		Unknown: assess.MissingPages(&crawl.Crawl),
	}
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

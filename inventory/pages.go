package inventory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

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
	window, err := options.resolve()
	if err != nil {
		return nil, err
	}
	compare, err := options.Order.comparison()
	if err != nil {
		return nil, err
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	if options.Prefix = strings.TrimSuffix(options.Prefix, "*"); options.Prefix != "" {
		if options.Prefix, err = locate.URL(crawl.Home, options.Prefix); err != nil {
			return nil, err
		}
	}
	options.Language = languageTag(options.Language)
	pages := []Page{}
	for i := range s.pages {
		if options.admit(&s.pages[i]) {
			pages = append(pages, pageOf(&s.pages[i]))
		}
	}
	slices.SortFunc(pages, func(a, b Page) int { return cmp.Or(compare(a, b), strings.Compare(a.URL, b.URL)) })
	list := &PageList{Pages: inWindow(pages, window), Total: len(pages), Unknown: assess.MissingPages(&crawl.Crawl)}
	if options.Language != "" && s.keptLittle() {
		list.Unknown = assess.JoinReasons(list.Unknown, "the crawl did not keep the languages of pages")
	}
	return list, nil
}

func (o PageOrder) comparison() (func(a, b Page) int, error) {
	switch o {
	case "", OrderByLinkScore:
		return func(a, b Page) int { return cmp.Compare(b.LinkScore, a.LinkScore) }, nil
	case OrderByDepth:
		return func(a, b Page) int { return cmp.Compare(clicksOrMost(a.Depth), clicksOrMost(b.Depth)) }, nil
	case OrderByURL:
		return func(Page, Page) int { return 0 }, nil
	}
	return nil, fmt.Errorf("%w order %q: it must be %s, %s or %s", sitewalk.ErrInvalid, o, OrderByLinkScore, OrderByDepth, OrderByURL)
}

// clicksOrMost puts a page that has no depth below all that do.
func clicksOrMost(depth *int) int {
	if depth == nil {
		return math.MaxInt
	}
	return *depth
}

func (o *PageOptions) admit(page *storage.Page) bool {
	return underPrefix(page.URL, o.Prefix) && (page.Indexable || !o.IndexableOnly) &&
		(o.Language == "" || strings.HasPrefix(languageTag(page.Language)+"-", o.Language+"-")) &&
		(o.SchemaType == "" || slices.ContainsFunc(page.SchemaTypes, func(name string) bool { return strings.EqualFold(name, o.SchemaType) }))
}

// underPrefix counts /blog as a page of /blog/.
func underPrefix(url, prefix string) bool {
	return strings.HasPrefix(url, prefix) || url == strings.TrimSuffix(prefix, "/")
}

package inventory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// PageOrder is an order in which to list pages.
type PageOrder string

// The orders. Pages that are equal in one go by URL.
const (
	ByLinkScore PageOrder = "link_score" // the best linked first
	ByDepth     PageOrder = "depth"      // the homepage first, and those with no path from it last
	ByURL       PageOrder = "url"
)

// PageOptions choose and order pages. The zero value lists them all.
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
	// Order defaults to [ByLinkScore].
	Order PageOrder `json:"order,omitempty"`
}

// Pages lists a crawl's ok pages.
func (inv *Inventory) Pages(ctx context.Context, crawl *archive.Crawl, options PageOptions) ([]Page, error) {
	compare, err := options.Order.comparison()
	if err != nil {
		return nil, err
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	if options.Prefix = strings.TrimSuffix(options.Prefix, "*"); options.Prefix != "" {
		if options.Prefix, err = resolveTyped(crawl.Home, options.Prefix); err != nil {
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
	return pages, nil
}

func (o PageOrder) comparison() (func(a, b Page) int, error) {
	switch o {
	case "", ByLinkScore:
		return func(a, b Page) int { return cmp.Compare(b.LinkScore, a.LinkScore) }, nil
	case ByDepth:
		return func(a, b Page) int { return cmp.Compare(clicksOrMost(a.Depth), clicksOrMost(b.Depth)) }, nil
	case ByURL:
		return func(Page, Page) int { return 0 }, nil
	}
	return nil, fmt.Errorf("%w order %q: it must be %s, %s or %s", sitewalk.ErrInvalid, o, ByLinkScore, ByDepth, ByURL)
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

// languageTag writes a language in the usual way, such as "pt-BR" for "pt_br".
func languageTag(language string) string {
	subtags := strings.Split(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(language)), "_", "-"), "-")
	for i := 1; i < len(subtags); i++ {
		if subtag := subtags[i]; len(subtag) == 2 {
			subtags[i] = strings.ToUpper(subtag)
		} else if len(subtag) == 4 && subtag[0] >= 'a' && subtag[0] <= 'z' {
			subtags[i] = strings.ToUpper(subtag[:1]) + subtag[1:]
		}
	}
	return strings.Join(subtags, "-")
}

package segment

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Filter names a part of a site. With both names it is what they have in common, and with neither the whole site.
type Filter struct {
	// Template is the name of one of the crawl's templates, in any case. Only ok pages have one.
	Template string `json:"template,omitempty"`
	// Segment is the name of one of the site's segments, in any case.
	Segment string `json:"segment,omitempty"`
}

// IsZero reports whether the filter lets the whole site through.
func (f Filter) IsZero() bool { return f == Filter{} }

// Describe puts the filter in words, such as `the template "post" in the segment "News"`.
func (f Filter) Describe() string {
	var parts []string
	if f.Template != "" {
		parts = append(parts, `the template "`+f.Template+`"`)
	}
	if f.Segment != "" {
		parts = append(parts, `the segment "`+f.Segment+`"`)
	}
	if parts == nil {
		return "the whole site"
	}
	return strings.Join(parts, " in ")
}

// Selection is the URLs of one crawl that a filter lets through. The zero value has every URL. It is safe for concurrent use.
type Selection struct {
	// Filter has the names as the crawl and the site spell them.
	Filter Filter

	site     *model.Site
	patterns matcher
}

// Select applies a filter to a crawl. For a name that the crawl or its site lacks, the error is an [*UnknownError].
func Select(ctx context.Context, store storage.Storage, crawl *archive.Crawl, filter Filter) (s Selection, err error) {
	if filter.Template != "" {
		if s.Filter.Template, err = findTemplate(crawl, filter.Template); err != nil {
			return Selection{}, err
		}
		if s.site, err = model.Of(ctx, crawl); err != nil {
			return Selection{}, err
		}
	}
	if filter.Segment != "" {
		segment, err := find(ctx, store, crawl.Site, filter.Segment)
		if err != nil {
			return Selection{}, err
		}
		s.Filter.Segment = segment.Name
		if s.patterns, err = segment.compile(); err != nil {
			return Selection{}, err
		}
	}
	return s, nil
}

// Selection returns the segment's URLs, in any crawl.
func (s Segment) Selection() (Selection, error) {
	patterns, err := s.compile()
	return Selection{Filter: Filter{Segment: s.Name}, patterns: patterns}, err
}

// Has reports whether a URL, as the crawl spells it, is in the selection.
func (s Selection) Has(url string) bool {
	if s.site != nil {
		if row := s.site.Row(url); row == nil || row.Graph.Template != s.Filter.Template {
			return false
		}
	}
	return s.InSegment(url)
}

// InSegment is [Selection.Has] without regard to the template, for a page that is gone and so has none.
func (s Selection) InSegment(url string) bool { return s.patterns == nil || s.patterns.matches(url) }

func findTemplate(crawl *archive.Crawl, name string) (string, error) {
	var known []string
	if crawl.Summary != nil {
		for _, template := range crawl.Summary.Templates {
			known = append(known, template.Name)
		}
	}
	if slices.Contains(known, name) {
		return name, nil
	}
	if i := slices.IndexFunc(known, func(other string) bool { return sameName(other, name) }); i >= 0 {
		return known[i], nil
	}
	return "", &UnknownError{Name: name, Known: known, kind: "template", owner: fmt.Sprintf("crawl %d of %s", crawl.ID, crawl.Site)}
}

func find(ctx context.Context, store storage.Storage, site, name string) (Segment, error) {
	segments, err := List(ctx, store, site)
	if err != nil {
		return Segment{}, err
	}
	if i := (&document{segments}).index(name); i >= 0 {
		return segments[i], nil
	}
	return Segment{}, unknownSegment(name, site, segments)
}

// UnknownError is the name of a template or a segment that there is not. It matches [sitewalk.ErrInvalid] and [storage.ErrNotFound].
type UnknownError struct {
	Name string
	// Known are the names that there are.
	Known []string

	kind, owner string
}

func unknownSegment(name, site string, segments []Segment) error {
	err := &UnknownError{Name: name, kind: "segment", owner: site}
	for _, segment := range segments {
		err.Known = append(err.Known, segment.Name)
	}
	return err
}

func (e *UnknownError) Error() string {
	known := make([]string, len(e.Known))
	for i, name := range e.Known {
		known[i] = strconv.Quote(name)
	}
	if len(known) == 0 {
		known = []string{"none"}
	}
	return fmt.Sprintf("%s has no %s %q; it has %s", e.owner, e.kind, textutil.Truncate(e.Name, 4*maxNameLength), textutil.List(known))
}

// Unwrap returns the errors that it matches.
func (e *UnknownError) Unwrap() []error { return []error{sitewalk.ErrInvalid, storage.ErrNotFound} }

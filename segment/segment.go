// Package segment names parts of a site, and chooses the URLs of a crawl by segment or by template.
//
// A [Segment] is yours: a name and some patterns, stored for a site, that apply to all of its crawls. A [storage.Template]
// is learned from each crawl. A [Filter] names either or both, and the audit, the inventory and the report all take one.
package segment

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Segment is the URLs that match any of some patterns. A URL can be in several segments.
type Segment struct {
	// Name is a line of up to 60 characters. Names that differ only in case are the same.
	Name string `json:"name"`
	// Patterns are regular expressions, sought anywhere in a whole URL, with or without its percent-escapes.
	Patterns []string `json:"patterns"`
}

const (
	documentKey = "sitewalk/segments"

	maxNameLength = 60
	// Every URL of a crawl is tried against every pattern of every segment.
	maxSegments = 100
	maxPatterns = 100
)

type document struct {
	Segments []Segment `json:"segments"`
}

func (d *document) index(name string) int {
	return slices.IndexFunc(d.Segments, func(s Segment) bool { return sameName(s.Name, name) })
}

func sameName(known, typed string) bool { return strings.EqualFold(known, strings.TrimSpace(typed)) }

// Add stores a segment for a site, or adds its patterns to the one that has its name. It returns the segment as it then is.
// A bad name or pattern gives an error that matches [sitewalk.ErrInvalid], and so does a glob such as "/blog/*".
func Add(ctx context.Context, store storage.Storage, site string, segment Segment) (stored Segment, err error) {
	segment.Name = strings.TrimSpace(segment.Name)
	if err := storeio.CheckSite(site); err != nil {
		return Segment{}, fmt.Errorf("%w %w", sitewalk.ErrInvalid, err)
	}
	if err := segment.check(); err != nil {
		return Segment{}, err
	}
	err = storeio.Update(ctx, store, site, documentKey, func(d *document) (_ *document, err error) {
		if d == nil {
			d = new(document)
		}
		stored, err = d.add(segment)
		return d, err
	})
	if err != nil {
		return Segment{}, err
	}
	return stored, nil
}

// Replace stores a segment in the place of one that [List] gave, which may have another name, or adds it if old is the zero
// Segment. It overwrites nothing else: if old has changed or gone, or another segment has the name, the error matches
// [storage.ErrConflict]. What is wrong for [Add] is wrong here.
func Replace(ctx context.Context, store storage.Storage, site string, old, segment Segment) error {
	segment.Name = strings.TrimSpace(segment.Name)
	if err := storeio.CheckSite(site); err != nil {
		return fmt.Errorf("%w %w", sitewalk.ErrInvalid, err)
	}
	if err := segment.check(); err != nil {
		return err
	}
	return storeio.Update(ctx, store, site, documentKey, func(d *document) (*document, error) {
		if d == nil {
			d = new(document)
		}
		place := slices.IndexFunc(d.Segments, old.equals)
		named := d.index(segment.Name)
		switch {
		case place < 0 && slices.ContainsFunc(d.Segments, segment.equals):
			return nil, storeio.ErrUnchanged
		case named >= 0 && named != place, place < 0 && old.Name != "":
			return nil, fmt.Errorf("the segment %q of %s: %w", segment.Name, site, storage.ErrConflict)
		}
		d.Segments = slices.DeleteFunc(d.Segments, old.equals)
		_, err := d.add(segment)
		return d, err
	})
}

func (s Segment) equals(other Segment) bool {
	return s.Name == other.Name && slices.Equal(s.Patterns, other.Patterns)
}

func (s Segment) check() error {
	if s.Name == "" || utf8.RuneCountInString(s.Name) > maxNameLength || s.Name != textutil.Printable(textutil.Storable(s.Name)) {
		return fmt.Errorf("%w segment name %q: it must be a line of 1 to %d characters", sitewalk.ErrInvalid, s.Name, maxNameLength)
	}
	if len(s.Patterns) == 0 {
		return fmt.Errorf("%w segment %q: it needs a pattern, such as /blog/", sitewalk.ErrInvalid, s.Name)
	}
	for _, pattern := range s.Patterns {
		if err := CheckPattern(pattern); err != nil {
			return fmt.Errorf("%w pattern '%s': %w", sitewalk.ErrInvalid, pattern, err)
		}
	}
	return nil
}

func (d *document) add(segment Segment) (Segment, error) {
	i := d.index(segment.Name)
	if i < 0 {
		i = len(d.Segments)
		d.Segments = append(d.Segments, Segment{Name: segment.Name})
	}
	for _, pattern := range segment.Patterns {
		if !slices.Contains(d.Segments[i].Patterns, pattern) {
			d.Segments[i].Patterns = append(d.Segments[i].Patterns, pattern)
		}
	}
	segment = d.Segments[i]
	if len(d.Segments) > maxSegments || len(segment.Patterns) > maxPatterns {
		return Segment{}, fmt.Errorf("%w segment %q: a site can have %d segments, of %d patterns each",
			sitewalk.ErrInvalid, segment.Name, maxSegments, maxPatterns)
	}
	slices.SortFunc(d.Segments, func(a, b Segment) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return segment, nil
}

// List returns a site's segments in order of name.
func List(ctx context.Context, store storage.Storage, site string) ([]Segment, error) {
	d, err := storeio.Value[document](ctx, store, site, documentKey)
	if d == nil {
		return []Segment{}, err
	}
	return d.Segments, nil
}

// Remove removes a segment, and nothing of any crawl. If the site has none of that name, the error is an [*UnknownError].
func Remove(ctx context.Context, store storage.Storage, site, name string) error {
	return storeio.Update(ctx, store, site, documentKey, func(d *document) (*document, error) {
		if d == nil {
			d = new(document)
		}
		i := d.index(name)
		if i < 0 {
			return nil, unknownSegment(name, site, d.Segments)
		}
		d.Segments = slices.Delete(d.Segments, i, i+1)
		if len(d.Segments) == 0 {
			return nil, nil
		}
		return d, nil
	})
}

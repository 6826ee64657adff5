// Package extract takes values from the HTML of stored crawls, by CSS selector, XPath, regular expression or JSON-LD path.
//
// [Pages] gives a row for each page of a crawl, and [History] each change of a value from crawl to crawl. Neither makes a
// request. A site can [Keep] fields, and the inventory's comparison of two crawls then follows them.
package extract

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory/internal/source"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Query says what to take from which pages.
type Query struct {
	// Fields are at most 100. Default: those that the site keeps.
	Fields []Field `json:"fields,omitempty"`
	segment.Filter
	// URLs are the only pages to read, as the crawl spells them. Default: all.
	URLs []string `json:"urls,omitempty"`
}

// Table is some fields' values in the pages of a crawl.
type Table struct {
	Fields []Field
	// Rows reads the pages as it goes, in order of URL. If a field takes too much work on ten of them, it ends with an
	// error that matches [sitewalk.ErrInvalid].
	Rows iter.Seq2[Row, error]
}

// Pages returns a row for each page of a crawl, whether or not anything in it matches. A wrong field gives an error that
// matches [sitewalk.ErrInvalid], and a crawl that has no HTML one that matches [storage.ErrNotFound].
func Pages(ctx context.Context, store storage.Storage, crawl *archive.Crawl, query Query) (*Table, error) {
	e, err := prepare(ctx, store, crawl, query)
	if err != nil {
		return nil, err
	}
	if err := source.CheckKept(&crawl.Crawl); err != nil {
		return nil, err
	}
	options := source.Options{Filter: query.Filter, URLs: query.URLs}
	visit := func(_ *storage.Page, html []byte) ([]Value, error) { return e.values(ctx, html) }
	rows := func(yield func(Row, error) bool) {
		stopped := overruns{}
		for result, err := range source.Walk(ctx, store, crawl, options, visit) {
			if err == nil {
				err = stopped.add(result.Page.URL, result.Value)
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			if result.NotKept != "" {
				result.Value = e.unknown("the page's HTML was not kept: " + result.NotKept)
			}
			if !yield(Row{URL: result.Page.URL, Values: result.Value}, nil) {
				return
			}
		}
	}
	return &Table{Fields: slices.Clone(e.fields), Rows: rows}, nil
}

func prepare(ctx context.Context, store storage.Storage, crawl *archive.Crawl, query Query) (*extractor, error) {
	if crawl == nil {
		return nil, fmt.Errorf("%w crawl: it is nil", sitewalk.ErrInvalid)
	}
	return compileFor(ctx, store, crawl.Site, query.Fields)
}

// Row is the values of one page, in the order of the fields.
type Row struct {
	URL    string
	Values []Value
}

// MarshalJSON writes an object with "url" and then each field's name. If any value is unknown, "_unknown" follows, with
// the reason by the name of each.
func (r Row) MarshalJSON() ([]byte, error) {
	out := appendJSON([]byte(`{"url":`), r.URL)
	unknown := map[string]string{}
	for _, value := range r.Values {
		out = appendJSON(append(out, ','), value.Field)
		out = appendJSON(append(out, ':'), value.plain())
		if value.Unknown != "" {
			unknown[value.Field] = value.Unknown
		}
	}
	if len(unknown) > 0 {
		out = appendJSON(append(out, `,"_unknown":`...), unknown)
	}
	return append(out, '}'), nil
}

// Value is what a field found in a page.
type Value struct {
	// Field is the field's name, and List its All.
	Field string
	List  bool
	// Matches has none if nothing matched. A match may be empty, as the text of an empty element is.
	Matches []string
	// Unknown says why the page could not be searched. It is empty if it was.
	Unknown string
}

// String returns the matches, one to a line.
func (v Value) String() string { return strings.Join(v.Matches, "\n") }

// MarshalJSON writes a list as an array, and any other value as a string, or as null if nothing matched. What is unknown is null.
func (v Value) MarshalJSON() ([]byte, error) { return appendJSON(nil, v.plain()), nil }

func (v Value) plain() any {
	switch {
	case v.List && v.Unknown == "":
		return append([]string{}, v.Matches...)
	case len(v.Matches) == 0:
		return nil
	}
	return v.Matches[0]
}

// appendJSON leaves it to the caller's encoder whether to escape HTML.
func appendJSON(out []byte, value any) []byte {
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It has only strings.
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

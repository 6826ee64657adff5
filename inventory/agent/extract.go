package agent

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/inventory/internal/selector"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

var fieldKinds = []extract.Kind{extract.CSS, extract.XPath, extract.Regex, extract.JSONLD}

// ExtractInput is the arguments of extract_values.
type ExtractInput struct {
	Expr string       `json:"expr,omitempty" jsonschema:"Such as .price, img@src or Product.offers.price. Default: the site's kept fields."`
	Kind extract.Kind `json:"kind,omitempty" jsonschema:"Default: css."`
	All  bool         `json:"all,omitempty" jsonschema:"Every match, not the first."`
	URL  string       `json:"url,omitempty" jsonschema:"Only this page."`

	History bool `json:"history,omitempty" jsonschema:"List changes over the crawls."`

	Filter
	Selection
	Window
}

// ExtractResult is a page of values, or of their changes, in order of URL. Its total is known only on the last.
type ExtractResult struct {
	Provenance
	Paging
	// Crawls are those that a history compares, or the last 25 of them.
	Crawls  []int64       `json:"crawls,omitempty"`
	Values  []PageValue   `json:"values,omitzero"`
	Changes []ValueChange `json:"changes,omitzero"`
}

// Matches is what a field found in a page.
type Matches struct {
	// Matches has the first 25, and Count counts them all.
	Matches []string `json:"matches"`
	Count   int      `json:"count"`
	// Unknown says why the page could not be searched.
	Unknown string `json:"unknown,omitempty"`
}

func matchesOf(value extract.Value) Matches {
	return Matches{Matches: first(value.Matches, loosest.items), Count: len(value.Matches), Unknown: value.Unknown}
}

// PageValue is one field's value in one page.
type PageValue struct {
	URL   string `json:"url"`
	Field string `json:"field"`
	Matches
}

// ValueChange is an [extract.Change] in short.
type ValueChange struct {
	URL         string    `json:"url"`
	Field       string    `json:"field"`
	Before      Matches   `json:"before"`
	After       Matches   `json:"after"`
	BeforeCrawl int64     `json:"before_crawl"`
	Crawl       int64     `json:"crawl"`
	At          time.Time `json:"at"`
}

// ExtractValues takes a value from the HTML of each page, or tells how it changed.
func (t *Tools) ExtractValues(ctx context.Context, in ExtractInput) (*ExtractResult, error) {
	if err := checkChoice("kind", fieldKinds, in.Kind); err != nil {
		return nil, err
	}
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*ExtractResult, error) {
		query, err := t.extractQuery(ctx, crawl, in)
		if err != nil {
			return nil, err
		}
		list := t.listValues
		if in.History {
			list = t.listValueChanges
		}
		out, err := list(ctx, crawl, query, in.Window)
		if errors.Is(err, selector.ErrTooCostly) {
			return nil, invalidf("%s.", clip(err.Error(), loosest.text))
		}
		return out, err
	})
}

func (t *Tools) extractQuery(ctx context.Context, crawl *archive.Crawl, in ExtractInput) (extract.Query, error) {
	query := extract.Query{Filter: in.names()}
	var err error
	if in.Expr != "" {
		query.Fields = []extract.Field{{Name: "value", Kind: cmp.Or(in.Kind, extract.CSS), Expr: in.Expr, All: in.All}}
	} else if query.Fields, err = extract.Kept(ctx, t.store, crawl.Site); err != nil {
		return query, err
	}
	if len(query.Fields) == 0 {
		return query, invalidf("expr is needed, as %s keeps no fields.", crawl.Site)
	}
	if err := extract.Check(query.Fields...); err != nil {
		return query, invalidf("%s.", abridge(err.Error()))
	}
	page, err := t.pageURL(ctx, crawl, in.URL)
	if page != "" {
		query.URLs = []string{page}
	}
	return query, err
}

func (t *Tools) listValues(ctx context.Context, crawl *archive.Crawl, query extract.Query, w Window) (*ExtractResult, error) {
	table, err := extract.Pages(ctx, t.store, crawl, query)
	if err != nil {
		return nil, err
	}
	values, total, err := readWindow(table.Rows, w, func(row extract.Row) []PageValue {
		return convert(row.Values, func(value extract.Value) PageValue { return PageValue{row.URL, value.Field, matchesOf(value)} })
	})
	if err != nil {
		return nil, err
	}
	out := &ExtractResult{Provenance: provenanceOf(crawl)}
	return fillFrom(out, &out.Values, values, total, w, manyItems), nil
}

func (t *Tools) listValueChanges(ctx context.Context, crawl *archive.Crawl, query extract.Query, w Window) (*ExtractResult, error) {
	timeline, err := extract.History(ctx, t.store, crawl, query)
	if err != nil {
		return nil, err
	}
	changes, total, err := readWindow(timeline.Changes, w, func(c extract.Change) []ValueChange {
		at := c.At.UTC().Truncate(time.Second)
		return []ValueChange{{c.URL, c.Field, matchesOf(c.Before), matchesOf(c.After), c.BeforeCrawl, c.Crawl, at}}
	})
	if err != nil {
		return nil, err
	}
	out := &ExtractResult{Provenance: provenanceOf(crawl), Crawls: timeline.Crawls[max(0, len(timeline.Crawls)-loosest.items):]}
	if len(timeline.Crawls) == 1 {
		out.markIncomplete("only one crawl can be read, so no change can be seen")
	}
	out.markIncomplete(strings.Join(timeline.LeftOut, "; "))
	return fillFrom(out, &out.Changes, changes, total, w, manyItems), nil
}

// readWindow reads a list until it has the items of a window and one more. The total is nil unless the list ended first.
func readWindow[From, To any](list iter.Seq2[From, error], w Window, itemsOf func(From) []To) (items []To, total *int, err error) {
	seen := 0
	for next, err := range list {
		if err != nil {
			return nil, nil, err
		}
		for _, item := range itemsOf(next) {
			if seen++; seen > w.Offset {
				items = append(items, item)
			}
		}
		if len(items) > w.limitOr(manyItems) {
			return items, nil, nil
		}
	}
	return items, &seen, nil
}

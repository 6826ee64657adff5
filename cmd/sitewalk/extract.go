package main

import (
	"context"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/export"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) extractCommand() *cobra.Command {
	command := newCommand("extract", "Take values from each stored page, by CSS, XPath, regex or JSON-LD",
		"extract --css price=.price --css 'image=.gallery img::attr(src)' --format csv > prices.csv",
		`extract --xpath 'headings[]=//h2' --regex 'tag=(GTM-\w+)'`,
		"extract --jsonld price=Product.offers.price --history")
	command.Long = "Write a row for each page of a crawl, with its url and each field. Without a field, it takes\n" +
		"those that \"sitewalk field add\" has kept for the site.\n\n" + fieldSyntax
	var query extract.Query
	var format export.Format
	var choice archive.CrawlQuery
	addFields(command, &query.Fields)
	addFilter(command, &query.Filter)
	history := command.Flags().Bool("history", false, "write a row for each change of a value, over the crawl and those before it")
	command.Flags().StringVar((*string)(&format), "format", string(export.JSONLines), "the `format`: jsonl, csv or xlsx")
	command.PreRunE = func(*cobra.Command, []string) error {
		choice.WithText = !*history
		switch file, isFile := a.stdout.(*os.File); {
		case !format.Valid():
			return usagef("--format takes jsonl, csv or xlsx, not %q", format)
		case a.json && format != export.JSONLines:
			return usagef("--json contradicts --format %s", format)
		case isFile && format == export.XLSX && term.IsTerminal(int(file.Fd())):
			return usagef("xlsx is not text; send it to a file with > extract.xlsx")
		}
		a.json = a.json && !command.Flags().Changed("format") // JSON Lines are no array.
		return extract.Check(query.Fields...)
	}
	return a.onCrawl(command, &choice, func(ctx context.Context, on subject) (err error) {
		if query.Fields == nil {
			if query.Fields, err = extract.Kept(ctx, on.store, on.site); err != nil {
				return err
			}
		}
		switch {
		case len(query.Fields) == 0:
			return usagef(`extract needs a field, such as --css price=.price; "sitewalk field add" keeps one for the site`)
		case *history:
			return a.extractHistory(ctx, on, query, format)
		}
		return a.extractPages(ctx, on, query, format)
	})
}

// observed passes a list on, and shows each item to a function first.
func observed[T any](items iter.Seq2[T, error], see func(T)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for item, err := range items {
			if err == nil {
				see(item)
			}
			if !yield(item, err) {
				return
			}
		}
	}
}

func (a *app) extractPages(ctx context.Context, on subject, query extract.Query, format export.Format) error {
	table, err := extract.Pages(ctx, on.store, on.crawl, query)
	if err != nil {
		return err
	}
	var pages, unknown int
	matched := make([]int, len(table.Fields))
	table.Rows = observed(table.Rows, func(row extract.Row) {
		pages++
		if slices.ContainsFunc(row.Values, func(value extract.Value) bool { return value.Unknown != "" }) {
			unknown++
		}
		for i, value := range row.Values {
			matched[i] += min(len(value.Matches), 1)
		}
	})
	if a.json {
		err = printArray(a.stdout, table.Rows)
	} else {
		err = export.Extracted(a.stdout, format, table)
	}
	if err != nil {
		return err
	}
	counts := make([]string, len(matched))
	for i, field := range table.Fields {
		counts[i] = field.Name + " in " + textutil.Number(matched[i])
	}
	fmt.Fprintf(a.stderr, "Crawl %d, %s: found %s.\n", on.crawl.ID, textutil.Plural(pages, "page"), textutil.List(counts))
	if unknown > 0 {
		fmt.Fprintf(a.stderr, "Values of %s are unknown, which is not \"no match\"; their rows say why.\n",
			textutil.Plural(unknown, "page"))
	}
	if missed := assess.Of(&on.crawl.Crawl).Missed; missed != "" {
		fmt.Fprintf(a.stderr, "Pages that the crawl could not see have no row: %s.\n", textutil.Printable(missed))
	}
	return nil
}

func (a *app) extractHistory(ctx context.Context, on subject, query extract.Query, format export.Format) error {
	timeline, err := extract.History(ctx, on.store, on.crawl, query)
	if err != nil {
		return err
	}
	changes := 0
	timeline.Changes = observed(timeline.Changes, func(extract.Change) { changes++ })
	if a.json {
		err = printArray(a.stdout, timeline.Changes)
	} else {
		err = export.ValueChanges(a.stdout, format, timeline)
	}
	if err != nil {
		return err
	}
	if crawls := timeline.Crawls; len(crawls) == 1 {
		fmt.Fprintf(a.stderr, "There is only crawl %d to read, so there is no history yet.\n", crawls[0])
	} else {
		fmt.Fprintf(a.stderr, "%s over %d crawls, from crawl %d to crawl %d.\n",
			textutil.Plural(changes, "change"), len(crawls), crawls[0], crawls[len(crawls)-1])
	}
	const named = 3
	for _, why := range timeline.LeftOut[max(len(timeline.LeftOut)-named, 0):] {
		fmt.Fprintln(a.stderr, textutil.Printable(why), "It is left out.")
	}
	if rest := len(timeline.LeftOut) - named; rest > 0 {
		fmt.Fprintf(a.stderr, "Also left out: %s.\n", textutil.Plural(rest, "earlier crawl"))
	}
	return nil
}

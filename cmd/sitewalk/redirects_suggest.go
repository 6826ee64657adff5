package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) redirectsSuggestCommand() *cobra.Command {
	var options redirects.SuggestOptions
	var output redirects.WriteOptions
	var unknown bool
	command := newCommand("suggest", "Propose a target for each page that is gone",
		"redirects suggest > redirects.csv",
		"redirects suggest --format nginx --min-confidence 0.9 > redirects.conf",
		"redirects suggest --site new.example --against old.example --format apache",
		"redirects suggest --site staging --against live --as-live https://example.com/")
	flags := command.Flags()
	flags.Var(filledFlag{&options.Against}, "against", "take the old pages from the site with this `key` or URL")
	flags.Func("baseline", "take the old pages from crawl `N` alone (default: all earlier crawls)", setCount(&options.Baseline))
	flags.Var(filledFlag{&options.AsLive}, "as-live", "the new site is a preview, to be published at this `URL`")
	flags.StringVar((*string)(&output.Format), "format", string(redirects.FormatCSV), "the `format`: csv, nginx, apache or _redirects")
	flags.Float64Var(&output.MinConfidence, "min-confidence", redirects.DefaultMinConfidence, "comment out the rules below this `confidence`")
	flags.BoolVar(&unknown, "unknown", false, "list the old pages that a limit or an outage hid, for crawl --urls")
	command.PreRunE = func(*cobra.Command, []string) error {
		if (a.json || unknown) && flags.Changed("format") {
			return usagef("--format goes with neither --json nor --unknown")
		}
		if output.MinConfidence == 0 {
			return usagef("--min-confidence must be more than 0; at 0.5 every target gets a rule")
		}
		_, err := redirects.Write(io.Discard, nil, output)
		return err
	}
	return a.onCrawl(command, &archive.CrawlQuery{WithText: true, Unsound: true}, func(ctx context.Context, on subject) (err error) {
		if name := options.Against; name != "" {
			if options.Against, err = archive.New(on.store).FindSite(ctx, archive.SiteQuery{Name: name}); err != nil {
				return hint(fmt.Errorf("--against %s: %w", urls.Redact(name), err), "crawls")
			}
		}
		plan, err := redirects.Suggest(ctx, on.store, on.crawl, options)
		if err != nil {
			return hint(err, "crawls")
		}
		if unknown {
			return a.printUnknownPages(plan.Unknown)
		}
		return a.printPlan(plan, output)
	})
}

func (a *app) printUnknownPages(pages []redirects.UnknownPage) error {
	var list strings.Builder
	for _, page := range pages {
		fmt.Fprintln(&list, page.URL)
	}
	return a.print(pages, list.String())
}

func (a *app) printPlan(plan *redirects.Plan, output redirects.WriteOptions) (err error) {
	leftOut := 0
	if a.json {
		err = a.print(plan.Suggestions, "")
	} else {
		leftOut, err = redirects.Write(a.stdout, plan.Suggestions, output)
	}
	if err != nil {
		return err
	}
	targets := 0
	for _, s := range plan.Suggestions {
		if s.To != "" {
			targets++
		}
	}
	notes := []string{fmt.Sprintf("%s to redirect: %d with a target, %d with none.",
		textutil.Plural(len(plan.Suggestions), "URL"), targets, len(plan.Suggestions)-targets)}
	if leftOut > 0 {
		notes = append(notes, fmt.Sprintf("Comments stand in place of %s, and say why.", textutil.Plural(leftOut, "rule")))
	}
	if unknown := plan.Unknown; len(unknown) > 0 {
		notes = append(notes, fmt.Sprintf("%s may or may not be gone, such as %s: %s. --unknown lists them, for crawl --urls.",
			textutil.Plural(len(unknown), "page"), unknown[0].URL, unknown[0].Reason))
	}
	for _, note := range append(notes, plan.Caveats...) {
		fmt.Fprintln(a.stderr, textutil.Printable(note))
	}
	return nil
}

package main

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/export"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) exportCommand() *cobra.Command {
	var format export.Format
	var query archive.CrawlQuery
	command := newCommand("export pages|links|findings", "Write a crawl's pages, links or findings as JSON Lines, CSV or xlsx",
		"export findings --format xlsx > findings.xlsx", "export links --site example.com --crawl 2")
	command.Args = oneArgument("pages, links or findings")
	command.ValidArgs = []string{"pages", "links", "findings"}
	command.Flags().StringVar((*string)(&format), "format", string(export.JSONLines), "the `format`: jsonl, csv or xlsx")
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		query.OrFailed = args[0] == "findings"
		switch file, isFile := a.stdout.(*os.File); {
		case !slices.Contains(command.ValidArgs, args[0]):
			return usagef("export takes pages, links or findings, not %q", args[0])
		case !format.Valid():
			return usagef("--format takes jsonl, csv or xlsx, not %q", format)
		case a.json && format != export.JSONLines:
			return usagef("--json contradicts --format %s", format)
		case isFile && format == export.XLSX && term.IsTerminal(int(file.Fd())):
			return usagef("xlsx is not text; send it to a file with > %s.xlsx", args[0])
		}
		return nil
	}
	return a.onCrawl(command, &query, func(ctx context.Context, on subject) error {
		switch on.arg {
		case "pages":
			return export.Pages(ctx, a.stdout, format, on.crawl)
		case "links":
			return export.Links(ctx, a.stdout, format, on.crawl)
		}
		result, err := audit.LoadOrRun(ctx, on.store, on.crawl)
		if err != nil {
			return err
		}
		return export.Findings(a.stdout, format, result)
	})
}

package main

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/render/export"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) exportCommand() *cobra.Command {
	var format export.Format
	var query archive.CrawlQuery
	var since int64
	var filter segment.Filter
	var flags auditFlags
	var client string
	const tables = "pages, links, assets, outside, findings, content or passages"
	command := newCommand("export pages|links|assets|outside|findings|content|passages",
		"Write a table of a crawl as JSON Lines, CSV or xlsx, or findings for a pipeline",
		"export findings --format xlsx > findings.xlsx", "export links --site example.com --crawl 2", "export content --since 1",
		"export assets --format csv > assets.csv", "export findings --format junit --fail-on error > sitewalk.xml",
		"export findings --format markdown --fail-on error --only-new > comment.md")
	command.Args = oneArgument(tables)
	command.ValidArgs = []string{"pages", "links", "assets", "outside", "findings", "content", "passages"}
	command.Flags().Func("since", "write only the content or passages that differ from those of this `CRAWL`", setCount(&since))
	command.Flags().StringVar((*string)(&format), "format", string(export.JSONLines),
		"the `format`: jsonl, csv or xlsx, or for findings also junit or markdown")
	command.Flags().StringVar(&client, "client", "", "in a workbook of findings, the client's `name` (default: the site's, if it has one)")
	flags.addExportGate(command)
	addFilter(command, &filter)
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		query.OrFailed = args[0] == "findings"
		query.WithText = args[0] == "content" || args[0] == "passages"
		query.Unsound = since != 0
		query.Newest = isForPipeline(format) // An older crawl must not pass in the newest one's place.
		switch file, isFile := a.stdout.(*os.File); {
		case !slices.Contains(command.ValidArgs, args[0]):
			return usagef("export takes %s, not %q", tables, args[0])
		case since != 0 && !query.WithText:
			return usagef(`--since is for content and passages; "sitewalk changes" compares the rest`)
		case isForPipeline(format) && args[0] != "findings":
			return usagef("--format %s is for findings", format)
		case !isForPipeline(format) && !format.Valid():
			return usagef("--format takes jsonl, csv or xlsx, or for findings also junit or markdown, not %q", format)
		case !isForPipeline(format) && flags.gate != audit.Gate{}:
			return usagef("--fail-on and --only-new are for --format junit and markdown")
		case client != "" && (args[0] != "findings" || format != export.XLSX):
			return usagef("--client is for findings with --format xlsx")
		case flags.gate.OnlyNew && flags.gate.FailOn == "":
			return usagef("--only-new needs --fail-on")
		case a.json && format != export.JSONLines:
			return usagef("--json contradicts --format %s", format)
		case isFile && format == export.XLSX && term.IsTerminal(int(file.Fd())):
			return usagef("xlsx is not text; send it to a file with > %s.xlsx", args[0])
		}
		return nil
	}
	return a.onCrawl(command, &query, func(ctx context.Context, on subject) error {
		if isForPipeline(format) {
			return a.exportForPipeline(ctx, on, format, filter, flags)
		}
		if on.arg == "findings" {
			return a.exportFindings(ctx, on, format, filter, client)
		}
		part, err := partOf(ctx, on.store, on.crawl, filter)
		switch {
		case err != nil:
			return err
		case on.arg == "pages":
			return export.Pages(ctx, a.stdout, format, part)
		case on.arg == "links":
			return export.Links(ctx, a.stdout, format, part)
		case on.arg == "assets" || on.arg == "outside":
			return export.References(ctx, a.stdout, format, part, storage.Check(on.arg))
		}
		return a.exportContent(ctx, on, part, format, since)
	})
}

func partOf(ctx context.Context, store storage.Storage, crawl *archive.Crawl, filter segment.Filter) (export.Part, error) {
	selection, err := segment.Select(ctx, store, crawl, filter)
	return export.Part{Crawl: crawl, Selection: selection}, err
}

func (a *app) exportFindings(ctx context.Context, on subject, format export.Format, filter segment.Filter, client string) error {
	on, err := on.withAudit(ctx)
	if err != nil {
		return err
	}
	if format == export.XLSX {
		options := report.Options{Client: client, Audit: on.result, Filter: filter}
		return report.WriteFindingsWorkbook(ctx, a.stdout, on.store, on.crawl, options)
	}
	result, err := on.result.Filter(ctx, on.store, on.crawl, filter)
	if err != nil {
		return err
	}
	return export.Findings(a.stdout, format, result)
}

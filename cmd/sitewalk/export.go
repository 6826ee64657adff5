package main

import (
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/export"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) exportCommand() *cobra.Command {
	var from crawlSelection
	var format export.Format
	command := &cobra.Command{
		Use:       "export pages|links|findings",
		Short:     "Write a crawl's pages, links or findings as JSON Lines, CSV or xlsx",
		Example:   "  sitewalk export findings --format xlsx > findings.xlsx\n  sitewalk export links --site example.com --crawl 2",
		Args:      oneArgument("pages, links or findings"),
		ValidArgs: []string{"pages", "links", "findings"},
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			var write func(storage.Storage, *archive.Crawl) error
			switch args[0] {
			case "pages":
				write = func(_ storage.Storage, crawl *archive.Crawl) error { return export.Pages(ctx, a.stdout, format, crawl) }
			case "links":
				write = func(_ storage.Storage, crawl *archive.Crawl) error { return export.Links(ctx, a.stdout, format, crawl) }
			case "findings":
				from.audits = true
				write = func(store storage.Storage, crawl *archive.Crawl) error {
					result, err := audit.LoadOrRun(ctx, store, crawl)
					if err != nil {
						return err
					}
					return export.Findings(a.stdout, format, result)
				}
			default:
				return usagef("export takes pages, links or findings, not %q", args[0])
			}
			if !format.Valid() {
				return usagef("--format takes jsonl, csv or xlsx, not %q", format)
			}
			if a.json && format != export.JSONLines {
				return usagef("--json contradicts --format %s", format)
			}
			if file, ok := a.stdout.(*os.File); ok && format == export.XLSX && term.IsTerminal(int(file.Fd())) {
				return usagef("xlsx is not text; send it to a file with > %s.xlsx", args[0])
			}
			return from.withCrawl(ctx, write)
		},
	}
	from.addFlags(command)
	command.Flags().StringVar((*string)(&format), "format", string(export.JSONLines), "the `format`: jsonl, csv or xlsx")
	return command
}

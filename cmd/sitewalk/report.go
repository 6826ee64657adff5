package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/atomicfile"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) reportCommand() *cobra.Command {
	from := crawlSelection{audits: true}
	command := &cobra.Command{
		Use:     "report FILE.html",
		Short:   "Write a stored audit as one HTML file",
		Example: "  sitewalk report audit.html --crawl 3",
		Args:    oneArgument("the name of a file to write"),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, name := command.Context(), args[0]
			if err := checkReportFile(name, from.db); err != nil {
				return err
			}
			return from.withCrawl(ctx, func(store storage.Storage, crawl *archive.Crawl) error {
				result, err := audit.LoadOrRun(ctx, store, crawl)
				if err != nil {
					return err
				}
				if err := a.writeReport(ctx, store, crawl, result, name, a.json); err != nil {
					return err
				}
				return a.print(writtenReport{crawl.Site, crawl.ID, name}, "")
			})
		},
	}
	from.addFlags(command)
	return command
}

type writtenReport struct {
	Site  string `json:"site"`
	Crawl int64  `json:"crawl"`
	File  string `json:"file"`
}

// checkReportFile refuses a name that cannot be written, or that is the database's.
func checkReportFile(name, db string) error {
	if folder, err := os.Stat(filepath.Dir(name)); err != nil || !folder.IsDir() {
		return usagef("cannot write the report: there is no folder %s", filepath.Dir(name))
	}
	file, err := os.Stat(name)
	if name == "" || name == "-" || err == nil && file.IsDir() {
		return usagef("the report needs the name of a file, not %q", name)
	}
	absolute, _ := filepath.Abs(name) // Without a working folder, nothing can be written anyway.
	database, _ := filepath.Abs(db)
	if stored, missing := os.Stat(db); absolute == database || err == nil && missing == nil && os.SameFile(file, stored) {
		return usagef("the report would overwrite the database %s", databaseName(db))
	}
	return nil
}

// writeReport leaves an earlier report as it was unless the new one could be made.
func (a *app) writeReport(ctx context.Context, store storage.Storage, crawl *archive.Crawl, result *audit.Result, name string, quiet bool) error {
	var html bytes.Buffer
	err := report.Write(ctx, &html, store, crawl, report.Options{Audit: result})
	if err == nil {
		err = atomicfile.Write(name, html.Bytes())
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	if !quiet {
		fmt.Fprintf(a.stderr, "The report is in %s.\n", name)
	}
	return nil
}

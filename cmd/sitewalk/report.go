package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/atomicfile"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/segment"
)

func (a *app) reportCommand() *cobra.Command {
	command := newCommand("report FILE.html", "Write a stored audit as one HTML file",
		"report audit.html --crawl 3", "report blog.html --segment blog")
	var filter segment.Filter
	addFilter(command, &filter)
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		return checkReportFile(args[0], flagText(command, "db"))
	}
	return a.onAudit(command, func(ctx context.Context, on subject) error {
		if err := a.writeReport(ctx, on, filter, on.arg, a.json); err != nil {
			return err
		}
		return a.print(writtenReport{on.site, on.crawl.ID, on.arg}, "")
	})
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
	dbPath, _ := filepath.Abs(db)
	if stored, missing := os.Stat(db); absolute == dbPath || err == nil && missing == nil && os.SameFile(file, stored) {
		return usagef("the report would overwrite the database %s", database.Name(db))
	}
	return nil
}

// writeReport leaves an earlier report as it was unless the new one could be made.
func (a *app) writeReport(ctx context.Context, on subject, filter segment.Filter, name string, quiet bool) error {
	var html bytes.Buffer
	err := report.Write(ctx, &html, on.store, on.crawl, report.Options{Audit: on.result, Filter: filter})
	if unknown, ok := errors.AsType[*segment.UnknownError](err); ok {
		return unknown
	}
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

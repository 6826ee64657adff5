package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/atomicfile"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) reportCommand() *cobra.Command {
	command := newCommand("report FILE.html", "Write a stored audit as one HTML file, or as a workbook if FILE ends in .xlsx",
		"report audit.html --crawl 3", "report blog.html --segment blog", "report quarter.html --baseline 1",
		"report audit.html --client 'Millrace Cycles' --logo logo.svg", "report audit.xlsx")
	var file reportFile
	var baseline int64
	addFilter(command, &file.filter)
	command.Flags().Func("baseline", "compare with crawl `N`, and leave the stored audit as it is (default: that audit's baseline)",
		setCount(&baseline))
	file.addBrand(command)
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		file.name = args[0]
		return checkReportFile(file.name, flagText(command, "db"))
	}
	return a.onAudit(command, func(ctx context.Context, on subject) (err error) {
		if file.baseline, err = reportBaseline(ctx, on, baseline); err != nil {
			return err
		}
		if err := a.writeReport(ctx, on, file, a.json); err != nil {
			return err
		}
		return a.print(writtenReport{on.site, on.crawl.ID, on.arg}, "")
	})
}

// reportFile is a report to write.
type reportFile struct {
	name     string
	filter   segment.Filter
	baseline *archive.Crawl
	brand    report.Brand
}

func (f *reportFile) addBrand(command *cobra.Command) {
	addBrand(command, &f.brand, ` (default: that of "sitewalk brand")`)
}

// reportBaseline returns the crawl with a number, or nil for 0.
func reportBaseline(ctx context.Context, on subject, id int64) (*archive.Crawl, error) {
	switch {
	case id == 0:
		return nil, nil
	case on.result.Preview != nil:
		return nil, usagef(`crawl %d was audited as a preview; "sitewalk audit --against" takes --baseline and --report`, on.result.Crawl)
	}
	baseline, err := archive.New(on.store).Crawl(ctx, on.site, id)
	return baseline, hint(err, "crawls")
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
func (a *app) writeReport(ctx context.Context, on subject, file reportFile, quiet bool) error {
	write := report.Write
	if strings.EqualFold(filepath.Ext(file.name), ".xlsx") {
		write = report.WriteWorkbook
	}
	var content bytes.Buffer
	err := write(ctx, &content, on.store, on.crawl, report.Options{
		Audit: on.result, Filter: file.filter, Baseline: file.baseline, Client: file.brand.Client, Logo: file.brand.Logo,
	})
	if unknown, ok := errors.AsType[*segment.UnknownError](err); ok {
		return unknown
	}
	if err == nil {
		err = atomicfile.Write(file.name, content.Bytes())
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	if !quiet {
		fmt.Fprintf(a.stderr, "The report is in %s.\n", file.name)
	}
	return nil
}

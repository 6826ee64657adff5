package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/render/export"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
)

// The formats of export findings that are no tables.
const (
	formatJUnit    export.Format = "junit"
	formatMarkdown export.Format = "markdown"
)

func isForPipeline(format export.Format) bool {
	return format == formatJUnit || format == formatMarkdown
}

// addExportGate adds the flags of a gate that judges a stored audit.
func (f *auditFlags) addExportGate(command *cobra.Command) {
	command.Flags().Func("fail-on",
		"in junit and markdown, fail only findings of this `severity` or a worse one, and exit with 3 if any does", f.setFailOn)
	command.Flags().BoolVar(&f.gate.OnlyNew, "only-new", false, "have --fail-on count only the findings that the audit's baseline lacks")
}

func (a *app) exportForPipeline(
	ctx context.Context, on subject, format export.Format, filter segment.Filter, flags auditFlags,
) (err error) {
	if on, err = on.withAudit(ctx); err != nil {
		return err
	}
	if shown := on.result.Preview; shown != nil && shown.Against != "" && flags.gate.FailOn != "" {
		flags.gate.OnlyNew = true
	}
	write := report.WriteJUnit
	if format == formatMarkdown {
		write = report.WriteMarkdown
	}
	verdict, err := write(ctx, a.stdout, on.store, on.crawl, report.PipelineOptions{Audit: on.result, Gate: flags.gate, Filter: filter})
	if err != nil || flags.gate.FailOn == "" {
		return err
	}
	return flags.verdict(on.crawl, service.PipelineResult{Audit: on.result, Gate: &verdict})
}

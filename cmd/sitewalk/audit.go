package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) auditCommand() *cobra.Command {
	from := crawlSelection{audits: true}
	var flags auditFlags
	var measure, replace bool
	command := &cobra.Command{
		Use:   "audit",
		Short: "Audit a stored crawl again, without fetching the site",
		Long: "Audit a stored crawl again, without fetching the site, and keep the result in place of\nits last one. " +
			"Rules and thresholds are the defaults unless flags say otherwise.",
		Example: "  sitewalk audit --disable 'social.*' --threshold title_max_columns=70 --report audit.html",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, passes := command.Context(), []service.Pass{service.PassAudit, service.PassFixes}
			if measure {
				if passes = append(passes, service.PassVitals); os.Getenv(cruxKeyVariable) == "" {
					return usagef("--vitals needs a Chrome UX Report API key in $%s", cruxKeyVariable)
				}
			}
			if err := flags.check(from.db); err != nil {
				return err
			}
			// An older crawl must not pass a gate in the newest one's place.
			from.anyNewest = flags.gate.FailOn != ""
			return from.withCrawl(ctx, func(store storage.Storage, crawl *archive.Crawl) error {
				if err := flags.checkBaseline(ctx, store, crawl.Site); err != nil {
					return err
				}
				if err := checkReplaceable(ctx, store, crawl); err != nil && !replace {
					return err
				}
				outcome, err := a.runPasses(ctx, store, crawl, flags, passes, false)
				if outcome.Audit == nil {
					return err
				}
				text := fmt.Sprintf("Crawl %d of %s: %s\n%s", crawl.ID, textutil.Printable(crawl.Site), textutil.Plural(crawl.Counts.OK, "page"), describeAudit(crawl, outcome))
				return cmp.Or(a.print(outcome, text), err, flags.verdict(outcome))
			})
		},
	}
	command.Flags().SortFlags = false
	from.addFlags(command)
	flags.add(command)
	command.Flags().BoolVar(&measure, "vitals", false, "read the Core Web Vitals afresh; needs $"+cruxKeyVariable)
	command.Flags().BoolVar(&replace, "replace", false, "replace the stored audit even if it has rules that this command lacks")
	return command
}

// checkReplaceable keeps the findings of a program's own rules from being lost.
func checkReplaceable(ctx context.Context, store storage.Storage, crawl *archive.Crawl) error {
	last, err := audit.Load(ctx, store, crawl)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w; --replace makes a new one", err)
	}
	if own := last.CustomRules(); own != nil {
		return fmt.Errorf("the audit of crawl %d has rules that this command lacks (%s); --replace drops their findings", crawl.ID, textutil.List(own))
	}
	return nil
}

// runPasses runs the pipeline and writes the report. That Core Web Vitals could not be read is only
// a warning, as their rules then say that they are unknown; and so is an embedder's failure, as the first
// query that needs vectors tries again.
func (a *app) runPasses(ctx context.Context, store storage.Storage, crawl *archive.Crawl, flags auditFlags, passes []service.Pass, quiet bool) (service.PipelineResult, error) {
	pipeline, err := flags.pipeline(store)
	if err != nil {
		return service.PipelineResult{}, err
	}
	outcome, err := pipeline.Run(ctx, crawl, service.PipelineOptions{Passes: passes, Baseline: int64(flags.baseline), Gate: flags.gate, Started: func(pass service.Pass) {
		switch {
		case quiet:
		case pass == service.PassVitals:
			fmt.Fprintln(a.stderr, "Reading Core Web Vitals from the Chrome UX Report.")
		case pass == service.PassEmbed:
			fmt.Fprintln(a.stderr, "Embedding the pages.")
		}
	}})
	warned := 0
	warn := func(pass service.Pass, format string) {
		if failure := outcome.Failed[pass]; failure != nil && ctx.Err() == nil {
			fmt.Fprintf(a.stderr, "sitewalk: warning: "+format+"\n", textutil.Printable(failure.Error()))
			warned++
		}
	}
	warn(service.PassVitals, "Core Web Vitals: %s")
	warn(service.PassEmbed, `%s; "sitewalk embed" with the same embedder's flags goes on from there`)
	if warned > 0 && warned == len(outcome.Failed) {
		err = nil
	}
	if outcome.Audit != nil && flags.report != "" {
		err = errors.Join(err, a.writeReport(ctx, store, crawl, outcome.Audit, flags.report, quiet))
	}
	return outcome, err
}

// describeAudit is the short list that follows a crawl.
func describeAudit(crawl *archive.Crawl, outcome service.PipelineResult) string {
	remarks := listing.Remarks(outcome.Audit)
	if len(outcome.Fixes) > 0 {
		remarks = append(remarks, "Fixes: "+listing.FixCounts(outcome.Fixes)+".")
	}
	if outcome.Embedding != nil {
		remarks = append(remarks, textutil.Printable(describeEmbedding(outcome.Embedding)))
	}
	text := listing.Causes(outcome.Audit, crawl.Home, listing.Limits{Groups: 10, Causes: 3, BareNotices: true})
	if remarks != nil {
		text += "\n" + strings.Join(remarks, "\n") + "\n"
	}
	return text
}

func (a *app) findingsCommand() *cobra.Command {
	from := crawlSelection{audits: true}
	command := &cobra.Command{
		Use:     "findings [ID]",
		Short:   "List an audit's causes, or the findings of one cause or rule",
		Example: "  sitewalk findings\n  sitewalk findings link.broken",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return from.withCrawl(command.Context(), func(store storage.Storage, crawl *archive.Crawl) error {
				result, err := audit.LoadOrRun(command.Context(), store, crawl)
				if err != nil {
					return err
				}
				if len(args) == 0 {
					return a.print(result.Causes, strings.Join(append([]string{listing.Causes(result, crawl.Home, listing.Limits{})}, listing.Remarks(result)...), "\n")+"\n")
				}
				findings, text := listing.Findings(result, crawl.Home, args[0])
				if text == "" {
					return fmt.Errorf("the audit of crawl %d has no rule, cause or finding %q; \"sitewalk findings\" lists its causes", crawl.ID, args[0])
				}
				return a.print(findings, text)
			})
		},
	}
	from.addFlags(command)
	return command
}

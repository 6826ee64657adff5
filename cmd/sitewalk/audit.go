package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) auditCommand() *cobra.Command {
	var flags auditFlags
	var checks storedCheck
	var measure, replace bool
	query := archive.CrawlQuery{OrFailed: true}
	command := newCommand("audit", "Audit a stored crawl again, or first check its assets and outside links",
		"audit --disable 'social.*' --threshold title_max_columns=70 --report audit.html", "audit --check assets,outside",
		"audit --site staging --against example.com --fail-on error")
	command.Long = "Audit a stored crawl again, without fetching its pages, and keep the result in place of\nits last one. " +
		"Rules and thresholds are the defaults unless flags say otherwise.\n\n" +
		"--check first requests the pages' assets, their links to other sites, or both. It goes by the\n" +
		"crawl's own agent, pace and limits unless flags say otherwise, and needs its --header again.\n" +
		"Ctrl-C stops it, and the same command goes on."
	command.Flags().SortFlags = false
	command.PreRunE = func(*cobra.Command, []string) error {
		if measure && os.Getenv(cruxKeyVariable) == "" {
			return usagef("--vitals needs a Chrome UX Report API key in $%s", cruxKeyVariable)
		}
		query.Newest = flags.gate.FailOn != "" // An older crawl must not pass a gate in the newest one's place.
		if measure && flags.live.given() {
			return usagef("--vitals is not for a preview, whose visitors are not the live site's")
		}
		return cmp.Or(checks.validate(), flags.check(flagText(command, "db")))
	}
	a.onCrawl(command, &query, func(ctx context.Context, on subject) (err error) {
		if err := flags.checkBaseline(ctx, on.store, on.site); err != nil {
			return err
		}
		if err := checkReplaceable(ctx, on); err != nil && !replace && !flags.live.given() {
			return err
		}
		checks.live = flags.liveSite
		if on.crawl, err = a.checkStored(ctx, &checks, on); err != nil {
			return err
		}
		passes := service.PipelineOptions{Passes: []service.Pass{service.PassAudit, service.PassFixes}}
		if measure {
			passes.Extra = []service.Pass{service.PassVitals}
		}
		outcome, err := a.runPasses(ctx, on, flags, passes, checks.quiet)
		if outcome.Audit == nil {
			return err
		}
		text := fmt.Sprintf("Crawl %d of %s: %s\n", on.crawl.ID, textutil.Printable(on.site), listing.PagesRead(&on.crawl.Crawl))
		if checked := view.Checks(&on.crawl.Crawl, sourceOf(ctx, on.store, flagText(command, "db"), on.crawl)); checked != "" {
			text += "\n" + checked + "\n"
		}
		output := auditOutput{PipelineResult: outcome, Checks: on.crawl.Checks}
		return cmp.Or(a.print(output, text+view.Audit(on.crawl, outcome)), err, flags.verdict(on.crawl, outcome))
	})
	flags.add(command)
	flags.live.add(command)
	command.Flags().BoolVar(&measure, "vitals", false, "read the Core Web Vitals afresh; needs $"+cruxKeyVariable)
	command.Flags().BoolVar(&replace, "replace", false, "replace a stored audit that is damaged, or has rules that this command lacks")
	checks.add(command)
	return command
}

// auditOutput is what audit prints with --json.
type auditOutput struct {
	service.PipelineResult
	Checks []storage.CheckSummary `json:"checks,omitempty"`
}

// checkReplaceable keeps the findings of a program's own rules from being lost.
func checkReplaceable(ctx context.Context, on subject) error {
	last, err := audit.Load(ctx, on.store, on.crawl)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w; --replace makes a new one", err)
	}
	if own := last.CustomRules(); own != nil {
		return fmt.Errorf("the audit of crawl %d has rules that this command lacks (%s); --replace drops their findings",
			on.crawl.ID, textutil.List(own))
	}
	return nil
}

// runPasses runs the pipeline and writes the report. That Core Web Vitals could not be read is only
// a warning, as their rules then say that they are unknown; and so is an embedder's failure, as the first
// query that needs vectors tries again.
func (a *app) runPasses(
	ctx context.Context, on subject, flags auditFlags, options service.PipelineOptions, quiet bool,
) (service.PipelineResult, error) {
	on, err := flags.prepare(ctx, on, &options)
	if err != nil {
		return service.PipelineResult{}, err
	}
	pipeline, err := flags.pipeline(on.store)
	if err != nil {
		return service.PipelineResult{}, err
	}
	options.Gate = flags.gate
	options.Started = func(pass service.Pass) {
		switch {
		case quiet:
		case pass == service.PassVitals:
			fmt.Fprintln(a.stderr, "Reading Core Web Vitals from the Chrome UX Report.")
		case pass == service.PassEmbed:
			fmt.Fprintln(a.stderr, "Embedding the pages.")
		}
	}
	outcome, err := pipeline.Run(ctx, on.crawl, options)
	warned := 0
	warn := func(pass service.Pass, format string) {
		if failure := outcome.Failed[pass]; failure != nil && ctx.Err() == nil {
			fmt.Fprintf(a.stderr, "sitewalk: warning: "+format+"\n", textutil.Printable(failure.Error()))
			warned++
		}
	}
	warn(service.PassVitals, "Core Web Vitals: %s")
	warn(service.PassIndex, "%s; the first search tries again")
	warn(service.PassEmbed, `%s; "sitewalk embed" with the same embedder's flags goes on from there`)
	if warned > 0 && warned == len(outcome.Failed) {
		err = nil
	}
	if outcome.Audit != nil && flags.report.name != "" {
		on.result = outcome.Audit
		err = errors.Join(err, a.writeReport(ctx, on, flags.report, quiet))
	}
	return outcome, err
}

func (a *app) findingsCommand() *cobra.Command {
	command := newCommand("findings [ID]", "List an audit's causes, or the findings of one cause or rule",
		"findings", "findings link.broken", "findings --template post")
	var filter segment.Filter
	addFilter(command, &filter)
	return a.onAudit(command, func(ctx context.Context, on subject) error {
		result, err := on.result.Filter(ctx, on.store, on.crawl, filter)
		if err != nil {
			return err
		}
		var heading string
		if !filter.IsZero() {
			heading = "Only " + textutil.Printable(filter.Describe()) + ".\n"
		}
		if command.Flags().NArg() == 0 {
			lines := append([]string{listing.Causes(result, on.crawl.Home, listing.Limits{})}, listing.Remarks(result)...)
			return a.print(result.Causes, heading+strings.Join(lines, "\n")+"\n")
		}
		findings, text := listing.Findings(result, on.crawl.Home, on.arg)
		if text == "" && len(on.result.Select(on.arg)) == 0 {
			return fmt.Errorf(`the audit of crawl %d has no rule, cause or finding %q; "sitewalk findings" lists its causes`,
				on.crawl.ID, on.arg)
		}
		return a.print(findings, heading+cmp.Or(text, "All of its findings are elsewhere.\n"))
	})
}

func (a *app) rulesCommand() *cobra.Command {
	command := newCommand("rules [ID|GROUP]", "List the audit's rules, or explain some", "rules", "rules title.long", "rules hreflang")
	command.RunE = func(_ *cobra.Command, args []string) error {
		rules := audit.Rules()
		if len(args) == 0 {
			return a.print(rules, view.Rules(rules))
		}
		name := strings.TrimSuffix(args[0], ".*")
		rules = slices.DeleteFunc(rules, func(rule audit.Rule) bool { return rule.ID != name && !strings.HasPrefix(rule.ID, name+".") })
		if len(rules) == 0 {
			return usagef("there is no rule or group %q; \"sitewalk rules\" lists them", args[0])
		}
		return a.print(rules, view.ExplainRules(rules))
	}
	return command
}

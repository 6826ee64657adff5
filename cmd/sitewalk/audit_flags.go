package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/preview"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// The key is not a flag, as that would show in the list of processes.
const (
	cruxKeyVariable = "SITEWALK_CRUX_KEY"
	cruxURLVariable = "SITEWALK_CRUX_URL"
)

const baselineHelp = "compare with crawl `N` (default: the last sound one of the same pages)"

type auditFlags struct {
	options  audit.Options
	vitals   vitals.Options
	report   reportFile
	gate     audit.Gate
	baseline int64
	// live are the flags for a preview, and liveSite what checkBaseline has found for them.
	live     liveFlags
	liveSite preview.Live
	// embedder serves the embedding pass. Of the commands that audit one crawl, only crawl has its flags.
	embedder embedderFlags
	// cachedCrawls is the inventory's. Each crawl in its cache stays in memory.
	cachedCrawls int
}

func (f *auditFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.report.name, "report", "", "write the report to an HTML `file`, or to a workbook if that ends in .xlsx")
	f.report.addBrand(command)
	flags.Func("fail-on", "exit with 3 if a finding has this `severity` or a worse one: error, warning or notice", f.setFailOn)
	flags.BoolVar(&f.gate.OnlyNew, "only-new", false,
		"have --fail-on count only the findings that the baseline lacks; a run that fails is no baseline")
	flags.Func("baseline", baselineHelp, setCount(&f.baseline))
	f.addRules(command)
}

func (f *auditFlags) addRules(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&f.options.Disable, "disable", nil, "switch `rules` off, by ID or as a group such as 'social.*'; may be repeated")
	flags.Func("threshold", "set a threshold, as `name=value`; may be repeated", f.setThreshold)
	flags.Func("vitals-pages", "with $"+cruxKeyVariable+", read the Core Web Vitals of `N` pages (default 50)",
		setLimit(&f.vitals.MaxPages))
	flags.StringVar((*string)(&f.vitals.FormFactor), "vitals-device", "",
		"read them for this `device`: phone (the default), desktop, tablet or all")
}

// check validates the flags before the crawl starts.
func (f *auditFlags) check(db string) error {
	if f.gate.OnlyNew && f.gate.FailOn == "" {
		return usagef("--only-new needs --fail-on")
	}
	if f.live.URL != "" && f.live.Against == "" && (f.gate.OnlyNew || f.baseline != 0) {
		return usagef("--only-new and --baseline need --against with --as-live, as a preview is compared with the live site")
	}
	if f.report.name == "" && (f.report.brand.Client != "" || f.report.brand.Logo != nil) {
		return usagef(`--client and --logo need --report; "sitewalk brand set" keeps them for a site`)
	}
	if err := f.live.check(); err != nil {
		return err
	}
	f.gate.OnlyNew = f.gate.OnlyNew || f.gate.FailOn != "" && f.live.Against != ""
	if _, err := f.pipeline(memory.New()); err != nil || f.report.name == "" {
		return err
	}
	return checkReportFile(f.report.name, db)
}

func (f *auditFlags) checkBaseline(ctx context.Context, store storage.Storage, site string) (err error) {
	if f.live.given() {
		f.liveSite, err = f.live.find(ctx, store, site, f.baseline)
		return err
	}
	if f.baseline == 0 {
		return nil
	}
	baseline, err := archive.New(store).Crawl(ctx, site, f.baseline)
	if errors.Is(err, storage.ErrNotFound) || err == nil && !baseline.State.Ended() {
		return usagef("--baseline: %s has no crawl %d that has ended; \"sitewalk crawls\" lists what there is", site, f.baseline)
	}
	return err
}

func (f *auditFlags) pipeline(store storage.Storage) (*service.Pipeline, error) {
	config, err := f.pipelineConfig(store)
	if err != nil {
		return nil, err
	}
	return service.NewPipeline(store, config)
}

func (f *auditFlags) pipelineConfig(store storage.Storage) (config service.PipelineConfig, err error) {
	key := strings.TrimSpace(os.Getenv(cruxKeyVariable))
	client, err := vitals.New(vitals.Config{Key: key, BaseURL: os.Getenv(cruxURLVariable), Options: f.vitals})
	if err != nil {
		return config, err
	}
	embedder, err := f.embedder.embedder()
	if err != nil {
		return config, err
	}
	config.Audit = f.options
	config.Inventory = inventory.New(store, inventory.Config{Embedder: embedder, CachedCrawls: f.cachedCrawls})
	if key != "" {
		config.Vitals = client
	}
	return config, nil
}

// verdict is the error for a crawl that did not pass --fail-on.
func (f *auditFlags) verdict(crawl *archive.Crawl, outcome service.PipelineResult) error {
	verdict := outcome.Gate
	if verdict == nil || verdict.Passed {
		return nil
	}
	if verdict.Matched == 0 {
		advice := `if that is to be expected, use --exclude or "sitewalk accept"`
		if assess.IsSignedOut(&crawl.Crawl) {
			advice = "sign in again, and crawl again"
		}
		return fmt.Errorf("--fail-on %s cannot pass a crawl that could not judge the site: %s; %s",
			f.gate.FailOn, textutil.Printable(verdict.Unknown), advice)
	}
	mayBeOlder := func(cause audit.Cause) bool { return cause.MaybeNew > 0 && cause.Severity.AtLeast(f.gate.FailOn) }
	matched := textutil.Plural(verdict.Matched, "finding")
	switch baseline := listing.BaselineName(outcome.Audit); {
	case !f.gate.OnlyNew:
	case outcome.Audit.Baseline == 0:
		matched = textutil.Plural(verdict.Matched, "new finding") +
			`; with no earlier crawl to compare with, all are new, until "sitewalk accept" makes this one the baseline`
	case slices.ContainsFunc(outcome.Audit.Causes, mayBeOlder):
		matched += fmt.Sprintf(" that %s lacks", baseline)
	default:
		matched = fmt.Sprintf("%s since %s", textutil.Plural(verdict.Matched, "new finding"), baseline)
	}
	if verdict.Unknown != "" {
		matched += "; and the crawl could not judge the site: " + textutil.Printable(verdict.Unknown)
	}
	return foundError{fmt.Errorf("--fail-on %s matched %s", f.gate.FailOn, matched)}
}

func (f *auditFlags) setFailOn(text string) error {
	f.gate.FailOn = audit.Severity(text)
	if !f.gate.FailOn.Valid() {
		return errors.New("it is not error, warning or notice")
	}
	return nil
}

func (f *auditFlags) setThreshold(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("it is not name=value, such as title_max_columns=70")
	}
	if err := f.options.Thresholds.Set(name, value); err != nil {
		return fmt.Errorf("%w; \"sitewalk rules RULE\" names a rule's thresholds", err)
	}
	return nil
}

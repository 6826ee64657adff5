package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Pass is one step after a crawl. Each works from stored data and stores its own result, so it
// can be run again alone.
type Pass string

// The passes, in the order in which they run.
const (
	PassAudit  Pass = "audit"
	PassVitals Pass = "vitals" // asks the CrUX API, and brings the audit up to date
	PassFixes  Pass = "fixes"  // marks the site's fixes by the audit
	PassIndex  Pass = "index"  // builds the search index
	PassEmbed  Pass = "embed"  // gives each page a vector
	PassFacts  Pass = "facts"
)

// passesOf returns the passes that follow a crawl with a profile by themselves.
func passesOf(profile sitewalk.Profile) []Pass {
	switch profile {
	case sitewalk.ProfileInventory:
		return []Pass{PassAudit, PassFixes, PassIndex, PassEmbed, PassFacts}
	case sitewalk.ProfileSiteRead:
		return []Pass{PassAudit, PassFixes}
	default:
		return []Pass{PassAudit, PassVitals, PassFixes}
	}
}

// PipelineConfig sets up a [Pipeline]. Every field is optional.
type PipelineConfig struct {
	// Audit and Rules are as for [audit.New]. Default: the built-in rules, with their own thresholds.
	Audit audit.Options
	Rules []audit.Rule
	// Vitals reads Core Web Vitals. Default: they are unknown, and no URL is sent anywhere.
	Vitals *vitals.Client
	// Inventory runs the index, embedding and fact passes, and has to be on the same store. Default: one with the
	// built-in embedder, which sends nothing anywhere, and which keeps only its last crawl in memory.
	Inventory *inventory.Inventory
	// Logger gets a line for each pass. Default: no logging.
	Logger *slog.Logger
}

// Pipeline runs the passes, with or without a [Service]. It is safe for concurrent use.
type Pipeline struct {
	store     storage.Storage
	auditor   *audit.Auditor
	vitals    *vitals.Client
	inventory *inventory.Inventory
	logger    *slog.Logger
}

// NewPipeline returns a pipeline for the crawls in a store. Its error matches [sitewalk.ErrInvalid].
func NewPipeline(store storage.Storage, config PipelineConfig) (*Pipeline, error) {
	auditor, err := audit.New(store, config.Audit, config.Rules...)
	if err != nil {
		return nil, err
	}
	return &Pipeline{
		store: store, auditor: auditor, vitals: config.Vitals,
		inventory: cmp.Or(config.Inventory, inventory.New(store, inventory.Config{CachedCrawls: 1})),
		logger:    cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
	}, nil
}

// PipelineOptions shape one run. The zero value is what follows a crawl by itself.
type PipelineOptions struct {
	// Passes are those to run. Default: audit and fixes; after a crawl with the audit profile also vitals,
	// and with the inventory profile index, embed and facts. Those three are left out for a crawl that failed.
	Passes []Pass
	// Extra are passes to run as well as those.
	Extra []Pass
	// Baseline is the ID of the crawl to compare with. Default: as for [audit.Auditor.Audit].
	Baseline int64
	// Gate, if it has a FailOn, makes the audit an [audit.Auditor.AuditAtGate]. Default: none.
	Gate audit.Gate
	// Started is called before each pass. Default: nothing is.
	Started func(Pass)
}

// PipelineResult has the results of the passes that ran. That of one that failed is nil, or what it had so far.
type PipelineResult struct {
	Audit     *audit.Result        `json:"audit,omitempty"`
	Gate      *audit.GateVerdict   `json:"gate,omitempty"`
	Vitals    *vitals.Survey       `json:"vitals,omitempty"`
	Fixes     []audit.Fix          `json:"fixes,omitempty"`
	Indexing  *inventory.Indexing  `json:"indexing,omitempty"`
	Embedding *inventory.Embedding `json:"embedding,omitempty"`
	Facts     *inventory.FactSheet `json:"facts,omitempty"`
	// Failed has the error of each pass that failed.
	Failed map[Pass]error `json:"-"`
}

// Run runs passes on a crawl that has ended. One that fails does not stop the others: the
// outcome has whatever succeeded, and the error joins those of the rest.
//
// Every pass gets the same crawl value, so give it the one that the crawler returned: see [archive.Crawl].
func (p *Pipeline) Run(ctx context.Context, crawl *archive.Crawl, options PipelineOptions) (PipelineResult, error) {
	r := run{Pipeline: p, PipelineOptions: options, auditor: p.auditor, crawl: crawl, outcome: PipelineResult{Failed: map[Pass]error{}}}
	steps := map[Pass]func(context.Context) error{
		PassAudit: r.audit, PassVitals: r.measure, PassFixes: r.checkFixes,
		PassIndex: r.index, PassEmbed: r.embed, PassFacts: r.gatherFacts,
	}
	if options.Passes == nil {
		asked, err := storeio.Options[sitewalk.Options](&crawl.Crawl)
		if err != nil {
			return r.outcome, err
		}
		options.Passes = passesOf(asked.Profile)
	}
	options.Passes = slices.Concat(options.Passes, options.Extra)
	if i := slices.IndexFunc(options.Passes, func(pass Pass) bool { return steps[pass] == nil }); i >= 0 {
		return r.outcome, fmt.Errorf("%w pass: there is none named %q", sitewalk.ErrInvalid, options.Passes[i])
	}
	order := []Pass{PassAudit, PassVitals, PassFixes, PassIndex, PassEmbed, PassFacts}
	passes := slices.DeleteFunc(slices.Clone(order), func(pass Pass) bool {
		needsPages := pass == PassIndex || pass == PassEmbed || pass == PassFacts
		return !slices.Contains(options.Passes, pass) ||
			pass == PassVitals && p.vitals == nil || needsPages && crawl.State == storage.CrawlFailed
	})
	if slices.Contains(passes, PassVitals) {
		r.auditor = p.auditor.Incremental()
	}
	for _, pass := range passes {
		if options.Started != nil {
			options.Started(pass)
		}
		r.record(ctx, pass, safely(ctx, steps[pass]))
	}
	var failures []error
	for _, pass := range order {
		if err := r.outcome.Failed[pass]; err != nil {
			failures = append(failures, fmt.Errorf("the %s pass: %w", pass, err))
		}
	}
	return r.outcome, errors.Join(failures...)
}

// safely keeps a panic in a user's rule or embedder from stopping the other passes.
func safely(ctx context.Context, step func(context.Context) error) (err error) {
	defer pool.Recover(&err)
	return step(ctx)
}

// run is one call of Run.
type run struct {
	*Pipeline
	PipelineOptions
	// auditor is the pipeline's, and incremental until the vitals are in.
	auditor *audit.Auditor
	crawl   *archive.Crawl
	outcome PipelineResult
}

func (r *run) record(ctx context.Context, pass Pass, err error) {
	if err == nil {
		r.logger.InfoContext(ctx, "pass ended", "site", r.crawl.Site, "crawl", r.crawl.ID, "pass", pass)
		return
	}
	r.outcome.Failed[pass] = err
	r.logger.ErrorContext(ctx, "pass failed", "site", r.crawl.Site, "crawl", r.crawl.ID, "pass", pass, "error", err)
}

func (r *run) audit(ctx context.Context) (err error) {
	var baseline *archive.Crawl
	if r.Baseline != 0 {
		if baseline, err = archive.New(r.store).Crawl(ctx, r.crawl.Site, r.Baseline); err != nil {
			return fmt.Errorf("the baseline: %w", err)
		}
	}
	var result *audit.Result
	switch {
	case r.Gate != audit.Gate{}:
		var verdict audit.GateVerdict
		result, verdict, err = r.auditor.AuditAtGate(ctx, r.crawl, baseline, r.Gate)
		r.outcome.Gate = &verdict
	case baseline != nil:
		result, err = r.auditor.AuditAgainst(ctx, r.crawl, baseline)
	default:
		result, err = r.auditor.Audit(ctx, r.crawl)
	}
	if err == nil {
		r.outcome.Audit = result
	}
	return err
}

// measure reads the vitals, and brings the rules that need them up to date. The audit has gone first,
// so that a slow or absent API holds nothing up.
func (r *run) measure(ctx context.Context) (err error) {
	defer func() { r.auditor = r.Pipeline.auditor }() // It frees what the rules found.
	r.outcome.Vitals, err = r.vitals.Measure(ctx, r.store, r.crawl)
	if r.outcome.Vitals == nil || ctx.Err() != nil || r.outcome.Failed[PassAudit] != nil {
		return err
	}
	r.record(ctx, PassAudit, r.audit(ctx))
	return err
}

func (r *run) checkFixes(ctx context.Context) (err error) {
	if r.outcome.Failed[PassAudit] != nil {
		return nil // The fixes stay as they were, and the audit's error says why.
	}
	r.outcome.Fixes, err = r.auditor.CheckFixes(ctx, r.crawl)
	return err
}

func (r *run) index(ctx context.Context) error {
	indexing, err := r.inventory.Index(ctx, r.crawl)
	if err == nil {
		r.outcome.Indexing = &indexing
	}
	return err
}

func (r *run) embed(ctx context.Context) error {
	embedding, err := r.inventory.Embed(ctx, r.crawl)
	if err == nil {
		r.outcome.Embedding = &embedding
	}
	return err
}

func (r *run) gatherFacts(ctx context.Context) (err error) {
	r.outcome.Facts, err = r.inventory.GatherFacts(ctx, r.crawl)
	return err
}

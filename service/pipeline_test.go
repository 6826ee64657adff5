package service_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestPipeline(t *testing.T) {
	const home = "https://shop.example/"
	all := []service.Pass{service.PassAudit, service.PassVitals, service.PassFixes}
	for name, c := range map[string]struct {
		profile sitewalk.Profile
		key     string
		passes  []service.Pass
		extra   []service.Pass
		ran     []service.Pass
		lcp     audit.RuleStatus
		failed  bool
	}{
		"the audit takes the vitals in":     {key: "right", ran: all, lcp: audit.RuleFailed},
		"without a client they are unknown": {ran: []service.Pass{service.PassAudit, service.PassFixes}, lcp: audit.RuleUnknown},
		"a refused key loses nothing else":  {key: "wrong", ran: all, lcp: audit.RuleUnknown, failed: true},
		"an inventory crawl does not ask": {
			profile: sitewalk.ProfileInventory, key: "right", ran: []service.Pass{
				service.PassAudit, service.PassFixes, service.PassIndex, service.PassEmbed, service.PassFacts,
			}, lcp: audit.RuleUnknown,
		},
		"extra passes join the profile's": {
			profile: sitewalk.ProfileInventory, key: "right", extra: []service.Pass{service.PassVitals, service.PassEmbed},
			ran: append(slices.Clone(all), service.PassIndex, service.PassEmbed, service.PassFacts), lcp: audit.RuleFailed,
		},
		"passes that are named keep in order": {
			key: "right", passes: []service.Pass{service.PassFixes, service.PassVitals}, ran: all[1:], lcp: audit.RuleFailed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			store := memory.New()
			site := testsite.New(t, testsite.Routes{
				"/": testsite.InTurn(testsite.HTML("No title"), testsite.HTML("<title>A title at last</title>")),
			})
			crawler := must(sitewalk.New(store, sitewalk.Options{Profile: c.profile, Gap: sitewalk.NoLimit}))(t).
				With(sitewalk.Wiring{Transport: site.Transport()})
			first := must(must(service.NewPipeline(store, service.PipelineConfig{}))(t).
				Run(t.Context(), must(crawler.Crawl(t.Context(), home))(t), service.PipelineOptions{}))(t)
			must(audit.OpenFix(t.Context(), store, first.Audit, "title.missing", ""))(t)

			var checks int
			counter := audit.Rule{ID: "test.counter", Severity: audit.Notice, Title: "Counts", Check: func(*audit.Pass) { checks++ }}
			config := service.PipelineConfig{Rules: []audit.Rule{counter}}
			if c.key != "" {
				api := pipes.Serve(t, &cruxtest.Server{Key: "right", URLs: map[string]cruxtest.Record{home: {LCP: 3000}}})
				config.Vitals = must(vitals.New(vitals.Config{Key: c.key, BaseURL: "https://crux.example", Transport: api}))(t)
			}
			var ran []service.Pass
			crawl := must(crawler.Crawl(t.Context(), home))(t)
			outcome, err := must(service.NewPipeline(store, config))(t).Run(t.Context(), crawl, service.PipelineOptions{
				Passes: c.passes, Extra: c.extra, Started: func(pass service.Pass) { ran = append(ran, pass) },
			})
			if diff := cmp.Diff(c.ran, ran); diff != "" || (err != nil) != c.failed ||
				(outcome.Failed[service.PassVitals] != nil) != c.failed {
				t.Errorf("error %v; passes (-want +got):\n%s", err, diff)
			}
			if checks != 1 {
				t.Errorf("a rule that needs no vitals ran %d times", checks)
			}
			for _, result := range []*audit.Result{outcome.Audit, must(audit.Load(t.Context(), store, crawl))(t)} {
				if got := result.Rule("vitals.lcp"); got.Status != c.lcp {
					t.Errorf("vitals.lcp is %s: %v", got.Status, got.Unknown)
				}
			}
			if !slices.ContainsFunc(outcome.Fixes, func(fix audit.Fix) bool { return fix.State == audit.FixFixed }) {
				t.Errorf("the fixes are %+v", outcome.Fixes)
			}
			if _, err := must(service.NewPipeline(store, config))(t).
				Run(t.Context(), crawl, service.PipelineOptions{Passes: []service.Pass{"audits"}}); !errors.Is(err, sitewalk.ErrInvalid) {
				t.Errorf("an unknown pass gave %v", err)
			}
		})
	}
}

func TestAnEmbeddingOutageLosesNothingElse(t *testing.T) {
	store := memory.New()
	site := testsite.New(t, testsite.Routes{"/": testsite.HTML(`<html lang="en"><title>Bicycles</title>We mend them.`)})
	crawler := must(sitewalk.New(store, sitewalk.Options{Profile: sitewalk.ProfileInventory, Gap: sitewalk.NoLimit}))(t)
	crawl := must(crawler.With(sitewalk.Wiring{Transport: site.Transport()}).Crawl(t.Context(), "https://shop.example/"))(t)
	api := &embedtest.Server{}
	inv := inventory.New(store, inventory.Config{Embedder: api.Client(t, embed.Config{})})
	pipeline := must(service.NewPipeline(store, service.PipelineConfig{Inventory: inv}))(t)

	api.FailAll(embedtest.Outage)
	outcome, err := pipeline.Run(t.Context(), crawl, service.PipelineOptions{})
	if err == nil || len(outcome.Failed) != 1 || outcome.Failed[service.PassEmbed] == nil || outcome.Embedding != nil {
		t.Errorf("the failures are %v, and the error %v", outcome.Failed, err)
	}
	if outcome.Audit == nil || outcome.Facts == nil || len(outcome.Facts.Facts) == 0 {
		t.Errorf("the outcome is %+v", outcome)
	}

	api.FailAll(embedtest.Failure{})
	outcome = must(pipeline.Run(t.Context(), crawl, service.PipelineOptions{Passes: []service.Pass{service.PassEmbed}}))(t)
	if outcome.Embedding.Pages != 1 || outcome.Embedding.Dimensions != 1536 || outcome.Audit != nil {
		t.Errorf("the second run gave %+v and %+v", outcome, outcome.Embedding)
	}
}

package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Gate is what a crawl has to meet for a release to go ahead.
type Gate struct {
	// FailOn is the least severity that fails it. It is required.
	FailOn Severity `json:"fail_on"`
	// OnlyNew lets the findings pass that the baseline has too. Default: off.
	OnlyNew bool `json:"only_new,omitempty"`
}

// GateVerdict is how a crawl fared at a [Gate].
type GateVerdict struct {
	Passed bool `json:"passed"`
	// Matched counts the findings that fail it. Waived ones do not.
	Matched int `json:"matched"`
	// Unknown is why the crawl cannot pass whatever it found, as when a firewall turned it away, or a check that
	// was asked for did not finish. Stopping at one of its own limits is no such reason, nor a URL of which a check could not tell.
	Unknown string `json:"unknown,omitempty"`
}

// AuditAtGate audits a crawl, and holds it to a gate. With a nil baseline it chooses as [Auditor.Audit] does, but
// passes over the crawls that failed such a gate for something new, unless they were accepted by [sitewalk.Accept].
// So a second try fails as the first did.
func (a *Auditor) AuditAtGate(ctx context.Context, crawl, baseline *archive.Crawl, gate Gate) (*Result, GateVerdict, error) {
	if err := gate.check(); err != nil {
		return nil, GateVerdict{}, err
	}
	crawl, err := assessed.Crawl(ctx, a.store, crawl)
	if err != nil {
		return nil, GateVerdict{}, err
	}
	failures, err := assess.GateFailures(ctx, a.store, crawl.Site)
	if err == nil {
		err = a.noteFailure(ctx, crawl, Error) // A run that is cut off has not passed.
	}
	if err == nil && baseline == nil {
		baseline, err = a.gateBaseline(ctx, crawl, gate, failures)
	}
	if err != nil {
		return nil, GateVerdict{}, err
	}
	result, err := a.AuditAgainst(ctx, crawl, baseline)
	if err != nil {
		return nil, GateVerdict{}, err
	}
	verdict, err := gate.Verdict(ctx, a.store, crawl, result)
	if err != nil {
		return nil, GateVerdict{}, err
	}
	failedFor := gate.worstNew(result)
	if earlier := Severity(failures[crawl.ID].Severity); failedFor == "" && !earlier.AtLeast(gate.FailOn) {
		failedFor = earlier // That was at a stricter gate.
	}
	if verdict.Unknown != "" {
		failedFor = Error
	}
	return result, verdict, a.noteFailure(ctx, crawl, failedFor)
}

func (g Gate) check() error {
	if !g.FailOn.Valid() {
		return fmt.Errorf("%w gate: FailOn %q is not error, warning or notice", sitewalk.ErrInvalid, g.FailOn)
	}
	return nil
}

// Verdict holds a crawl's audit to the gate, with the baseline that the audit has. It records nothing.
func (g Gate) Verdict(ctx context.Context, store storage.Storage, crawl *archive.Crawl, result *Result) (GateVerdict, error) {
	if err := g.check(); err != nil {
		return GateVerdict{}, err
	}
	report, err := assessed.Report(ctx, store, crawl)
	if err != nil {
		return GateVerdict{}, err
	}
	matched, fresh := result.Count(g.FailOn)
	if g.OnlyNew {
		matched = fresh
	}
	unknown := cmp.Or(report.CannotJudge(&crawl.Crawl), missingCheck(crawl, result), mostlyUnread(crawl))
	return GateVerdict{Passed: matched == 0 && unknown == "", Matched: matched, Unknown: unknown}, nil
}

// Matches reports whether one of a result's findings fails the gate.
func (g Gate) Matches(result *Result, finding Finding) bool {
	isNew := finding.New || finding.MaybeNew || result.Baseline == 0
	return !finding.Waived && finding.Severity.AtLeast(g.FailOn) && (isNew || !g.OnlyNew)
}

// mostlyUnread returns how a preview's crawl read less of the site than it had to take on trust, or "".
func mostlyUnread(crawl *archive.Crawl) string {
	preview := crawl.Preview
	if preview == nil || crawl.Assessment.Accepted {
		return ""
	}
	read, unread := crawl.Counts.OK-preview.Borrowed, preview.Borrowed+preview.Unread
	if read >= unread {
		return ""
	}
	return fmt.Sprintf("it read %d of the preview's %d pages, as the rest are named only at the live address; crawl it as a preview",
		read, read+unread)
}

// missingCheck returns how a crawl lacks a check that it started, or that one of the caller's own rules needs, or "".
func missingCheck(crawl *archive.Crawl, result *Result) string {
	for _, summary := range crawl.Checks {
		if summary.FinishedAt.IsZero() || summary.Stopped == storage.ReasonCancelled {
			return fmt.Sprintf("the %s check did not finish", summary.Check)
		}
	}
	for _, id := range result.CustomRules() {
		if rule := result.Rule(id); rule.Status == RuleUnchecked {
			return whyUnchecked(rule.Check) + ", and the rule " + id + " needs it"
		}
	}
	return ""
}

func (a *Auditor) noteFailure(ctx context.Context, crawl *archive.Crawl, severity Severity) error {
	err := assess.SetGateFailure(ctx, a.store, &crawl.Crawl, string(severity))
	if errors.Is(err, storage.ErrReadOnly) {
		return nil // No later crawl can be stored there either.
	}
	return err
}

// worstNew returns the worst severity among the findings that fail the gate and that the baseline lacks, or "".
// Without a baseline, findings count as new only at a gate with OnlyNew.
func (g Gate) worstNew(result *Result) Severity {
	if result.Baseline == 0 && !g.OnlyNew {
		return ""
	}
	for _, severity := range []Severity{Error, Warning, Notice} {
		if _, fresh := result.Count(severity); severity.AtLeast(g.FailOn) && fresh > 0 {
			return severity
		}
	}
	return ""
}

func (a *Auditor) gateBaseline(
	ctx context.Context, crawl *archive.Crawl, gate Gate, failures map[int64]assess.GateFailure,
) (*archive.Crawl, error) {
	record, err := assess.Baseline(ctx, a.store, &crawl.Crawl, func(other *storage.Crawl) bool {
		return other.Assessment.Accepted || !Severity(failures[other.ID].Severity).AtLeast(gate.FailOn)
	})
	if record == nil {
		return nil, err
	}
	return archive.New(a.store).Crawl(ctx, record.Site, record.ID)
}

package audit

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/assess"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Gate is what a crawl has to meet for a release to go ahead.
type Gate struct {
	// FailOn is the least severity that fails it. It is required.
	FailOn Severity `json:"fail_on"`
	// OnlyNew lets the findings pass that the baseline has too. A crawl that fails such a gate is no baseline for
	// it, unless it is accepted by [sitewalk.Accept]; so a second try fails as the first did. Default: off.
	OnlyNew bool `json:"only_new,omitempty"`
}

// GateVerdict is how a crawl fared at a [Gate].
type GateVerdict struct {
	Passed bool `json:"passed"`
	// Matched counts the findings that fail it. Waived ones do not.
	Matched int `json:"matched"`
	// Unknown is why the crawl cannot pass whatever it found, as when a firewall turned it away. Stopping at one of
	// its own limits is no such reason.
	Unknown string `json:"unknown,omitempty"`
}

// gateFailure is the document of a crawl that failed a gate for new findings.
type gateFailure struct {
	// Severity is that of the strictest gate that it would fail.
	Severity Severity `json:"severity"`
}

func gateKey(crawl int64) string { return stored.CrawlKey("gate", crawl) }

// AuditAtGate audits a crawl, and holds it to a gate. With a nil baseline it chooses as [Auditor.Audit] does, but
// passes over the crawls that failed the gate.
func (a *Auditor) AuditAtGate(ctx context.Context, crawl, baseline *archive.Crawl, gate Gate) (*Result, GateVerdict, error) {
	if !gate.FailOn.Valid() {
		return nil, GateVerdict{}, fmt.Errorf("%w gate: FailOn %q is not error, warning or notice", sitewalk.ErrInvalid, gate.FailOn)
	}
	earlier, err := stored.Value[gateFailure](ctx, a.store, crawl.Site, gateKey(crawl.ID))
	record := func(failure *gateFailure) error {
		if !gate.OnlyNew {
			return nil
		}
		return stored.Put(ctx, a.store, crawl.Site, gateKey(crawl.ID), crawl.ID, failure)
	}
	if err == nil {
		err = record(&gateFailure{Error}) // A run that is cut off has not passed.
	}
	if err == nil && baseline == nil {
		baseline, err = a.gateBaseline(ctx, crawl, gate)
	}
	if err != nil {
		return nil, GateVerdict{}, err
	}
	result, err := a.AuditAgainst(ctx, crawl, baseline)
	if err != nil {
		return nil, GateVerdict{}, err
	}
	verdict := GateVerdict{Matched: gate.matches(result, gate.FailOn), Unknown: assess.CannotJudge(&crawl.Crawl)}
	verdict.Passed = verdict.Matched == 0 && verdict.Unknown == ""
	switch {
	case !verdict.Passed:
		return result, verdict, record(&gateFailure{gate.worst(result)})
	case earlier != nil && !earlier.Severity.AtLeast(gate.FailOn):
		return result, verdict, record(earlier) // That was at a stricter gate.
	}
	return result, verdict, record(nil)
}

func (g Gate) matches(result *Result, atLeast Severity) int {
	all, fresh := result.Count(atLeast)
	if g.OnlyNew {
		return fresh
	}
	return all
}

// worst returns the worst severity for which a result fails. One that fails for no finding fails every gate.
func (g Gate) worst(result *Result) Severity {
	for _, severity := range []Severity{Error, Warning, Notice} {
		if severity.AtLeast(g.FailOn) && g.matches(result, severity) > 0 {
			return severity
		}
	}
	return Error
}

func (a *Auditor) gateBaseline(ctx context.Context, crawl *archive.Crawl, gate Gate) (*archive.Crawl, error) {
	record, err := assess.Baseline(ctx, a.store, &crawl.Crawl, func(other *storage.Crawl) (bool, error) {
		if !gate.OnlyNew || other.Assessment.Accepted {
			return true, nil
		}
		failure, err := stored.Value[gateFailure](ctx, a.store, other.Site, gateKey(other.ID))
		return failure == nil || !failure.Severity.AtLeast(gate.FailOn), err
	})
	if record == nil {
		return nil, err
	}
	return archive.New(a.store).Crawl(ctx, record.Site, record.ID)
}

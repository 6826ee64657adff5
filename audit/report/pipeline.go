package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// PipelineOptions say what [WriteJUnit] and [WriteMarkdown] report. Every field is optional.
type PipelineOptions struct {
	// Audit is the crawl's audit. Default: the stored one, which is made if there is none.
	Audit *audit.Result
	// Gate says which findings fail. Default: all that are not waived, and the summary says neither "passed" nor "failed".
	Gate audit.Gate
	// Filter keeps to one template or segment. Default: the whole site.
	Filter segment.Filter
}

// judged is an audit at a gate.
type judged struct {
	crawl   *archive.Crawl
	result  *audit.Result
	filter  segment.Filter
	gate    audit.Gate
	hasGate bool
	verdict audit.GateVerdict

	commands commands
}

func judge(ctx context.Context, store storage.Storage, crawl *archive.Crawl, options PipelineOptions) (j *judged, err error) {
	if crawl == nil {
		return nil, fmt.Errorf("%w crawl: it is nil", sitewalk.ErrInvalid)
	}
	j = &judged{crawl: crawl, result: options.Audit, filter: options.Filter, hasGate: options.Gate != audit.Gate{}}
	j.gate = cmp.Or(options.Gate, audit.Gate{FailOn: audit.Notice})
	if j.result == nil {
		if j.result, err = audit.LoadOrRun(ctx, store, crawl); err != nil {
			return nil, err
		}
	}
	if j.result, err = j.result.Filter(ctx, store, crawl, options.Filter); err != nil {
		return nil, err
	}
	j.commands = newCommands(j.result, options.Filter, j.result.Site)
	j.verdict, err = j.gate.Verdict(ctx, store, crawl, j.result)
	return j, err
}

// excerpt is a cause, with the first few of those of its findings that are of interest.
type excerpt struct {
	audit.Cause
	first []audit.Finding
	count int
}

// excerpts returns the causes that have findings of interest, with up to limit of those for each.
func excerpts(causes []audit.Cause, limit int, wanted func(audit.Finding) bool) (all []excerpt) {
	for _, cause := range causes {
		if e := newExcerpt(cause, limit, wanted); e.count > 0 {
			all = append(all, e)
		}
	}
	return all
}

// newExcerpt sums up a part of a cause by its own messages. A new broken link is then not lost among old ones.
func newExcerpt(cause audit.Cause, limit int, wanted func(audit.Finding) bool) excerpt {
	e := excerpt{Cause: cause}
	var first string
	isMixed := false
	for finding := range cause.Findings() {
		if !wanted(finding) {
			continue
		}
		first = cmp.Or(first, finding.Message)
		isMixed = isMixed || finding.Message != first
		e.count++
		if len(e.first) < limit {
			e.first = append(e.first, finding)
		}
	}
	if e.count < cause.Count {
		e.Summary = cmp.Or(first, cause.Summary)
		if isMixed {
			e.Summary += ", among others"
		}
	}
	return e
}

func anyFinding(audit.Finding) bool { return true }

func (j *judged) fails(finding audit.Finding) bool { return j.gate.Matches(j.result, finding) }

// passing returns the causes of which no finding fails the gate.
func (j *judged) passing() []audit.Cause {
	return slices.DeleteFunc(slices.Clone(j.result.Causes), func(cause audit.Cause) bool {
		for finding := range cause.Findings() {
			if j.fails(finding) {
				return true
			}
		}
		return false
	})
}

// gateTakes completes "the gate fails on".
func (j *judged) gateTakes() string {
	takes := map[audit.Severity]string{audit.Error: "errors", audit.Warning: "errors and warnings", audit.Notice: "findings"}[j.gate.FailOn]
	if j.gate.OnlyNew {
		return "new " + takes
	}
	return takes
}

// missed says why the audit may not cover the whole site, or is empty.
func (j *judged) missed() string { return assess.MissingPages(&j.crawl.Crawl) }

// clip keeps a text on one line, within about limit bytes.
func clip(text string, limit int) string {
	text = textutil.Printable(text)
	if len(text) > limit {
		return textutil.Truncate(text, limit) + "…"
	}
	return text
}

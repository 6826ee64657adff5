package report

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// These keep a summary short, and far below the 65,536 characters that GitHub takes in a comment.
const (
	causesPerList = 8
	urlsPerCause  = 3
	quotedBytes   = 200
)

// WriteMarkdown writes a short summary of an audit for a pull request, and returns the gate's verdict. Whatever the site
// wrote is in code spans, where it makes no link, markup or mention.
func WriteMarkdown(
	ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, options PipelineOptions,
) (audit.GateVerdict, error) {
	j, err := judge(ctx, store, crawl, options)
	if err != nil {
		return audit.GateVerdict{}, err
	}
	s := &summary{judged: j}
	s.writeVerdict()
	s.writePreview()
	s.writeCounts()
	s.writeCauses()
	s.writeRemarks()
	_, err = io.WriteString(w, strings.Join(s.blocks, "\n\n")+"\n")
	return j.verdict, err
}

// summary is a Markdown document in the making.
type summary struct {
	*judged
	blocks []string
}

func (s *summary) addf(format string, args ...any) {
	s.blocks = append(s.blocks, fmt.Sprintf(format, args...))
}

// quote returns a code span. It has no backtick inside, so that no reader can disagree about its end.
func quote(text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(clip(text, quotedBytes), "`", "'"))
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

// baseline names the crawl that the audit is compared with.
func (s *summary) baseline() string {
	if s.result.Preview != nil { // It then has a site's key.
		return quote(listing.BaselineName(s.result))
	}
	return listing.BaselineName(s.result)
}

func (s *summary) isCompared() bool {
	return s.result.Baseline != 0 && s.result.Standing != storage.StandingSuspect
}

func (s *summary) writeVerdict() {
	heading := "## Audit of " + quote(s.crawl.Site)
	switch matched := s.verdict.Matched; {
	case !s.hasGate:
		s.addf("%s", heading)
	case s.verdict.Passed:
		s.addf("%s: passed\n\nThere are no %s.", heading, s.gateTakes())
	case matched == 0:
		s.addf("%s: not judged", heading)
	default:
		s.addf("%s: failed\n\nThe gate fails on %s, and matched %s.", heading, s.gateTakes(), textutil.Plural(matched, "finding"))
	}
	if s.verdict.Unknown != "" {
		s.addf("**The crawl could not judge the site:** %s", quote(s.verdict.Unknown))
	} else if missed := s.missed(); missed != "" {
		s.addf("Pages may be missing: %s", quote(missed))
	}
	scope := fmt.Sprintf("Crawl %d: %s", s.result.Crawl, listing.PagesRead(&s.crawl.Crawl))
	if !s.filter.IsZero() {
		scope += ", of which this covers " + quote(s.filter.Describe())
	}
	switch {
	case s.isCompared():
		s.addf("%s. Compared with %s.", scope, s.baseline())
	case s.gate.OnlyNew && s.result.Baseline == 0:
		s.addf("%s. With no crawl to compare with, all findings count as new.", scope)
	default:
		s.addf("%s.", scope)
	}
}

// writePreview says what the audit of a preview took for granted.
func (s *summary) writePreview() {
	preview := s.result.Preview
	if preview == nil {
		return
	}
	sentences := listing.Preview(preview)
	sentences[0] = fmt.Sprintf("%s is shown as if published at %s.", quote(preview.URL), quote(preview.LiveURL))
	s.addf("%s", strings.Join(sentences, " "))
}

func isFresh(finding audit.Finding) bool { return finding.New || finding.MaybeNew }

func countFindings(causes []audit.Cause, severity audit.Severity, wanted func(audit.Finding) bool) string {
	count := 0
	for _, e := range excerpts(causes, 0, func(f audit.Finding) bool { return f.Severity == severity && wanted(f) }) {
		count += e.count
	}
	return textutil.Number(count)
}

func (s *summary) writeCounts() {
	rows := []string{"| Severity | Findings |", "|---|--:|"}
	if s.isCompared() {
		rows = []string{"| Severity | Findings | New | Resolved |", "|---|--:|--:|--:|"}
	}
	for _, severity := range []audit.Severity{audit.Error, audit.Warning, audit.Notice} {
		cells := []string{string(severity), countFindings(s.result.Causes, severity, anyFinding)}
		if s.isCompared() {
			cells = append(cells, countFindings(s.result.Causes, severity, isFresh), countFindings(s.result.Resolved, severity, anyFinding))
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |")
	}
	s.addf("%s", strings.Join(rows, "\n"))
}

// writeCauses lists each open cause once, under the first heading that it belongs to.
func (s *summary) writeCauses() {
	rest := slices.Clone(s.result.Causes)
	take := func(heading string, wanted func(audit.Finding) bool) {
		taken := excerpts(rest, linesPerCase, wanted)
		s.writeList(heading, taken)
		ids := map[string]bool{}
		for _, e := range taken {
			ids[e.ID] = true
		}
		rest = slices.DeleteFunc(rest, func(cause audit.Cause) bool { return ids[cause.ID] })
	}
	if s.hasGate {
		take("Failing the gate", s.fails)
	}
	if s.isCompared() {
		take("New", isFresh)
		s.writeResolved()
	}
	if len(rest) < len(s.result.Causes) || s.isCompared() {
		take("Also to fix", anyFinding)
	} else {
		take("To fix", anyFinding)
	}
}

// writeResolved keeps the causes that are gone apart from those that have only lost findings.
func (s *summary) writeResolved() {
	remain := map[string]bool{}
	for _, cause := range s.result.Causes {
		remain[cause.ID] = true
	}
	var gone, lessened []excerpt
	for _, cause := range excerpts(s.result.Resolved, linesPerCase, anyFinding) {
		if remain[cause.ID] {
			lessened = append(lessened, cause)
		} else {
			gone = append(gone, cause)
		}
	}
	s.writeList("Resolved", gone)
	s.writeList("Resolved in part", lessened)
}

func (s *summary) writeList(heading string, causes []excerpt) {
	if len(causes) == 0 {
		return
	}
	var items []string
	for _, cause := range causes[:min(len(causes), causesPerList)] {
		items = append(items, fmt.Sprintf("- **%s** %s (%s, %s)\n  - %s",
			cause.Severity, quote(cause.Summary), quote(cause.ID), textutil.Plural(cause.count, "finding"), s.places(cause)))
	}
	if more := len(causes) - len(items); more > 0 {
		items = append(items, "- and "+textutil.Plural(more, "more cause"))
	}
	s.addf("### %s\n\n%s", heading, strings.Join(items, "\n"))
}

// places lists the first URLs of a cause.
func (s *summary) places(cause excerpt) string {
	var places []string
	for _, finding := range cause.first {
		if place := quote(urls.Short(s.crawl.Home, finding.URL)); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if len(places) > urlsPerCause || cause.count > len(cause.first) {
		places = append(places[:min(len(places), urlsPerCause)], "…")
	}
	return strings.Join(places, ", ")
}

// writeRemarks counts what the lists leave out.
func (s *summary) writeRemarks() {
	statuses := map[audit.RuleStatus]int{}
	for _, rule := range s.result.Rules {
		statuses[rule.Status]++
	}
	rules := []string{textutil.Number(statuses[audit.RulePassed]) + " passed"}
	rules = listing.AppendCount(rules, statuses[audit.RuleFailed], "with findings")
	rules = listing.AppendCount(rules, statuses[audit.RuleUnknown], "unknown")
	rules = listing.AppendCount(rules, statuses[audit.RuleUnchecked], "lacking a check")
	text := "Rules: " + strings.Join(rules, ", ") + "."

	maybeNew := 0
	for _, cause := range s.result.Causes {
		maybeNew += cause.MaybeNew
	}
	findings := listing.AppendCount(nil, audit.CountFindings(s.result.Waived), "waived")
	findings = listing.AppendCount(findings, audit.CountFindings(s.result.WaivedResolved), "waived and now gone")
	findings = listing.AppendCount(findings, maybeNew, "counted as new that may be older")
	findings = listing.AppendCount(findings, audit.CountFindings(s.result.NotJudged), "no longer judged")
	findings = listing.AppendCount(findings, s.result.Unconfirmed, "that this crawl could not check")
	if findings != nil {
		text += " Findings: " + strings.Join(findings, ", ") + "."
	}
	// A command that does not fit a code span as it is would no longer be safe in a shell.
	if command := s.commands.onPart("findings ID"); quote(command) == "`"+command+"`" {
		text += " " + quote(command) + " lists the findings of a cause."
	}
	s.addf("%s", text)
}

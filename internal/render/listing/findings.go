package listing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Finding writes a finding's URL, and what sets it apart from the others of its cause.
func Finding(finding audit.Finding, cause audit.Cause, home string) string {
	parts := []string{urls.Short(home, finding.URL), finding.Message, finding.Evidence}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == cause.Summary })
	return textutil.Printable(strings.Join(parts, ": "))
}

// Select returns the causes that the ID of a rule, a cause or a finding selects, and their rule.
func Select(result *audit.Result, id string) (audit.RuleResult, []audit.Cause) {
	rule, causes := result.Rule(id), result.Select(id)
	if rule.ID == "" && len(causes) > 0 {
		rule = result.Rule(causes[0].Rule)
	}
	return rule, causes
}

// First returns the finding of a cause that matters most.
func First(cause audit.Cause) (first audit.Finding) {
	for first = range cause.Findings() {
		break
	}
	return first
}

// Findings writes the findings that an ID selects under their causes. The text is empty if the audit knows no such ID.
func Findings(result *audit.Result, home, id string) ([]audit.Finding, string) {
	var out strings.Builder
	findings := []audit.Finding{}
	rule, causes := Select(result, id)
	for _, cause := range causes {
		fmt.Fprintf(&out, "%-8s %s [%s]\n", cause.Severity, textutil.Printable(cause.Summary), cause.ID)
		for finding := range cause.Findings() {
			findings = append(findings, finding)
			fmt.Fprintf(&out, "  %s  %s%s\n", finding.ID, Finding(finding, cause, home), mark(finding))
		}
	}
	switch {
	case len(findings) > 0 && rule.Fix != "":
		fmt.Fprintf(&out, "\nWhy: %s\nFix: %s\n", textutil.Printable(rule.Why), textutil.Printable(rule.Fix))
	case len(findings) == 0 && rule.ID != "":
		fmt.Fprintf(&out, "%s: %s\n", rule.ID, rule.Status)
	}
	for _, unknown := range rule.Unknown {
		extent := ""
		if unknown.URLs != nil {
			extent = " for " + textutil.Plural(len(unknown.URLs), "URL")
		}
		fmt.Fprintf(&out, "Unknown%s, because %s.\n", extent, textutil.Printable(unknown.Reason))
	}
	return findings, out.String()
}

func mark(finding audit.Finding) string {
	switch {
	case finding.Waived:
		return " (waived)"
	case finding.New:
		return " (new)"
	case finding.MaybeNew:
		return " (first seen)"
	}
	return ""
}

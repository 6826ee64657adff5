// Package listing writes an audit as plain text. Whatever a site wrote stays on its line, and cannot
// control a terminal.
package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Limits say how much of a list to write; 0 is all.
type Limits struct {
	// Groups is how many rules to list for each severity, and Causes how many causes for each of those.
	Groups, Causes int
	// BareNotices leaves out the causes of notices.
	BareNotices bool
}

const indent = "         " // as wide as a severity and two spaces

// Causes writes what to fix, worst first. URLs on home's origin are written as paths.
func Causes(result *audit.Result, home string, limits Limits) string {
	var out strings.Builder
	line := func(format string, args ...any) {
		out.WriteString(textutil.Printable(fmt.Sprintf(format, args...)) + "\n")
	}
	line("%s", headline(result))
	groups := result.Groups()
	listed := map[audit.Severity]int{}
	for i, group := range groups {
		if i == 0 || groups[i-1].Severity != group.Severity {
			line("")
		}
		listed[group.Severity]++
		if limits.Groups > 0 && listed[group.Severity] > limits.Groups {
			if last := i == len(groups)-1 || groups[i+1].Severity != group.Severity; last {
				line("%-8s and %s", group.Severity, textutil.Plural(listed[group.Severity]-limits.Groups, "more rule"))
			}
			continue
		}
		line("%-8s %s (%s): %s", group.Severity, group.Rule.Title, group.Rule.ID, extentOf(group, home))
		if limits.BareNotices && group.Severity == audit.Notice {
			continue
		}
		for k, cause := range group.Causes {
			if limits.Causes > 0 && k == limits.Causes {
				line("%s  and %s more", indent, textutil.Number(len(group.Causes)-k))
				break
			}
			line("%s- %s", indent, describeCause(cause, group, home, limits.Causes == 0))
		}
	}
	return out.String()
}

func extentOf(group audit.Group, home string) string {
	if IsHomeNotice(group, home) {
		if findings := audit.CountFindings(group.Causes); findings > 1 {
			return textutil.Plural(findings, "finding")
		}
		return First(group.Causes[0]).Message
	}
	extent := textutil.Plural(group.URLs, "URL")
	if len(group.Causes) > 1 {
		return textutil.Plural(len(group.Causes), "cause") + ", " + extent
	}
	return extent
}

// IsHomeNotice reports whether a group is notices at the homepage alone. Facts about a whole site are reported there,
// so a count of their URLs would mislead.
func IsHomeNotice(group audit.Group, home string) bool {
	return group.Severity == audit.Notice && group.URLs == 1 && First(group.Causes[0]).URL == home
}

func headline(result *audit.Result) string {
	var counts []string
	for _, severity := range []audit.Severity{audit.Error, audit.Warning, audit.Notice} {
		causes := slices.DeleteFunc(slices.Clone(result.Causes), func(c audit.Cause) bool { return c.Severity != severity })
		if len(causes) > 0 {
			counts = append(counts, textutil.Plural(len(causes), string(severity)))
		}
	}
	all, _ := result.Count(audit.Notice)
	findings := textutil.Plural(all, "finding")
	waived := audit.CountFindings(result.Waived)
	switch {
	case counts == nil && waived > 0:
		return "The audit found nothing to fix but " + textutil.Plural(waived, "waived finding") + "."
	case counts == nil && len(result.Rules) > 0 && !slices.ContainsFunc(result.Rules, wasJudged):
		return "The audit could judge nothing."
	case counts == nil:
		return "The audit found nothing to fix."
	case waived > 0:
		findings += ", and " + textutil.Number(waived) + " more waived"
	}
	return fmt.Sprintf("To fix, by cause: %s (%s)", textutil.List(counts), findings)
}

func wasJudged(rule audit.RuleResult) bool {
	return rule.Status == audit.RulePassed || rule.Status == audit.RuleFailed
}

func describeCause(cause audit.Cause, group audit.Group, home string, withID bool) string {
	first := First(cause)
	text := cause.Summary
	where := urls.Readable(urls.Short(home, first.URL))
	if text == group.Rule.Title { // Its findings have no message in common.
		text = first.Message
		if cause.URLs == 1 && cause.Count > 1 {
			text += ", and " + textutil.Plural(cause.Count-1, "more finding")
		}
	}
	switch {
	case cause.URLs > 1 && (cause.Parts > 0 || strings.Contains(text+" ", where+" ")):
		text += fmt.Sprintf(" (%s)", textutil.Plural(cause.URLs, "URL"))
	case cause.URLs > 1:
		text += fmt.Sprintf(" (%s and %s more)", where, textutil.Number(cause.URLs-1))
	case where == "/" || !strings.Contains(text+" ", where+" "):
		text += " (" + where + ")"
	}
	if cause.New > 0 {
		text += ", " + textutil.Number(cause.New) + " new"
	}
	if withID {
		text += " [" + cause.ID + "]"
	}
	return text
}

// Remarks writes what the list of causes leaves out: changes, waivers, and what is unknown.
func Remarks(result *audit.Result) []string {
	lines := Preview(result.Preview)
	if result.Baseline != 0 {
		lines = append(lines, comparison(result))
	}
	if result.Waived != nil {
		lines = append(lines, describeWaived(result.Waived))
	}
	var reasons []string
	rules := map[string][]string{}
	for _, rule := range result.Rules {
		if rule.Status == audit.RuleUnknown {
			reason := rule.Unknown[0].Reason
			if rules[reason] == nil {
				reasons = append(reasons, reason)
			}
			rules[reason] = append(rules[reason], rule.ID)
		}
	}
	for _, reason := range reasons {
		which := textutil.Plural(len(rules[reason]), "rule")
		if len(rules[reason]) == 1 {
			which = rules[reason][0]
		}
		lines = append(lines, textutil.Printable(fmt.Sprintf("Unknown: %s, because %s.", which, reason)))
	}
	return lines
}

func describeWaived(waived []audit.Cause) string {
	fresh := 0
	for _, cause := range waived {
		fresh += cause.New + cause.MaybeNew
	}
	parts := AppendCount([]string{textutil.Plural(audit.CountFindings(waived), "finding")}, fresh, "of them new")
	return "Waived: " + strings.Join(parts, ", ") + "."
}

// comparison sums up how an audit differs from its baseline's.
func comparison(result *audit.Result) string {
	if result.Standing == storage.StandingSuspect {
		return fmt.Sprintf("Not compared with %s, as this crawl is not taken for the site.", BaselineName(result))
	}
	certain, possible := 0, 0
	for _, cause := range result.Causes {
		certain += cause.New
		possible += cause.MaybeNew
	}
	parts := []string{textutil.Plural(certain, "new finding"), textutil.Number(audit.CountFindings(result.Resolved)) + " resolved"}
	parts = AppendCount(parts, audit.CountFindings(result.WaivedResolved), "gone while waived")
	parts = AppendCount(parts, audit.CountFindings(result.NotJudged), "no longer judged (not indexable now, or utility URLs)")
	parts = AppendCount(parts, result.Unconfirmed, "that this crawl could not check")
	parts = AppendCount(parts, possible, "first seen that may be older")
	return fmt.Sprintf("Since %s: %s.", BaselineName(result), strings.Join(parts, ", "))
}

// AppendCount adds a phrase such as "3 broken", unless there are none.
func AppendCount(phrases []string, count int, what string) []string {
	if count <= 0 {
		return phrases
	}
	return append(phrases, textutil.Number(count)+" "+what)
}

// Some writes the first items of a list, as "a, b and 3 more".
func Some(first []string, total int) string {
	return textutil.List(AppendCount(slices.Clip(first), total-len(first), "more"))
}

// Finding writes a finding's URL, and what sets it apart from the others of its cause.
func Finding(finding audit.Finding, cause audit.Cause, home string) string {
	parts := []string{urls.Readable(urls.Short(home, finding.URL)), finding.Message, finding.Evidence}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == cause.Summary || part == cause.Message })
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
		findings = slices.AppendSeq(findings, cause.Findings())
		writeFindings(&out, cause, home)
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

// writeFindings writes those of a joined cause under its parts, whose IDs can be fixed or waived alone.
func writeFindings(out *strings.Builder, cause audit.Cause, home string) {
	parts, margin := []audit.Cause{cause}, "  "
	if cause.Parts > 0 {
		parts, margin = cause.Split(), "    "
	}
	for _, part := range parts {
		if cause.Parts > 0 {
			fmt.Fprintf(out, "  %s [%s]\n", textutil.Printable(Brief(part)), part.ID)
		}
		for finding := range part.Findings() {
			fmt.Fprintf(out, "%s%s  %s%s\n", margin, finding.ID, Finding(finding, part, home), mark(finding))
		}
	}
}

// Brief says what is wrong in a cause, for a list that says where.
func Brief(cause audit.Cause) string { return cmp.Or(cause.Message, cause.Summary) }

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

package look

import (
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Totals sum an audit up, for the template "totals".
type Totals struct {
	Headline   string
	Severities []SeverityTotal
	// Pages were read, of URLs found.
	Pages, URLs int
}

// SeverityTotal is the causes of one severity, and the findings that they have.
type SeverityTotal struct {
	Severity         audit.Severity
	Label            string
	Causes, Findings int
	// Waived counts the findings that are in neither.
	Waived int
}

// NewTotals sums up the audit of a crawl with some counts.
func NewTotals(counts storage.Counts, result *audit.Result) Totals {
	of := func(severity audit.Severity, label string) SeverityTotal {
		total := SeverityTotal{Severity: severity, Label: label}
		for _, cause := range result.Causes {
			if cause.Severity == severity {
				total.Causes++
				total.Findings += cause.Count
			}
		}
		for _, cause := range result.Waived {
			if cause.Severity == severity {
				total.Waived += cause.Count
			}
		}
		return total
	}
	errors, warnings, notices := of(audit.Error, "Errors"), of(audit.Warning, "Warnings"), of(audit.Notice, "Notices")
	summary := headline(counts.OK, errors.Causes, warnings.Causes, notices.Causes)
	if waived := audit.CountFindings(result.Waived); waived > 0 {
		summary += " That leaves out " + textutil.Plural(waived, "waived finding") + "."
	}
	if result.Standing == storage.StandingSuspect {
		summary = "This crawl is not taken for the site."
	}
	return Totals{summary, []SeverityTotal{errors, warnings, notices}, counts.OK, counts.Total()}
}

func headline(read, errors, warnings, notices int) string {
	pages := textutil.Plural(read, "page")
	switch {
	case read == 0:
		return "No page could be read, so most checks could not run."
	case errors > 0 && warnings > 0:
		return textutil.Plural(errors, "error") + " to fix first, then " + textutil.Plural(warnings, "warning") + "."
	case errors > 0:
		return textutil.Plural(errors, "error") + " to fix, and no warnings."
	case warnings > 0:
		return "No errors in the " + pages + " read, but " + textutil.Plural(warnings, "warning") + " to look into."
	case notices > 0:
		return "No errors or warnings in the " + pages + " read."
	}
	return "Nothing to fix in the " + pages + " read."
}

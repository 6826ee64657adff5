package look

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Totals sum an audit up, for the template "totals".
type Totals struct {
	Headline   string
	Severities []SeverityTotal
	// Pages were read, of URLs found. Neither counts utility URLs.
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

// NewTotals sums up the audit of a crawl that read so many pages, of so many URLs found.
func NewTotals(pages, urls int, result *audit.Result) Totals {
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
	summary := headline(pages, errors.Causes, warnings.Causes, notices.Causes)
	if waived := audit.CountFindings(result.Waived); waived > 0 {
		summary += " That leaves out " + textutil.Plural(waived, "waived finding") + "."
	}
	if result.Standing == storage.StandingSuspect {
		summary = "This crawl is not taken for the site."
	}
	return Totals{summary, []SeverityTotal{errors, warnings, notices}, pages, urls}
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

// Fix is a fix with its state in words, for the template "fix".
type Fix struct {
	audit.Fix
	Label string
	Tone  Tone
}

// Fixes describes fixes. Those that need work come first, so that they are never the ones cut.
func Fixes(fixes []audit.Fix) []Fix {
	described := make([]Fix, len(fixes))
	for i, f := range fixes {
		described[i] = DescribeFix(f)
	}
	order := []audit.FixState{audit.FixRegressed, audit.FixStillThere, audit.FixOpen, audit.FixUnknown, audit.FixNotJudged, audit.FixFixed}
	slices.SortStableFunc(described, func(a, b Fix) int {
		return cmp.Compare(slices.Index(order, a.State), slices.Index(order, b.State))
	})
	return described
}

// DescribeFix puts one fix's state in words.
func DescribeFix(f audit.Fix) Fix {
	described := describeState(f)
	if !f.ClosedAt.IsZero() {
		described.Label, described.Tone = "Closed", Off
	}
	return described
}

// LastState is the state in words that a closed fix had then.
func (f Fix) LastState() string { return strings.ToLower(describeState(f.Fix).Label) }

// Remark is the fix's Detail, unless that says only that all its findings are there.
func (f Fix) Remark() string {
	if isThere := f.State == audit.FixStillThere || f.State == audit.FixRegressed; isThere && f.Extent != nil && f.Left == f.Extent.Findings {
		return ""
	}
	return f.Detail
}

// place is a link in a list, after the words that join it to the one before.
type place struct {
	Joint string
	Link
}

// places links to the first URLs of an extent, and counts the others in a last link that leads nowhere.
func places(extent *audit.Extent) (list []place) {
	if extent == nil || len(extent.First) == 0 {
		return nil
	}
	for _, url := range extent.First {
		list = append(list, place{", ", NewLink(extent.First[0], url)})
	}
	if more := extent.URLs - len(list); more > 0 {
		list = append(list, place{Link: Link{Text: textutil.Number(more) + " more"}})
	}
	list[len(list)-1].Joint = " and "
	list[0].Joint = ""
	return list
}

func describeState(f audit.Fix) Fix {
	switch f.State {
	case audit.FixFixed:
		return Fix{f, "Fixed", Good}
	case audit.FixRegressed:
		return Fix{f, "Regressed", Error}
	case audit.FixStillThere:
		return Fix{f, "Still there", Warning}
	case audit.FixNotJudged:
		return Fix{f, "No longer judged", Off}
	case audit.FixOpen:
		return Fix{f, "Not yet checked", Notice}
	default:
		return Fix{f, "Unknown", Unknown}
	}
}

package export

import (
	"io"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit"
)

type findingRow struct {
	Rule         string         `json:"rule" width:"28"`
	Severity     audit.Severity `json:"severity"`
	URL          string         `json:"url" width:"60"`
	Message      string         `json:"message" width:"70"`
	Cause        string         `json:"cause" width:"36"`
	Evidence     string         `json:"evidence" width:"50"`
	Target       string         `json:"target" width:"50"`
	ID           string         `json:"id" width:"19"`
	New          bool           `json:"new"`
	Waived       bool           `json:"waived"`
	CauseSummary string         `json:"cause_summary" width:"70"`
}

// Findings writes a row for each finding of an audit, cause by cause, and the waived ones last.
func Findings(w io.Writer, format Format, result *audit.Result) error {
	rows := func(yield func(findingRow, error) bool) {
		for _, cause := range slices.Concat(result.Causes, result.Waived) {
			for f := range cause.Findings() {
				if !yield(findingRow{
					Rule: f.Rule, Severity: f.Severity, URL: f.URL, Message: f.Message, Cause: f.Cause, Evidence: f.Evidence,
					Target: f.Target, ID: f.ID, New: f.New, Waived: f.Waived, CauseSummary: cause.Summary,
				}, nil) {
					return
				}
			}
		}
	}
	return write(w, format, "findings", rows, func(row *findingRow) findingRow { return *row })
}

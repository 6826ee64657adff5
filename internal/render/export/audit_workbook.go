package export

import (
	"cmp"
	"io"
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// AuditWorkbook is an audit as the sheets "summary", "causes" and "findings".
type AuditWorkbook struct {
	Title   string
	Summary []Section
	Result  *audit.Result
	Order   SheetOrder
}

// SheetOrder says which sheet is the first, and so the active one.
type SheetOrder string

// The orders. FindingsFirst is for programs that read one sheet.
const (
	SummaryFirst  SheetOrder = "summary"
	FindingsFirst SheetOrder = "findings"
)

// Section is a part of the summary.
type Section struct {
	Heading string
	Facts   []Fact
}

// Fact is a row of the summary. Its Value is a string, a whole number or a [time.Time]. One with an empty string is left out.
type Fact struct {
	Label string
	Value any
}

// Write writes nothing until the workbook is whole.
func (a AuditWorkbook) Write(w io.Writer) error { return writeWorkbook(w, maxSheetRows, a.fill) }

func (a AuditWorkbook) fill(book *workbook) error {
	sheets := []func(*workbook) error{a.addSummary, a.addCauses, a.addFindings}
	if a.Order == FindingsFirst {
		sheets = []func(*workbook) error{a.addFindings, a.addSummary, a.addCauses}
	}
	for _, add := range sheets {
		if err := add(book); err != nil {
			return err
		}
	}
	return nil
}

func (a AuditWorkbook) addFindings(book *workbook) error {
	return addTable(book, "findings", columnsOf[findingRow](), findingRows(a.Result))
}

func (a AuditWorkbook) addCauses(book *workbook) error {
	return addTable(book, "causes", columnsOf[causeRow](), causeRows(a.Result))
}

func (a AuditWorkbook) addSummary(book *workbook) error {
	rows := [][]cell{{{reflect.ValueOf(a.Title), titleStyle}}}
	for _, section := range append(slices.Clip(a.Summary), a.guide(book.sheetRows)) {
		rows = append(rows, nil, []cell{{reflect.ValueOf(section.Heading), headerStyle}, {style: headerStyle}})
		for _, fact := range section.Facts {
			if fact.Value != "" {
				rows = append(rows, fact.cells())
			}
		}
	}
	sheet, err := book.startSheet("summary", []int{30, 100})
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := sheet.addRow(row...); err != nil {
			return err
		}
	}
	return sheet.Flush()
}

func (f Fact) cells() []cell {
	value := cell{reflect.ValueOf(f.Value), figureStyle}
	switch f.Value.(type) {
	case string:
		value.style = wrappedStyle
	case time.Time:
		value.style = dateStyle
	}
	return []cell{{reflect.ValueOf(f.Label), wrappedStyle}, value}
}

// guide says what the other sheets hold, and whether they go on.
func (a AuditWorkbook) guide(sheetRows int) Section {
	describe := func(name string, rows int, text string) Fact {
		if rows >= sheetRows {
			text += " One sheet cannot hold all " + textutil.Number(rows) + `, so they go on in "` + name + ` 2" and any after it.`
		}
		return Fact{name, text}
	}
	open, waived := a.Result.Causes, a.Result.Waived
	return Section{"The other sheets", []Fact{
		describe("causes", len(open)+len(waived),
			"A row for each thing to edit, the most important first, with why it matters and how to fix it."),
		describe("findings", audit.CountFindings(open)+audit.CountFindings(waived),
			`A row for each fault at each URL. Filter the column "cause" by a cause's ID to see all that its edit would fix.`),
	}}
}

// causeRow is for people, so its columns have titles. None is headed as URLs are, or a list of URLs would be read from it.
type causeRow struct {
	// Rank is the number that the report gives its rule. A waived cause has none.
	Rank     *int           `json:"Rank"`
	Severity audit.Severity `json:"Severity"`
	Problem  string         `json:"Problem" width:"28" wrap:"true"`
	Summary  string         `json:"What to edit" width:"44" wrap:"true"`
	Example  string         `json:"Example" width:"36" wrap:"true"`
	Findings int            `json:"Findings"`
	Why      string         `json:"Why it matters" width:"48" wrap:"true"`
	Fix      string         `json:"How to fix it" width:"48" wrap:"true"`
	// New is null without a baseline.
	New      *int   `json:"New"`
	Waived   bool   `json:"Waived"`
	Template string `json:"Template" width:"16" wrap:"true"`
	Rule     string `json:"Rule" width:"28"`
	ID       string `json:"Cause ID" width:"36"`
}

// causeRows are in the report's order, with the waived ones last.
func causeRows(result *audit.Result) iter.Seq2[causeRow, error] {
	row := func(cause audit.Cause, rule audit.RuleResult, rank *int) causeRow {
		row := causeRow{
			Rank: rank, Severity: cause.Severity, Problem: cmp.Or(rule.Title, cause.Rule), Summary: cause.Summary,
			Example: listing.First(cause).URL, Findings: cause.Count, Why: rule.Why, Fix: rule.Fix,
			Waived: rank == nil, Template: cause.Template, Rule: cause.Rule, ID: cause.ID,
		}
		if result.Baseline != 0 {
			row.New = &cause.New
		}
		return row
	}
	return func(yield func(causeRow, error) bool) {
		for i, group := range result.Groups() {
			for _, cause := range group.Causes {
				if !yield(row(cause, group.Rule, new(i+1)), nil) {
					return
				}
			}
		}
		for _, cause := range result.Waived {
			if !yield(row(cause, result.Rule(cause.Rule), nil), nil) {
				return
			}
		}
	}
}

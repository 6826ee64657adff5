package export

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/inventory/extract"
)

// Extracted writes a row for each page, with its URL and each field. In a spreadsheet, a value that is unknown says so in
// its cell, since a blank would be taken for no match.
func Extracted(w io.Writer, format Format, table *extract.Table) error {
	if format == JSONLines {
		return writeRows(w, format, "", nil, table.Rows)
	}
	columns := []reflect.StructField{textColumn(0, "url", 60)}
	for _, field := range table.Fields {
		columns = append(columns, textColumn(len(columns), field.Name, 30))
	}
	rowType := reflect.StructOf(columns)
	return writeRows(w, format, "extract", columns, func(yield func(any, error) bool) {
		for row, err := range table.Rows {
			cells := reflect.New(rowType).Elem()
			cells.Field(0).SetString(row.URL)
			for i, value := range row.Values {
				cells.Field(i + 1).SetString(valueCell(value))
			}
			if !yield(cells.Interface(), err) {
				return
			}
		}
	})
}

func textColumn(index int, title string, width int) reflect.StructField {
	return reflect.StructField{
		Name: fmt.Sprint("Column", index), Index: []int{index}, Type: reflect.TypeFor[string](),
		Tag: reflect.StructTag(fmt.Sprintf(`json:%q width:"%d"`, title, width)),
	}
}

func valueCell(value extract.Value) string {
	if value.Unknown != "" {
		return "#UNKNOWN: " + value.Unknown
	}
	return value.String()
}

// appendNote tells an empty value from no match, as a change from one to the other has two blank cells.
func appendNote(notes []string, name string, value extract.Value) []string {
	if slices.Equal(value.Matches, []string{""}) {
		return append(notes, name+" is empty")
	}
	return notes
}

type valueChangeRow struct {
	URL         string `json:"url" width:"60"`
	Field       string `json:"field" width:"15"`
	Before      string `json:"before" width:"30"`
	After       string `json:"after" width:"30"`
	BeforeCrawl int64  `json:"before_crawl"`
	Crawl       int64  `json:"crawl"`
	BeforeAt    string `json:"before_at" width:"22"`
	At          string `json:"at" width:"22"`
	Note        string `json:"_note" width:"20"`
}

// ValueChanges writes a row for each change of an extracted value.
func ValueChanges(w io.Writer, format Format, timeline *extract.Timeline) error {
	if format == JSONLines {
		return writeRows(w, format, "", nil, timeline.Changes)
	}
	return write(w, format, "history", timeline.Changes, func(c *extract.Change) valueChangeRow {
		return valueChangeRow{
			URL: c.URL, Field: c.Field, Before: c.Before.String(), After: c.After.String(), BeforeCrawl: c.BeforeCrawl, Crawl: c.Crawl,
			BeforeAt: c.BeforeAt.UTC().Format(time.RFC3339), At: c.At.UTC().Format(time.RFC3339),
			Note: strings.Join(appendNote(appendNote(nil, "before", c.Before), "after", c.After), "; "),
		}
	})
}

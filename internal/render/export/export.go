// Package export writes a crawl's pages, links, assets, outside URLs, content and passages, and an audit's findings, as
// JSON Lines, CSV or an Excel workbook.
package export

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Format is a file format.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
	XLSX      Format = "xlsx"
)

// Valid reports whether it is one of the formats.
func (f Format) Valid() bool { return f == JSONLines || f == CSV || f == XLSX }

// write writes the row of each item. R is a struct whose JSON names are the columns, so that
// the formats cannot drift apart. The name, and any field's width and wrap tags, are for a workbook.
func write[T, R any](w io.Writer, format Format, name string, items iter.Seq2[T, error], row func(*T) R) error {
	rows := func(yield func(R, error) bool) {
		for item, err := range items {
			var next R
			if err == nil {
				next = row(&item)
			}
			if !yield(next, err) {
				return
			}
		}
	}
	return writeRows(w, format, name, columnsOf[R](), rows)
}

// writeRows writes rows that have the columns as their fields.
func writeRows[R any](w io.Writer, format Format, name string, columns []reflect.StructField, rows iter.Seq2[R, error]) (err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	switch format {
	case JSONLines:
		err = writeLines(out, rows)
	case CSV:
		err = writeCSV(out, columns, rows)
	case XLSX:
		err = writeXLSX(out, name, maxSheetRows, columns, rows)
	default:
		err = fmt.Errorf("unknown format %q", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// columnsOf returns the fields of a row, with those of an embedded struct in its place, as JSON has them.
func columnsOf[R any]() []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[R]()), func(field reflect.StructField) bool { return field.Anonymous })
}

func writeLines[R any](w io.Writer, rows iter.Seq2[R, error]) error {
	lines := json.NewEncoder(textutil.EscapeJSON(w))
	lines.SetEscapeHTML(false)
	for row, err := range rows {
		if err == nil {
			err = lines.Encode(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeCSV[R any](w io.Writer, columns []reflect.StructField, rows iter.Seq2[R, error]) error {
	table := csv.NewWriter(w)
	var cells []string
	for _, column := range columns {
		cells = append(cells, column.Tag.Get("json"))
	}
	if err := table.Write(cells); err != nil {
		return err
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		fields := reflect.ValueOf(row)
		for i, column := range columns {
			value := reflect.Indirect(fields.FieldByIndex(column.Index))
			// A page's text must not be run as a formula, and a negative number must stay a number.
			cells[i] = textutil.WithoutControls(text(value))
			if !value.CanInt() && !value.CanFloat() && looksLikeFormula(cells[i]) {
				cells[i] = "'" + cells[i]
			}
		}
		if err := table.Write(cells); err != nil {
			return err
		}
	}
	table.Flush()
	return table.Error()
}

// text spells a value for a spreadsheet: null as nothing, and a list with spaces between its items unless it spells itself.
func text(value reflect.Value) string {
	switch value.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.String:
		return value.String()
	case reflect.Slice:
		if list, ok := reflect.TypeAssert[fmt.Stringer](value); ok {
			return list.String()
		}
		items := make([]string, value.Len())
		for i := range items {
			items[i] = text(value.Index(i))
		}
		return strings.Join(items, " ")
	case reflect.Float64:
		return strconv.FormatFloat(value.Float(), 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

// looksLikeFormula reports whether a spreadsheet might run a cell. Some trim what cannot be seen
// first, some take the full-width signs too, and some start a new cell at a tab or a line end.
func looksLikeFormula(cell string) bool {
	for i, r := range cell {
		if i == 0 && (r == '\t' || r == '\n') {
			return true
		}
		if !unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf) {
			return strings.ContainsRune("=+-@＝＋－＠", r)
		}
	}
	return false
}

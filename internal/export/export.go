// Package export writes a crawl's pages and links as JSON Lines or CSV.
package export

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"reflect"
	"strconv"
	"strings"
)

// Format is a file format.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

// write writes the row of each item. R is a struct whose JSON names are the columns,
// so that the two formats cannot drift apart.
func write[T, R any](w io.Writer, format Format, items iter.Seq2[T, error], row func(*T) R) error {
	out := bufio.NewWriterSize(w, 64<<10)
	lines, table := json.NewEncoder(out), csv.NewWriter(out)
	lines.SetEscapeHTML(false)
	var cells []string
	if format == CSV {
		for field := range reflect.TypeFor[R]().Fields() {
			cells = append(cells, field.Tag.Get("json"))
		}
		if err := table.Write(cells); err != nil {
			return err
		}
	}
	for item, err := range items {
		if err != nil {
			return err
		}
		if format == CSV {
			value := reflect.ValueOf(row(&item))
			for i := range cells {
				cells[i] = cell(value.Field(i))
			}
			err = table.Write(cells)
		} else {
			err = lines.Encode(row(&item))
		}
		if err != nil {
			return err
		}
	}
	if table.Flush(); table.Error() != nil {
		return table.Error()
	}
	return out.Flush()
}

// cell writes a value for a spreadsheet: null as nothing, and a list with spaces
// between its items.
func cell(value reflect.Value) string {
	switch value.Kind() {
	case reflect.Pointer:
		if value.IsNil() {
			return ""
		}
		return cell(value.Elem())
	case reflect.String:
		// A page's text must not be run as a formula.
		if text := value.String(); text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
			return "'" + text
		}
		return value.String()
	case reflect.Slice:
		items := make([]string, value.Len())
		for i := range items {
			items[i] = cell(value.Index(i))
		}
		return strings.Join(items, " ")
	case reflect.Float64:
		return strconv.FormatFloat(value.Float(), 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

package export

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func writeCSV[R any](w io.Writer, rows iter.Seq2[R, error]) error {
	table := csv.NewWriter(w)
	var cells []string
	for field := range reflect.TypeFor[R]().Fields() {
		cells = append(cells, field.Tag.Get("json"))
	}
	if err := table.Write(cells); err != nil {
		return err
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		fields := reflect.ValueOf(row)
		for i := range cells {
			value := reflect.Indirect(fields.Field(i))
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

// text spells a value for a spreadsheet: null as nothing, and a list with spaces between its items.
func text(value reflect.Value) string {
	switch value.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.String:
		return value.String()
	case reflect.Slice:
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

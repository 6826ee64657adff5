// Package export writes a crawl's pages and links, and an audit's findings, as JSON Lines,
// CSV or an Excel workbook.
package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"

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
// the formats cannot drift apart. The name, and any field's width tag, are for a workbook.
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
	out := bufio.NewWriterSize(w, 64<<10)
	var err error
	switch format {
	case JSONLines:
		err = writeLines(out, rows)
	case CSV:
		err = writeCSV(out, rows)
	case XLSX:
		err = writeXLSX(out, name, maxSheetRows, rows)
	default:
		err = fmt.Errorf("unknown format %q", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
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

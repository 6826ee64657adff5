package export

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Excel's limits. It counts a cell's length in UTF-16 units.
const (
	maxSheetRows  = 1 << 20
	maxCellLength = 1<<15 - 1
)

const (
	cutMark = " [cut]"
	// textFormat is Excel's number for the format "Text".
	textFormat = 49
)

// workbook is a table being written over as many sheets as it needs.
type workbook struct {
	file         *excelize.File
	columns      []reflect.StructField
	bold, asText int

	sheet *excelize.StreamWriter
	rows  int // on that sheet, with its header
}

// writeXLSX writes sheets called "name", "name 2" and so on, of up to sheetRows rows with the
// header. Nothing reaches w before the last row is read; until then large sheets are temporary files.
func writeXLSX[R any](w io.Writer, name string, sheetRows int, columns []reflect.StructField, rows iter.Seq2[R, error]) (err error) {
	b := workbook{file: excelize.NewFile(), columns: columns}
	defer func() { err = errors.Join(err, b.file.Close()) }()
	if b.bold, err = b.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}}); err != nil {
		return err
	}
	if b.asText, err = b.file.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return err
	}
	if err := b.startSheet(name); err != nil {
		return err
	}
	cells := make([]any, len(b.columns))
	for row, err := range rows {
		if err == nil && b.rows == sheetRows {
			err = b.startSheet(fmt.Sprintf("%s %d", name, b.file.SheetCount+1))
		}
		if err != nil {
			return err
		}
		fields := reflect.ValueOf(row)
		for i, column := range b.columns {
			cells[i] = b.cell(reflect.Indirect(fields.FieldByIndex(column.Index)))
		}
		b.rows++
		if err := b.sheet.SetRow("A"+strconv.Itoa(b.rows), cells); err != nil {
			return err
		}
	}
	if err := b.sheet.Flush(); err != nil {
		return err
	}
	return b.file.Write(w)
}

// startSheet ends any sheet before it, and writes the widths and the header.
func (b *workbook) startSheet(name string) (err error) {
	if b.sheet == nil {
		err = b.file.SetSheetName(b.file.GetSheetName(0), name)
	} else if err = b.sheet.Flush(); err == nil {
		_, err = b.file.NewSheet(name)
	}
	if err != nil {
		return err
	}
	if b.sheet, err = b.file.NewStreamWriter(name); err != nil {
		return err
	}
	header := make([]any, len(b.columns))
	// Excelize lists the widths in the reverse of this order, and Excel wants them from left to right.
	for i, field := range slices.Backward(b.columns) {
		title := field.Tag.Get("json")
		header[i] = excelize.Cell{StyleID: b.bold, Value: title}
		width, _ := strconv.Atoi(field.Tag.Get("width")) // Without the tag, the title decides.
		if err := b.sheet.SetColWidth(i+1, i+1, float64(max(width, len(title)+3, 10))); err != nil {
			return err
		}
	}
	if err := b.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	b.rows = 1
	return b.sheet.SetRow("A1", header)
}

// cell returns a value in one of the types that the stream writer takes. That writes a string
// as text, never as a formula, with U+FFFD for each character that XML forbids.
func (b *workbook) cell(value reflect.Value) any {
	switch {
	case value.CanInt():
		return value.Int()
	case value.CanFloat():
		return value.Float()
	case value.Kind() == reflect.Bool:
		return value.Bool()
	}
	content := fitCell(textutil.WithoutControls(text(value)))
	if content == "" {
		return nil
	}
	cell := excelize.Cell{Value: content}
	if looksLikeFormula(content) {
		cell.StyleID = b.asText // Or it would become one when someone edits the cell.
	}
	if strings.Contains(content, "_x") && chainedEscapes.MatchString(content) {
		cell.Value = runs(content)
	}
	return cell
}

// fitCell cuts text that is too long for a cell, and says so at its end.
func fitCell(text string) string {
	if len(text) <= maxCellLength {
		return text
	}
	length, end := 0, 0
	for i, r := range text {
		if length <= maxCellLength-len(cutMark) {
			end = i
		}
		length += utf16.RuneLen(r)
		if length > maxCellLength {
			return text[:end] + cutMark
		}
	}
	return text
}

// Excel reads _x0041_ as "A". Excelize escapes such text, but misses the second of two that
// share an underscore.
var chainedEscapes = regexp.MustCompile(`_x[[:xdigit:]]{4}_x[[:xdigit:]]{4}_`)

// runs splits text after each "_x", so that no part can be taken for an escape.
func runs(text string) (parts []excelize.RichTextRun) {
	for part := range strings.SplitAfterSeq(text, "_x") {
		if part != "" {
			parts = append(parts, excelize.RichTextRun{Text: part})
		}
	}
	return parts
}

package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

const (
	// maxSheetRows is Excel's limit.
	maxSheetRows = excelize.TotalRows
	// lineHeight is in points.
	lineHeight = 15
)

// workbook is written a sheet at a time.
type workbook struct {
	file   *excelize.File
	styles map[style]int
	sheets int
	// sheetRows is the most rows that a sheet may have, with its header.
	sheetRows int
}

// writeWorkbook writes the sheets that fill adds. Nothing reaches w before the last row is read; until then large sheets are
// temporary files.
func writeWorkbook(w io.Writer, sheetRows int, fill func(*workbook) error) (err error) {
	book := &workbook{file: excelize.NewFile(), styles: map[style]int{}, sheetRows: sheetRows}
	defer func() { err = errors.Join(err, book.file.Close()) }()
	for name, format := range cellFormats() {
		if book.styles[name], err = book.file.NewStyle(format); err != nil {
			return err
		}
	}
	if err := fill(book); err != nil {
		return err
	}
	return book.file.Write(w)
}

// writeXLSX writes a workbook of one table.
func writeXLSX[R any](w io.Writer, name string, sheetRows int, columns []reflect.StructField, rows iter.Seq2[R, error]) error {
	return writeWorkbook(w, sheetRows, func(book *workbook) error { return addTable(book, name, columns, rows) })
}

// addTable writes sheets called "name", "name 2" and so on, as many as the rows need. A column's tags can give its width, and wrap it.
func addTable[R any](book *workbook, name string, columns []reflect.StructField, rows iter.Seq2[R, error]) error {
	before := book.sheets
	sheet, err := book.startTable(name, columns)
	if err != nil {
		return err
	}
	cells := make([]cell, len(columns))
	for i, column := range columns {
		cells[i].style = styleOf(column)
	}
	for row, err := range rows {
		if err == nil && sheet.rows == book.sheetRows {
			if err = sheet.endTable(); err == nil {
				sheet, err = book.startTable(fmt.Sprintf("%s %d", name, book.sheets-before+1), columns)
			}
		}
		if err != nil {
			return err
		}
		fields := reflect.ValueOf(row)
		for i, column := range columns {
			cells[i].value = reflect.Indirect(fields.FieldByIndex(column.Index))
		}
		if err := sheet.addRow(cells...); err != nil {
			return err
		}
	}
	return sheet.endTable()
}

// sheet must be flushed before the next one starts.
type sheet struct {
	*excelize.StreamWriter
	book   *workbook
	widths []int
	rows   int
}

func (b *workbook) startSheet(name string, widths []int) (s *sheet, err error) {
	if b.sheets++; b.sheets == 1 {
		err = b.file.SetSheetName(b.file.GetSheetName(0), name)
	} else {
		_, err = b.file.NewSheet(name)
	}
	if err = cmp.Or(err,
		b.file.SetSheetDimension(name, ""), // It would say A1, and some readers believe it.
		b.file.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.file.SetPageLayout(name, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}),
	); err != nil {
		return nil, err
	}
	s = &sheet{book: b, widths: widths}
	if s.StreamWriter, err = b.file.NewStreamWriter(name); err != nil {
		return nil, err
	}
	// Excelize lists the widths in the reverse of this order, and Excel wants them from left to right.
	for i, width := range slices.Backward(widths) {
		if err := s.SetColWidth(i+1, i+1, float64(min(width, excelize.MaxColumnWidth))); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (b *workbook) startTable(name string, columns []reflect.StructField) (*sheet, error) {
	const narrowest, filterButton = 10, 4
	header := make([]cell, len(columns))
	widths := make([]int, len(columns))
	for i, column := range columns {
		title := column.Tag.Get("json")
		header[i] = cell{reflect.ValueOf(title), headerStyle}
		width, _ := strconv.Atoi(column.Tag.Get("width")) // Without the tag, the title decides.
		widths[i] = max(width, len(title)+filterButton, narrowest)
	}
	sheet, err := b.startSheet(name, widths)
	if err != nil {
		return nil, err
	}
	if err := sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return nil, err
	}
	return sheet, sheet.addRow(header...)
}

func (s *sheet) addRow(cells ...cell) error {
	values := make([]any, len(cells))
	for i, c := range cells {
		values[i] = s.book.encode(c)
	}
	s.rows++
	return s.SetRow("A"+strconv.Itoa(s.rows), values, excelize.RowOpts{Height: s.heightOf(cells)})
}

// heightOf estimates the height of a row of wrapped text in points, as LibreOffice does not fit it. It is 0 for a row of one line.
func (s *sheet) heightOf(cells []cell) float64 {
	lines := 0
	for i, c := range cells {
		if c.style == wrappedStyle {
			lines = max(lines, wrappedLines(text(c.value), s.widths[i]))
		}
	}
	if lines <= 1 {
		return 0
	}
	return float64(min(lines*lineHeight, excelize.MaxRowHeight))
}

// wrappedLines leaves some room for the words that move to the next line.
func wrappedLines(text string, width int) (lines int) {
	room := width * 9 / 10
	for line := range strings.Lines(text) {
		columns := (utf8.RuneCountInString(line) + len(line)) / 2 // A Chinese character has three bytes, and is twice as wide.
		lines += (columns + room - 1) / room
	}
	return lines
}

// endTable gives the rows a filter, and flushes them.
func (s *sheet) endTable() error {
	last, err := excelize.CoordinatesToCellName(len(s.widths), s.rows)
	if err != nil {
		return err
	}
	return cmp.Or(s.book.file.AutoFilter(s.Sheet, "A1:"+last, nil), s.Flush())
}

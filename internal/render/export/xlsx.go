package export

import (
	"fmt"
	"io"
	"iter"
	"reflect"
	"strconv"
)

// maxSheetBytes keeps a sheet from needing the ZIP64 format, of which Excel reads only some forms.
const maxSheetBytes = 3 << 30

// writeXLSX writes a workbook of one table.
func writeXLSX[R any](w io.Writer, name string, sheetRows int, columns []reflect.StructField, rows iter.Seq2[R, error]) error {
	book := newWorkbook(w, sheetRows)
	if err := addTable(book, name, columns, rows); err != nil {
		return err
	}
	return book.close()
}

// addTable writes sheets called "name", "name 2" and so on, as many as the rows need. A column's tags can give its width, and wrap it.
func addTable[R any](book *workbook, name string, columns []reflect.StructField, rows iter.Seq2[R, error]) error {
	before := len(book.sheets)
	sheet, err := book.startTable(name, columns)
	if err != nil {
		return err
	}
	cells := styledCells(columns)
	for row, err := range rows {
		if err == nil && (sheet.rows == book.sheetRows || sheet.size > maxSheetBytes) {
			if err = sheet.end(); err == nil {
				sheet, err = book.startTable(fmt.Sprintf("%s %d", name, len(book.sheets)-before+1), columns)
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
	return sheet.end()
}

func styledCells(columns []reflect.StructField) []cell {
	cells := make([]cell, len(columns))
	for i, column := range columns {
		cells[i].style = styleOf(column)
	}
	return cells
}

func styleOf(column reflect.StructField) style {
	kind := column.Type.Kind()
	if kind == reflect.Pointer {
		kind = column.Type.Elem().Kind()
	}
	switch {
	case column.Tag.Get("wrap") != "":
		return wrappedStyle
	case kind == reflect.Bool:
		return boolStyle
	case kind == reflect.Int || kind == reflect.Int64 || kind == reflect.Float64:
		return numberStyle
	}
	return plainStyle
}

func (b *workbook) startTable(name string, columns []reflect.StructField) (*sheet, error) {
	const narrowest, filterButton = 10, 4
	header := make([]cell, len(columns))
	widths := make([]int, len(columns))
	for i, column := range columns {
		title := column.Tag.Get("json")
		header[i] = cell{reflect.ValueOf(title), headerStyle}
		width, _ := strconv.Atoi(column.Tag.Get("width")) // Without the tag, the title decides.
		widths[i] = min(max(width, len(title)+filterButton, narrowest), maxColumnWidth)
	}
	sheet, err := b.startSheet(name, widths, true)
	if err != nil {
		return nil, err
	}
	return sheet, sheet.addRow(header...)
}

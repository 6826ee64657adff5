package urllist

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/xuri/excelize/v2"
)

// maxUnpacked is how large a workbook's parts may be together.
const maxUnpacked = 1 << 30

var errNoWorkbook = errors.New("it is a zip archive, but no sound xlsx workbook; unpack it, or save it as xlsx or CSV")

// readWorkbook reads the visible sheets that have a column headed as URLs, or else all that have URLs.
func readWorkbook(file []byte) (List, error) {
	sheets, err := readSheets(file)
	if err != nil {
		return List{}, err
	}
	if slices.ContainsFunc(sheets, func(s sheet) bool { return s.named }) {
		sheets = slices.DeleteFunc(sheets, func(s sheet) bool { return !s.named })
	}
	var all List
	for _, sheet := range sheets {
		list, err := sheet.list("row")
		if err != nil {
			return List{}, fmt.Errorf("sheet %q: %w", sheet.name, err)
		}
		all.URLs = append(all.URLs, list.URLs...)
		for _, note := range append([]string{sheet.describe(list)}, list.Notes...) {
			all.Notes = append(all.Notes, fmt.Sprintf("sheet %q: %s", sheet.name, note))
		}
	}
	if all.URLs == nil {
		return List{}, errNoURLs
	}
	return all, nil
}

type sheet struct {
	name string
	table
}

// readSheets returns the visible sheets that have URLs.
func readSheets(file []byte) (sheets []sheet, err error) {
	book, err := excelize.OpenReader(bytes.NewReader(file), excelize.Options{UnzipSizeLimit: maxUnpacked})
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errNoWorkbook, err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	if len(book.GetSheetList()) == 0 {
		return nil, errNoWorkbook
	}
	for _, name := range book.GetSheetList() {
		if visible, err := book.GetSheetVisible(name); err == nil && !visible {
			continue
		}
		grid, err := book.GetRows(name, excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		}
		rows := make([]row, len(grid))
		for i, cells := range grid {
			rows[i] = row{number: i + 1, cells: cells}
		}
		if t := newTable(rows); len(t.columns) > 0 {
			sheets = append(sheets, sheet{name, t})
		}
	}
	return sheets, nil
}

// Package urllist reads the URLs, or the old and new URLs, out of a file: a plain list, CSV or TSV, a workbook or JSON Lines.
package urllist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// List is what a file lists.
type List struct {
	// URLs are http(s) URLs and paths as they were written, each once.
	URLs []string
	// Notes say which part of a table they came from, and what was passed over. A plain list has none.
	Notes []string
}

var errNoURLs = errors.New("the file lists no URLs; each must start with http://, https:// or /")

// Read reads a file in any of the formats. Where it can be read in two ways, the error says how to settle that.
func Read(file []byte) (List, error) {
	list, err := read(file)
	seen := map[string]bool{}
	list.URLs = slices.DeleteFunc(list.URLs, func(url string) bool {
		repeated := seen[url]
		seen[url] = true
		return repeated
	})
	return list, err
}

func read(file []byte) (List, error) {
	if isWorkbook(file) {
		return readWorkbook(file)
	}
	text, err := decode(file)
	if err != nil {
		return List{}, err
	}
	if strings.HasPrefix(text, `{"`) {
		return readJSONLines(text)
	}
	return readText(text)
}

func isWorkbook(file []byte) bool { return bytes.HasPrefix(file, []byte("PK\x03\x04")) }

// decode returns a file's text, with a line feed for each line end.
func decode(file []byte) (string, error) {
	if bytes.HasPrefix(file, []byte("\xd0\xcf\x11\xe0")) {
		return "", errors.New("it is an xls workbook, or has a password; save it as xlsx or CSV")
	}
	file, _ = textutil.DecodeBOM(file)
	// Files that were joined have a byte order mark in the middle.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", textutil.BOM, "").Replace(string(file))
	text = strings.TrimRight(text, "\x00\x1a")
	if strings.Contains(text, "\x00") {
		return "", errors.New("it has NUL bytes, so it is not text in UTF-8; save it in that encoding")
	}
	return text, nil
}

func readJSONLines(text string) (List, error) {
	var list List
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var object struct {
			URL *string `json:"url"`
		}
		if err := json.Unmarshal([]byte(line), &object); err != nil || object.URL == nil {
			return List{}, fmt.Errorf(`line %d is not a JSON object with a "url"`, i+1)
		}
		if *object.URL == "" {
			continue
		}
		if err := checkURL(*object.URL); err != nil {
			return List{}, fmt.Errorf("line %d: %w", i+1, err)
		}
		list.URLs = append(list.URLs, *object.URL)
	}
	if list.URLs == nil {
		return List{}, errNoURLs
	}
	return list, nil
}

// maxUnpacked is how large a workbook's parts may be together.
const maxUnpacked = 1 << 30

var errNoWorkbook = errors.New("it is a zip archive, but no sound xlsx workbook; unpack it, or save it as xlsx or CSV")

// readWorkbook reads the visible sheets that have a column headed as URLs, or else all that have URLs.
func readWorkbook(file []byte) (List, error) {
	sheets, err := readSheets(file)
	if err != nil {
		return List{}, err
	}
	sheets = slices.DeleteFunc(sheets, func(s sheet) bool { return len(s.columns) == 0 })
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

// readSheets returns the visible sheets.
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
		sheets = append(sheets, sheet{name, newTable(rows)})
	}
	return sheets, nil
}

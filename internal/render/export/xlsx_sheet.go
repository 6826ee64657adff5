package export

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Excel's limits. It counts a cell's length in UTF-16 units.
const (
	maxSheetRows   = 1 << 20
	maxCellLength  = 1<<15 - 1
	maxColumnWidth = 255
	maxRowHeight   = 409
)

const (
	cutMark = " [cut]"
	// Heights are in points.
	lineHeight, titleHeight = 15, 24
)

// sheet is a worksheet being written. It must end before the next one starts.
type sheet struct {
	name, path string
	// isTable gives it a frozen first row, with a filter.
	isTable bool
	// columns has their letters.
	columns []string
	widths  []int
	rows    int
	size    int64

	part    io.Writer
	pending bytes.Buffer
}

type cell struct {
	// value is left out if it is the zero Value.
	value reflect.Value
	style style
}

func (b *workbook) startSheet(name string, widths []int, isTable bool) (s *sheet, err error) {
	s = &sheet{name: name, path: fmt.Sprintf("worksheets/sheet%d.xml", len(b.sheets)+1), isTable: isTable, widths: widths}
	if s.part, err = b.archive.Create("xl/" + s.path); err != nil {
		return nil, err
	}
	s.printf(`%s<worksheet xmlns="%s"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>`, xml.Header, mainSchema)
	s.printf(`<sheetViews><sheetView workbookViewId="0" tabSelected="%t" showGridLines="%t">`, len(b.sheets) == 0, isTable)
	if isTable {
		s.printf(`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>`)
	}
	s.printf(`</sheetView></sheetViews><sheetFormatPr defaultRowHeight="%d"/><cols>`, lineHeight)
	for i, width := range widths {
		s.columns = append(s.columns, columnLetters(i))
		s.printf(`<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
	}
	s.printf(`</cols><sheetData>`)
	b.sheets = append(b.sheets, s)
	return s, nil
}

func (s *sheet) end() error {
	s.printf(`</sheetData>`)
	if s.isTable {
		s.printf(`<autoFilter ref="A1:%s%d"/>`, s.lastColumn(), s.rows)
	}
	s.printf(`<pageSetup orientation="landscape" fitToHeight="0"/></worksheet>`)
	return s.flush()
}

func (s *sheet) printf(format string, args ...any) { fmt.Fprintf(&s.pending, format, args...) }

func (s *sheet) flush() error {
	written, err := s.pending.WriteTo(s.part)
	s.size += written
	return err
}

func (s *sheet) lastColumn() string { return s.columns[len(s.columns)-1] }

// columnLetters names the columns from 0 as A to Z, then AA and so on.
func columnLetters(index int) string {
	if index < 0 {
		return ""
	}
	return columnLetters(index/26-1) + string(rune('A'+index%26))
}

func (s *sheet) addRow(cells ...cell) error {
	s.rows++
	if height := s.heightOf(cells); height > lineHeight {
		s.printf(`<row r="%d" ht="%d" customHeight="1">`, s.rows, height)
	} else {
		s.printf(`<row r="%d">`, s.rows)
	}
	for i, c := range cells {
		s.addCell(s.columns[i], c)
	}
	s.printf(`</row>`)
	return s.flush()
}

// heightOf estimates the height of a row, as not every program fits rows to wrapped text when it opens a file.
func (s *sheet) heightOf(cells []cell) (height int) {
	for i, c := range cells {
		switch c.style {
		case titleStyle:
			height = max(height, titleHeight)
		case wrappedStyle:
			height = max(height, lineHeight*wrappedLines(text(c.value), s.widths[i]))
		default:
		}
	}
	return min(height, maxRowHeight)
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

func (s *sheet) addCell(column string, c cell) {
	kind, content := c.content()
	if content == "" && c.style != headerStyle {
		return
	}
	if kind != textKind {
		s.printf(`<c r="%s%d" s="%d"%s><v>%s</v></c>`, column, s.rows, c.style, kind, content)
		return
	}
	if looksLikeFormula(content) {
		c.style = c.style.asText()
	}
	s.printf(`<c r="%s%d" s="%d"%s><is><t xml:space="preserve">`, column, s.rows, c.style, kind)
	_ = xml.EscapeText(&s.pending, []byte(guardEscapes(content))) // A buffer takes all. What XML forbids becomes U+FFFD.
	s.printf(`</t></is></c>`)
}

func (s style) asText() style {
	if s == wrappedStyle {
		return wrappedTextStyle
	}
	return textStyle
}

// cellKind is a cell's attribute for its type. None is a formula.
type cellKind string

const (
	numberKind cellKind = ""
	boolKind   cellKind = ` t="b"`
	textKind   cellKind = ` t="inlineStr"`
)

func (c cell) content() (cellKind, string) {
	switch value := c.value; {
	case value.CanInt() || value.CanFloat():
		return numberKind, number(value)
	case value.Kind() == reflect.Bool && value.Bool():
		return boolKind, "1"
	case value.Kind() == reflect.Bool:
		return boolKind, "0"
	case c.style == dateStyle:
		return numberKind, serialDate(value.Interface().(time.Time))
	}
	return textKind, fitCell(textutil.WithoutControls(text(c.value)))
}

func number(value reflect.Value) string {
	if value.CanInt() {
		return strconv.FormatInt(value.Int(), 10)
	}
	return text(value)
}

// serialDate counts days as spreadsheets do, in UTC.
func serialDate(t time.Time) string {
	const unixEpoch, secondsADay = 25569, 24 * 60 * 60
	return strconv.FormatFloat(unixEpoch+float64(t.Unix())/secondsADay, 'f', -1, 64)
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

var escapeDigits = regexp.MustCompile(`^[[:xdigit:]]{4}_`)

// guardEscapes keeps Excel from reading _x0041_ as "A", by escaping its first underscore. Two of them can share one.
func guardEscapes(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var guarded strings.Builder
	for {
		before, after, found := strings.Cut(text, "_x")
		guarded.WriteString(before)
		if !found {
			return guarded.String()
		}
		if escapeDigits.MatchString(after) {
			guarded.WriteString("_x005F")
		}
		guarded.WriteString("_x")
		text = after
	}
}

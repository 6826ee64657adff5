package export

import (
	"reflect"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const (
	// maxCellLength is Excel's limit, in UTF-16 units.
	maxCellLength = excelize.TotalCellChars
	cutMark       = " [cut]"
)

type cell struct {
	// value is left out if it is the zero Value.
	value reflect.Value
	style style
}

type style int

const (
	plainStyle style = iota
	// numberStyle keeps a number apart from the text in the next column.
	numberStyle
	// boolStyle spells a boolean out, which LibreOffice would otherwise show as 0 or 1 in places.
	boolStyle
	wrappedStyle
	// textStyle has the number format "Text", so that the cell does not become a formula when someone edits it.
	textStyle
	wrappedTextStyle
	headerStyle
	titleStyle
	// Dates and figures stand at the left, beside their labels.
	dateStyle
	figureStyle
)

func cellFormats() map[style]*excelize.Style {
	const thousands, asText = 3, 49 // Excel's numbers for these formats
	top := &excelize.Alignment{Vertical: "top"}
	wrapped := &excelize.Alignment{Vertical: "top", WrapText: true}
	left := &excelize.Alignment{Vertical: "top", Horizontal: "left"}
	right := &excelize.Alignment{Vertical: "top", Horizontal: "right", Indent: 1}
	return map[style]*excelize.Style{
		plainStyle:       {Alignment: top},
		numberStyle:      {Alignment: right},
		boolStyle:        {Alignment: right, CustomNumFmt: new(`"TRUE";"TRUE";"FALSE"`)},
		wrappedStyle:     {Alignment: wrapped},
		textStyle:        {Alignment: top, NumFmt: asText},
		wrappedTextStyle: {Alignment: wrapped, NumFmt: asText},
		dateStyle:        {Alignment: left, CustomNumFmt: new(`yyyy\-mm\-dd\ hh:mm\ "UTC"`)},
		figureStyle:      {Alignment: left, NumFmt: thousands},
		titleStyle:       {Font: &excelize.Font{Family: "Calibri", Bold: true, Size: 16}},
		headerStyle: {
			Font: &excelize.Font{Family: "Calibri", Bold: true, Size: 11, Color: "FFFFFF"},
			Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"2F4358"}},
		},
	}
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

// encode returns a cell as the stream writer takes it, or nil for an empty one. That writes a string as text, never as a formula,
// with U+FFFD for each character that XML forbids.
func (b *workbook) encode(c cell) any {
	styled := func(value any) any { return excelize.Cell{StyleID: b.styles[c.style], Value: value} }
	switch {
	case c.value.CanInt():
		return styled(c.value.Int())
	case c.value.CanFloat():
		return styled(c.value.Float())
	case c.value.Kind() == reflect.Bool:
		return styled(c.value.Bool())
	case c.style == dateStyle:
		return styled(c.value.Interface().(time.Time).UTC())
	}
	content := fitCell(textutil.WithoutControls(text(c.value)))
	switch {
	case content == "" && c.style != headerStyle:
		return nil
	case looksLikeFormula(content) && c.style == wrappedStyle:
		c.style = wrappedTextStyle
	case looksLikeFormula(content) && c.style == plainStyle:
		c.style = textStyle
	}
	if strings.Contains(content, "_x") && chainedEscapes.MatchString(content) {
		return styled(runs(content))
	}
	return styled(content)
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

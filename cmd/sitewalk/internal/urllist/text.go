package urllist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// delimiters are in the order in which they are believed: where semicolons part the cells, commas are decimal.
const delimiters = "\t;,|"

// noDelimiter makes one cell of each line. It is the unit separator, which no list has.
const noDelimiter = '\x1f'

// declaredDelimiter is the first line by which Excel is told a file's delimiter.
var declaredDelimiter = regexp.MustCompile(`^"?(?i:sep)=([\t;,| ])"?[\t;,]*\n`)

// evidence is how clearly a delimiter parts a file's cells. URLs may hold commas, semicolons and bars.
type evidence int

const (
	none      evidence = iota
	ambiguous          // the lines may be rows, or whole URLs
	byCells            // what follows each URL reads as a cell
	byLayout           // there is a header as wide as the rows, or cells before the URLs
	byHeading          // a header names the column of URLs
)

// reading is a text split at one delimiter.
type reading struct {
	table
	delimiter rune
	evidence  evidence
}

func readText(text string) (List, error) {
	best := bestReading(text)
	if best.evidence == ambiguous {
		r := best.data()[slices.IndexFunc(best.data(), func(r row) bool { return len(r.cells) > 1 })]
		return List{}, fmt.Errorf(`line %d: cannot tell whether the URL is %s or goes on past the %q; add a first line, `+
			`"URL%[3]cOther" for a table or "URL" for a plain list`, r.number, quote(r.cell(0)), best.delimiter)
	}
	list, err := best.list("line")
	if err != nil {
		return List{}, err
	}
	if best.delimiter != noDelimiter {
		list.Notes = append([]string{best.describe(list)}, list.Notes...)
	} else if !best.named && !slices.ContainsFunc(list.URLs, func(url string) bool { return !spacedNumber.MatchString(url) }) {
		return List{}, fmt.Errorf("line %d: %s has a space and a number after the URL; part columns by tabs or commas",
			best.data()[0].number, quote(list.URLs[0]))
	}
	return list, nil
}

var spacedNumber = regexp.MustCompile(` [0-9.,%]+$`)

func bestReading(text string) reading {
	if line := declaredDelimiter.FindStringSubmatch(text); line != nil {
		delimiter := rune(line[1][0])
		rest := text[len(line[0])-1:] // The line end stays, to be counted.
		return reading{newTable(split(rest, delimiter)), delimiter, byHeading}
	}
	plain := reading{table: newTable(split(text, noDelimiter)), delimiter: noDelimiter}
	best := plain
	listed := len(plain.data())
	for _, delimiter := range delimiters {
		if !strings.ContainsRune(text, delimiter) || best.evidence == byHeading {
			continue
		}
		r := reading{table: newTable(split(text, delimiter)), delimiter: delimiter}
		r.evidence = r.weigh(listed)
		// The heading "URL" alone on its line says that each line is one.
		overruled := plain.named && r.evidence < byLayout && delimiter != '\t'
		if r.evidence > best.evidence && !overruled {
			best = r
		}
	}
	return best
}

// weigh returns the evidence for a reading of a text that has so many lines which start with a URL.
func (r *reading) weigh(listed int) evidence {
	data := r.data()
	if len(data) == 0 || 2*len(data) <= listed {
		return none
	}
	width := len(r.header().cells)
	wide := slices.DeleteFunc(slices.Clone(data), func(r row) bool { return len(r.cells) == 1 })
	isEven := !slices.ContainsFunc(data, func(r row) bool { return len(r.cells) != len(data[0].cells) })
	switch {
	case r.named && width > 1:
		return byHeading
	case len(wide) == 0:
		return none
	case r.columns[0] > 0, len(r.columns) > 1, isEven && width == len(data[0].cells):
		return byLayout
	case r.delimiter == '\t' && slices.ContainsFunc(wide, func(r row) bool { return r.cells[1] != "" || len(r.cells) > 2 }):
		return byLayout
	}
	return weighCells(wide, len(data), isEven)
}

// cellValue matches what is usual in a cell and rare in a piece of a URL: nothing, a number, a date, a
// truth value, or words.
var cellValue = regexp.MustCompile(`^(?:|[-+$€£]?[0-9][-+0-9.,:/TZEe]*%?|(?i:true|false)|.*\s.*)$`)

// pageEnding matches the last piece of a URL such as "/news/title,123,1.html".
var pageEnding = regexp.MustCompile(`^[^\s/]*(?:\.(?i:s?html?|php|aspx?|jsp)|/)$`)

// weighCells judges rows that start with a URL and have no header. Those that are wide have several cells.
func weighCells(wide []row, total int, isEven bool) evidence {
	goesOn := func(r row) bool { return pageEnding.MatchString(r.cells[len(r.cells)-1]) }
	if !slices.ContainsFunc(wide, func(r row) bool { return !goesOn(r) }) {
		return none
	}
	withValues, inQuery := 0, 0
	distinct := map[string]bool{}
	for _, r := range wide {
		distinct[r.cells[0]] = true
		if !goesOn(r) && slices.ContainsFunc(r.cells[1:], cellValue.MatchString) {
			withValues++
		}
		if strings.ContainsAny(r.cells[0], "?@") { // As in "?ids=1,2", and a map's "@52.1,4.3".
			inQuery++
		}
	}
	cutsURLs := inQuery == len(wide) || len(distinct) == 1 && len(wide) > 1
	switch {
	case len(wide) == total && !cutsURLs && (withValues == total || isEven && 2*withValues > total):
		return byCells
	case isEven, 2*withValues > total && !cutsURLs:
		return ambiguous
	}
	return none
}

// split reads CSV. A line with a stray quote is read on its own, so that it cannot swallow those after it.
func split(text string, delimiter rune) []row {
	var rows []row
	reader := newReader(text, delimiter)
	before := 0 // the lines above the reader's text
	for {
		offset := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows
		}
		malformed, isMalformed := errors.AsType[*csv.ParseError](err)
		if !isMalformed {
			line, _ := reader.FieldPos(0)
			rows = append(rows, row{number: before + line, cells: cells})
			continue
		}
		var line string
		line, text, _ = strings.Cut(strings.TrimLeft(text[offset:], "\n"), "\n")
		before += malformed.StartLine
		lenient := newReader(strings.TrimRight(line, " "), delimiter)
		lenient.LazyQuotes = true
		cells, _ = lenient.Read() // Nothing is malformed to it.
		rows = append(rows, row{number: before, cells: cells})
		reader = newReader(text, delimiter)
	}
}

func newReader(text string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = delimiter != '\t' // It would take an empty cell's tab for space.
	return reader
}

package urllist

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Pair is an old and a new URL as they were written. Either may lack its scheme, or its host too.
type Pair struct {
	// Place names its row, as "line 3" or `sheet "Blog": row 3`.
	Place string
	// New is empty if the row has none. Gone is true if its cell says that the page is to be gone.
	Old, New string
	Gone     bool
}

// Pairs is what a table of redirects lists.
type Pairs struct {
	Rows []Pair
	// Notes say what had to be assumed, and what was passed over.
	Notes []string
}

var errNoPairs = errors.New("the file lists no redirects; it needs a column of old URLs, and one of new URLs")

// ReadPairs reads a table of old and new URLs, or a list of old ones, from a text or a workbook.
func ReadPairs(file []byte) (pairs Pairs, err error) {
	if isWorkbook(file) {
		pairs, err = readWorkbookPairs(file)
	} else {
		pairs, err = readTextPairs(file)
	}
	if err == nil && len(pairs.Rows) == 0 {
		err = errNoPairs
	}
	return pairs, err
}

func readTextPairs(file []byte) (Pairs, error) {
	text, err := decode(file)
	if err != nil {
		return Pairs{}, err
	}
	candidates := delimiters + " "
	if line := declaredDelimiter.FindStringSubmatch(text); line != nil {
		candidates = line[1]
		text = text[len(line[0])-1:] // The line end stays, to be counted.
	}
	var best pairTable
	for _, delimiter := range candidates {
		if !strings.ContainsRune(text, delimiter) || delimiter == ' ' && best.isFound() {
			continue
		}
		t := newPairTable(newTable(split(text, delimiter)).rows)
		// Spaces part the words of a heading too, so with them only the order of the URLs counts.
		if t.outranks(best) && (delimiter != ' ' || t.paired > 0) {
			best = t
		}
	}
	if !best.isFound() {
		best = listOfOld(bestReading(text).rows)
	}
	return best.pairs("line")
}

// readWorkbookPairs reads the visible sheets that show most clearly that they hold redirects.
func readWorkbookPairs(file []byte) (Pairs, error) {
	sheets, err := readSheets(file)
	if err != nil {
		return Pairs{}, err
	}
	tables := make([]pairTable, len(sheets))
	clearest := 0
	for i, sheet := range sheets {
		if tables[i] = newPairTable(sheet.rows); !tables[i].isFound() {
			tables[i] = listOfOld(sheet.rows)
		}
		clearest = max(clearest, tables[i].clarity())
	}
	var all Pairs
	for i, t := range tables {
		name := fmt.Sprintf("sheet %q: ", sheets[i].name)
		if t.clarity() < clearest || len(t.rows) == 0 {
			if t.isFound() {
				all.Notes = append(all.Notes, name+"passed over, as no headings name its old and new URLs")
			}
			continue
		}
		pairs, err := t.pairs("row")
		if err != nil {
			return Pairs{}, fmt.Errorf("%s%w", name, err)
		}
		for _, pair := range pairs.Rows {
			pair.Place = name + pair.Place
			all.Rows = append(all.Rows, pair)
		}
		for _, note := range pairs.Notes {
			all.Notes = append(all.Notes, name+note)
		}
	}
	return all, nil
}

var (
	// noTarget matches what people and lookups write in place of nothing, and goneTarget what says that a page is to be gone.
	noTarget   = regexp.MustCompile(`(?i)^(?:|[-–—?]+|#?n/?a|none|null)$`)
	goneTarget = regexp.MustCompile(`(?i)^(?:(?:404|410)(?: gone| not found)?|gone)$`)
	// fileName matches a relative path that has no slash.
	fileName = regexp.MustCompile(`^\S+\.\pL{2,5}(?:[?#]\S*)?$`)
)

// isWhole reports whether a cell starts with a scheme, a host or a slash, as no other text does.
func isWhole(cell string) bool { return isURL(cell) || urls.StartsWithHost(cell) }

func isAddress(cell string) bool {
	return isWhole(cell) || !noTarget.MatchString(cell) && (looksLikeURL(cell) || fileName.MatchString(cell))
}

// pairs returns the rows. One with no address in either column is a title, a total or a repeated header.
func (t pairTable) pairs(unit string) (Pairs, error) {
	if t.err != nil {
		return Pairs{}, fmt.Errorf("%s %w", unit, t.err)
	}
	var pairs Pairs
	var passedOver []row
	for _, r := range t.rows[t.start:] {
		if !isAddress(r.cell(t.old)) && !isAddress(t.newCell(r)) && !slices.ContainsFunc(r.cells, isURL) {
			if len(pairs.Rows) > 0 || t.named > 0 {
				passedOver = append(passedOver, r)
			}
			continue
		}
		pair, err := t.pair(r)
		pair.Place = fmt.Sprintf("%s %d", unit, r.number)
		if err != nil {
			return Pairs{}, fmt.Errorf("%s: %w", pair.Place, err)
		}
		pairs.Rows = append(pairs.Rows, pair)
	}
	switch {
	case t.new == noColumn:
		pairs.Notes = append(pairs.Notes, "found no column of new URLs, so any live page but the homepage will do")
	case t.named == 0:
		pairs.Notes = append(pairs.Notes,
			fmt.Sprintf("took column %d for the old URLs and %d for the new, as no heading says", t.old+1, t.new+1))
	}
	if len(passedOver) > 0 {
		first := passedOver[0]
		pairs.Notes = append(pairs.Notes, fmt.Sprintf("passed over %s without a URL, from %s %d: %s",
			textutil.Plural(len(passedOver), unit), unit, first.number, quote(strings.TrimSpace(strings.Join(first.cells, " ")))))
	}
	return pairs, nil
}

func (t pairTable) newCell(r row) string {
	if t.new == noColumn {
		return ""
	}
	return r.cell(t.new)
}

func (t pairTable) pair(r row) (Pair, error) {
	pair := Pair{Old: r.cell(t.old), New: t.newCell(r)}
	pair.Gone = goneTarget.MatchString(pair.New)
	if pair.Gone || noTarget.MatchString(pair.New) {
		pair.New = ""
	}
	switch {
	case slices.ContainsFunc(r.cells[min(t.width, len(r.cells)):], isURL):
		return pair, errors.New("it has a URL past the last column; put quotes around a URL that has the delimiter in it")
	case pair.Old == "":
		return pair, fmt.Errorf(`it has no old URL in column %d; fill it in, or head the columns "old" and "new"`, t.old+1)
	case pair.New == "":
		return pair, checkAddress(pair.Old)
	}
	if err := checkAddress(pair.Old); err != nil {
		return pair, err
	}
	return pair, checkAddress(pair.New)
}

func checkAddress(cell string) error {
	switch {
	case isURL(cell), !isAddress(cell):
		return checkURL(cell)
	case !utf8.ValidString(cell), strings.ContainsAny(cell, "\t\n"):
		return checkURL("/" + cell)
	}
	return urls.CheckScheme(cell)
}

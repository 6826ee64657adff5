package urllist

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// side is which of a redirect's URLs a heading names.
type side int

const (
	neither side = iota
	oldSide
	newSide
)

type heading struct {
	side side
	// firm is false for a word that may head other things too.
	firm bool
}

// sideWords are in the order in which they are believed. The first of them in a heading decides.
var sideWords = []struct {
	heading
	words []string
}{
	{heading{oldSide, true}, strings.Fields(`old from source src original origin legacy previous former before
		alt alte quelle von ancien ancienne antigua origen origem vecchio oud oude`)},
	{heading{newSide, true}, strings.Fields(`new to target destination dest expected after
		neu neue ziel nach nouveau nouvelle cible nueva destino nuovo nieuw nieuwe`)},
	{heading{oldSide, false}, strings.Fields("current existing request requested broken")},
	{heading{newSide, false}, strings.Fields("redirect redirects redirected redirection final location proposed suggested")},
}

// joinedWords matches the words that are written together with another, as in "oldUrl" and "RedirectTo".
var joinedWords = regexp.MustCompile(`ur[li]s?|path|page|link|address|redirect(?:ion|ed|s)?`)

func readHeading(cell string) heading {
	const longest = 60
	if len(cell) > longest || isWhole(cell) {
		return heading{}
	}
	plain := strings.Replace(textutil.Plain(cell), "to redirect", "from", 1)
	words := strings.Fields(joinedWords.ReplaceAllString(plain, " $0 "))
	var found heading
	for _, word := range words {
		for _, known := range sideWords {
			if slices.Contains(known.words, word) && (found.side == neither || known.firm && !found.firm) {
				found = known.heading
			}
		}
	}
	return found
}

const noColumn = -1

// pairTable is the rows of a file, and where its old and new URLs are.
type pairTable struct {
	rows []row
	// start is the first row below the header, and width how many cells of a row are accounted for.
	start, width int
	old, new     int
	// named is how many of the two columns have a heading that says which they are.
	named int
	// paired counts the rows that have two URLs.
	paired int
	// err is why the columns cannot be told apart. It starts with the number of a row.
	err error
}

func newPairTable(rows []row) pairTable {
	best := pairTable{rows: rows}
	first := len(rows)
	for i, r := range slices.Backward(rows) {
		if count(r.cells, isWhole) >= 2 {
			best.paired++
			first = i
		}
	}
	for i, header := range rows[:min(first, maxPreamble)] {
		if count(header.cells, func(cell string) bool { return cell != "" }) < 2 || slices.ContainsFunc(header.cells, isWhole) {
			continue
		}
		t := pairTable{rows: rows, start: i + 1, width: len(header.cells), paired: best.paired}
		if t.findByHeadings(header); t.named > 0 && t.named >= best.named {
			best = t
		}
	}
	if best.named == 0 && best.paired > 0 {
		best.findByOrder(rows[first])
	}
	return best
}

// listOfOld is the table of a file in which no row has two URLs.
func listOfOld(rows []row) pairTable {
	t := pairTable{rows: rows, new: noColumn}
	for _, r := range rows {
		t.width = max(t.width, len(r.cells))
	}
	if columns := t.urlColumns(); len(columns) > 0 {
		t.old = columns[0]
	}
	return t
}

func count(cells []string, matches func(string) bool) (n int) {
	for _, cell := range cells {
		if matches(cell) {
			n++
		}
	}
	return n
}

func (t pairTable) isFound() bool { return t.named > 0 || t.paired > 0 }

// clarity is how plainly the table is one of redirects.
func (t pairTable) clarity() int {
	if t.isFound() {
		return 1 + min(t.named, 1)
	}
	return 0
}

func (t pairTable) outranks(other pairTable) bool {
	return t.named > other.named || t.named == other.named && t.paired > other.paired
}

// urlColumns returns those in which at least half of what is written are addresses.
func (t pairTable) urlColumns() (columns []int) {
	for column := range t.width {
		addresses, others := 0, 0
		for _, r := range t.rows[t.start:] {
			switch cell := r.cell(column); {
			case isAddress(cell):
				addresses++
			case !noTarget.MatchString(cell) && !goneTarget.MatchString(cell) && addresses > 0:
				others++
			}
		}
		if addresses > 0 && addresses >= others {
			columns = append(columns, column)
		}
	}
	return columns
}

// findByHeadings takes the columns that a header names. If it names one, the other is the one that is left.
func (t *pairTable) findByHeadings(header row) {
	if !slices.ContainsFunc(header.cells, func(cell string) bool { return readHeading(cell).side != neither }) {
		return
	}
	withURLs := t.urlColumns()
	old, fresh := headedAs(oldSide, header, withURLs), headedAs(newSide, header, withURLs)
	t.named = min(len(old), 1) + min(len(fresh), 1)
	rest := slices.DeleteFunc(slices.Clone(withURLs), func(column int) bool {
		return slices.Contains(old, column) || slices.Contains(fresh, column)
	})
	if len(old) == 0 {
		old = rest
	} else if len(fresh) == 0 {
		fresh = rest
	}
	switch {
	case len(old) == 0:
		t.err = fmt.Errorf(`%d: no column holds the old URLs; head one "old"`, header.number)
	case len(old) > 1:
		t.err = severalColumns(header, old, "old")
	case len(fresh) > 1:
		t.err = severalColumns(header, fresh, "new")
	case len(fresh) == 0:
		t.old, t.new = old[0], noColumn
	default:
		t.old, t.new = old[0], fresh[0]
	}
}

// headedAs returns the columns with the best claim to a side. To hold URLs counts for more than a firm heading.
func headedAs(wanted side, header row, withURLs []int) (columns []int) {
	best := 1
	for column, cell := range header.cells {
		h, claim := readHeading(cell), 0
		if slices.Contains(withURLs, column) {
			claim += 2
		}
		if h.firm {
			claim++
		}
		if h.side != wanted || claim < best {
			continue
		}
		if claim > best {
			best, columns = claim, nil
		}
		columns = append(columns, column)
	}
	return columns
}

func severalColumns(header row, columns []int, which string) error {
	var names []string
	for _, column := range columns {
		names = append(names, fmt.Sprintf("%d (%s)", column+1, quote(header.cell(column))))
	}
	return fmt.Errorf(`%d: columns %s may each hold the %s URLs; head only one of them %[3]q`, header.number, textutil.List(names), which)
}

// findByOrder takes the first of two columns of URLs for the old ones, given the first row that has two.
func (t *pairTable) findByOrder(first row) {
	var columns []int
	for column, cell := range first.cells {
		if isWhole(cell) {
			columns = append(columns, column)
		}
	}
	if len(columns) > 2 {
		t.err = fmt.Errorf(`%d has %d URLs; head the two columns to check "old" and "new"`, first.number, len(columns))
	}
	t.old, t.new = columns[0], columns[1]
	t.width = t.new + 1
}

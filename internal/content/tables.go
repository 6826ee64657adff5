package content

import (
	"iter"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
)

// maxSpanned is how many columns of a row may be left empty for cells that span them. It keeps the output linear.
const maxSpanned = 64

// planTable settles which of a table's rows are written as rows. Any other is written as its blocks.
func (o *outline) planTable(id layout.GroupID) {
	t := o.tree
	if gutter := o.gutterOf(id); gutter != nil {
		gutter.isGutter = true
		return
	}
	if !t.holdsData(id) {
		return
	}
	t.placeCells(id)
	isFirst := true
	for rowID, row := range t.filled(id, layout.Row) {
		if fitsInRow(row) {
			row.row = rowID
			t[id].width = max(t[id].width, row.width)
			if isFirst && (count(t.filled(rowID, layout.Cell)) == 0 || o.isAllStrong(row)) {
				t[id].header = rowID
			}
		}
		isFirst = false
	}
}

// isAllStrong reports whether all of a row's text is strong, as many editors write a row of headers.
func (o *outline) isAllStrong(row *node) bool {
	at, end := o.page.Blocks[row.first].Text.Start, o.page.Blocks[row.end-1].Text.End
	hasStrong := false
	for _, style := range dropWhile(o.page.Styles, func(before *layout.Style) bool { return before.Text.Start < at }) {
		if style.Text.Start >= end || style.Text.Start > at && !isBlank(o.page.Text[at:style.Text.Start]) {
			break
		}
		if style.Kind == layout.Strong {
			at = min(style.Text.End, end)
			hasStrong = true
		}
	}
	return hasStrong && isBlank(o.page.Text[at:end])
}

func fitsInRow(row *node) bool { return !row.isRich && row.length+maxSpanned <= maxPart }

// filled yields the children of a kind that have something in them.
func (t tree) filled(parent layout.GroupID, kind layout.GroupKind) iter.Seq2[layout.GroupID, *node] {
	return func(yield func(layout.GroupID, *node) bool) {
		for id, child := range t.children(parent) {
			if child.Kind == kind && !child.isEmpty() && !yield(id, child) {
				return
			}
		}
	}
}

func count(nodes iter.Seq2[layout.GroupID, *node]) (n int) {
	for range nodes {
		n++
	}
	return n
}

// holdsData tells a table of data from one that lays out a page. Header cells vouch for one with a few rich rows.
func (t tree) holdsData(id layout.GroupID) bool {
	const longCell = 1000
	var rows, richRows, columns, headers, longest, mostBlocks int
	for rowID, row := range t.filled(id, layout.Row) {
		rows++
		if !fitsInRow(row) {
			richRows++
		}
		cells := count(t.filled(rowID, layout.HeaderCell))
		headers += cells
		for _, cell := range t.filled(rowID, layout.Cell) {
			cells++
			longest = max(longest, cell.length)
			mostBlocks = max(mostBlocks, cell.end-cell.first)
		}
		columns = max(columns, cells)
	}
	if headers > 0 {
		isList := headers == 1 && rows > 2 // One column of entries under a header.
		return (columns > 1 || isList) && 2*richRows < rows
	}
	return columns > 1 && richRows == 0 && (mostBlocks == 1 || rows > 1 && longest < longCell)
}

// placeCells gives each cell its column, past those that cells above and before it span.
func (t tree) placeCells(id layout.GroupID) {
	var freeFrom []int // for each column, the first row that no cell above reaches
	line := 0
	for rowID, row := range t.children(id) {
		column, spanned := 0, 0
		for _, cell := range t.children(rowID) {
			for spanned < maxSpanned && column < len(freeFrom) && freeFrom[column] > line {
				column++
				spanned++
			}
			cell.column = column
			if !cell.isEmpty() {
				row.width = column + 1
			}
			more := min(int(cell.Columns), maxSpanned-spanned)
			spanned += more
			for ; column <= cell.column+more; column++ {
				if column == len(freeFrom) {
					freeFrom = append(freeFrom, 0)
				}
				freeFrom[column] = line + 1 + int(cell.Rows)
			}
		}
		line++
	}
}

// gutterOf returns the first cell of a table that is one row of line numbers and code, or else nil.
func (o *outline) gutterOf(id layout.GroupID) *node {
	t := o.tree
	row := t[id].firstChild
	if count(t.filled(id, layout.Row)) != 1 || count(t.filled(row, layout.Cell)) != 2 {
		return nil
	}
	gutter := &t[t[row].firstChild]
	code := &t[gutter.nextSibling]
	if gutter.isEmpty() || code.isEmpty() {
		return nil
	}
	blocks := o.page.Blocks
	lines := countsUp(o.page.Text[blocks[gutter.first].Text.Start:blocks[gutter.end-1].Text.End])
	if lines > 0 && blocks[code.first].Kind == layout.Code || lines > 1 && lines >= code.end-code.first {
		return gutter
	}
	return nil
}

// countsUp returns how many lines a text has if each is the number after the last, and otherwise 0.
func countsUp(text string) (lines int) {
	last := 0
	for line := range strings.Lines(text) {
		number, err := strconv.Atoi(strings.TrimSpace(line))
		if err != nil || lines > 0 && number != last+1 {
			return 0
		}
		last = number
		lines++
	}
	return lines
}

// cells yields what is in each column of a row up to its width: a cell, or a node without blocks.
func (t tree) cells(row layout.GroupID) iter.Seq2[int, *node] {
	return func(yield func(int, *node) bool) {
		column := 0
		for _, cell := range t.children(row) {
			for ; !cell.isEmpty() && column <= cell.column; column++ {
				content := cell
				if column < cell.column {
					content = &spannedCell
				}
				if !yield(column, content) {
					return
				}
			}
		}
	}
}

var spannedCell node

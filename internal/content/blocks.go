package content

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// writer writes runs of an outline as Markdown.
type writer struct {
	*outline
	marker *marker
	out    []byte
	// open are the items and quotations around the last part, the outermost first, and indent is what they start a line with.
	open   []container
	indent []byte
	// longHeaders are the rows of headers that are too long to repeat.
	longHeaders map[layout.GroupID]bool
}

type container struct {
	id layout.GroupID
	// delimiter follows an item's number.
	delimiter byte
	// indent is the length of the writer's within it.
	indent int
}

func newWriter(o *outline) *writer {
	return &writer{outline: o, marker: newMarker(o), out: make([]byte, 0, 2*len(o.plain)), longHeaders: map[layout.GroupID]bool{}}
}

func (w *writer) write(parts run) string {
	w.out, w.open, w.indent = w.out[:0], w.open[:0], w.indent[:0]
	afterProse := false
	for len(parts) > 0 {
		first := &parts[0]
		same := parts[:1+len(takeWhile(parts[1:], func(p *part) bool {
			return p.continues || p.row != 0 && first.row != 0 && w.tree[p.row].Parent == w.tree[first.row].Parent
		}))]
		parts = parts[len(same):]
		if first.row != 0 {
			startsRun := len(w.out) == 0
			w.startBlock(w.tree[first.row].container, false)
			w.writeTable(same, startsRun)
		} else {
			w.startBlock(w.tree[w.page.Blocks[first.block].Group].container, afterProse)
			w.writeBlock(first, storage.Span{Start: first.text.Start, End: same[len(same)-1].text.End})
		}
		afterProse = first.row == 0 && first.kind != layout.Code
	}
	return string(w.out)
}

func (w *writer) writeBlock(first *part, text storage.Span) {
	block := &w.page.Blocks[first.block]
	switch first.kind {
	case layout.Code:
		text = trim(w.page.Text, text, layout.Code)
		w.writeCode(w.page.Text[text.Start:text.End], block.Language)
	case layout.Heading:
		w.out = append(append(w.out, "######"[:min(max(block.Level, 1), 6)]...), ' ')
		w.writeInline(first.block, text, inHeading)
	default:
		w.writeInline(first.block, text, inParagraph)
	}
}

func (w *writer) newLine() { w.out = append(append(w.out, '\n'), w.indent...) }

func (w *writer) blankLine() {
	w.newLine()
	for w.out[len(w.out)-1] == ' ' {
		w.out = w.out[:len(w.out)-1]
	}
}

// startBlock leaves the containers that a block is not in, and writes the markers of those that it is the first in.
func (w *writer) startBlock(innermost layout.GroupID, afterProse bool) {
	var ids [maxNesting]layout.GroupID
	path := ids[:w.tree[innermost].depth]
	for id := innermost; id != 0; id = w.tree[id].outer {
		path[w.tree[id].depth-1] = id
	}
	shared, indent := 0, 0
	for shared < min(len(path), len(w.open)) && w.open[shared].id == path[shared] {
		indent = w.open[shared].indent
		shared++
	}
	var left container
	if shared < len(w.open) {
		left = w.open[shared]
	}
	w.open, w.indent = w.open[:shared], w.indent[:indent]
	if len(w.out) > 0 {
		if !afterProse || shared == len(path) || !w.followsClosely(left.id, path[shared]) {
			w.blankLine()
		}
		w.newLine()
	}
	for _, id := range path[shared:] {
		w.openContainer(id, left)
		left = container{}
	}
}

// followsClosely reports whether a container needs no blank line before it: it is the next item after the one that was left,
// or the first of a list that can start within an item's paragraph.
func (w *writer) followsClosely(left, entered layout.GroupID) bool {
	item := &w.tree[entered]
	if item.Kind != layout.Item {
		return false
	}
	if left != 0 {
		before := &w.tree[left]
		countsOn := item.number > 0 && item.number == before.number+1
		return before.Kind == layout.Item && (countsOn || item.number < 0 && before.Parent == item.Parent)
	}
	return w.tree[item.outer].Kind == layout.Item && (item.number < 0 || item.number == 1)
}

// openContainer writes a marker. left is the container before it at its depth, if they touch.
func (w *writer) openContainer(id layout.GroupID, left container) {
	opened := container{id: id}
	start := len(w.out)
	switch n := &w.tree[id]; {
	case n.Kind == layout.Quote:
		w.out = append(w.out, "> "...)
		w.indent = append(w.indent, "> "...)
		start = len(w.out)
	case n.number < 0:
		w.out = append(w.out, "- "...)
	default:
		// Markdown counts on from a list's first number, until another delimiter starts another list.
		opened.delimiter = '.'
		if countsOn := n.number == w.tree[left.id].number+1; left.delimiter == ')' && countsOn || left.delimiter == '.' && !countsOn {
			opened.delimiter = ')'
		}
		w.out = append(strconv.AppendInt(w.out, int64(n.number), 10), opened.delimiter, ' ')
	}
	w.indent = appendRepeated(w.indent, " ", len(w.out)-start)
	opened.indent = len(w.indent)
	w.open = append(w.open, opened)
}

func (w *writer) writeCode(code, language string) {
	const shortestFence = 3
	fence := max(shortestFence, longestRun(code, '`')+1)
	w.out = append(appendRepeated(w.out, "`", fence), language...)
	for line := range strings.SplitSeq(code, "\n") {
		if line == "" {
			w.blankLine()
		} else {
			w.newLine()
			w.out = append(w.out, line...)
		}
	}
	w.newLine()
	w.out = appendRepeated(w.out, "`", fence)
}

// writeTable writes some rows of one table. Its headers are repeated above those that start a passage; others get empty ones.
func (w *writer) writeTable(rows run, startsRun bool) {
	// These keep the output linear, though a table be written in many pieces and have one very wide row.
	const maxRepeated, maxPadded = 2000, 32
	table := &w.tree[w.tree[rows[0].row].Parent]
	widest := slices.MaxFunc(rows, func(a, b part) int { return w.tree[a.row].width - w.tree[b.row].width })
	padded := min(table.width, maxPadded)
	width := max(w.tree[widest.row].width, padded)
	start := len(w.out)
	header := table.header
	if rows[0].row == header {
		rows = rows[1:]
	} else if !startsRun || w.longHeaders[header] {
		header = 0
	}
	if header != 0 {
		width = max(width, w.tree[header].width)
	}
	w.writeRow(header, width)
	if len(w.out)-start > maxRepeated {
		w.longHeaders[header] = true
	}
	w.newLine()
	w.out = append(appendRepeated(w.out, "| --- ", width), '|')
	for i := range rows {
		w.newLine()
		w.writeRow(rows[i].row, padded)
	}
}

// writeRow writes a row, or none, and empty cells up to a width.
func (w *writer) writeRow(row layout.GroupID, width int) {
	if row != 0 {
		for _, cell := range w.tree.cells(row) {
			w.out = append(w.out, '|')
			w.writeCell(cell)
			w.out = append(w.out, ' ')
		}
		width -= w.tree[row].width
	}
	w.out = append(appendRepeated(w.out, "| ", width), '|')
}

func (w *writer) writeCell(cell *node) {
	where := inCell
	if cell.end-cell.first > 1 {
		where = inSharedCell
	}
	separator := " "
	for i := cell.first; i < cell.end; i++ {
		if w.shows(i) {
			w.out = append(w.out, separator...)
			w.writeInline(i, w.page.Blocks[i].Text, where)
			separator = "<br>"
		}
	}
}

func appendRepeated(out []byte, text string, times int) []byte {
	for range times {
		out = append(out, text...)
	}
	return out
}

func longestRun(text string, c byte) (longest int) {
	for {
		start := strings.IndexByte(text, c)
		if start < 0 {
			return longest
		}
		length := runAt(text, start)
		longest = max(longest, length)
		text = text[start+length:]
	}
}

// runAt returns how many times the byte at an index stands in a row from there.
func runAt(text string, index int) int {
	end := index + 1
	for end < len(text) && text[end] == text[index] {
		end++
	}
	return end - index
}

package content

import (
	"iter"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
)

// maxNesting is how deep lists and quotations nest. Each level adds to every line within it.
const maxNesting = 10

// tree has a node for each of a layout's groups, by its ID. The first is the page's.
type tree []node

type node struct {
	layout.Group
	firstChild, nextSibling layout.GroupID

	// first and end bound the indexes of the blocks in it that are shown. Both are 0 if there are none.
	first, end int
	// length is about how many characters they have, and no fewer.
	length int
	// isRich is true if it holds what a cell in Markdown cannot: a heading, lines of code or a table.
	isRich bool

	// container is the innermost item or quotation that it is or lies in. For one of those, outer is the next and depth
	// counts them. A list's outer is its latest item.
	container, outer layout.GroupID
	depth            int
	// number is an item's in an ordered list, and -1 in any other.
	number int

	// row is the row that it is or lies in, if that is written as one.
	row layout.GroupID
	// column is a cell's, from 0. width is how many columns a row or a table fills, and header is a table's row of headers.
	column, width int
	header        layout.GroupID
	// isGutter is true in a cell of line numbers.
	isGutter bool
}

func (n *node) isEmpty() bool { return n.end == 0 }

func (n *node) isCell() bool { return n.Kind == layout.Cell || n.Kind == layout.HeaderCell }

func (n *node) include(inner *node) {
	n.length += inner.length + 1
	if inner.isEmpty() {
		return
	}
	if n.isEmpty() || inner.first < n.first {
		n.first = inner.first
	}
	n.end = max(n.end, inner.end)
	n.isRich = n.isRich || inner.isRich || inner.Kind == layout.Table || n.Kind == layout.Row && !inner.isCell()
}

func (t tree) children(parent layout.GroupID) iter.Seq2[layout.GroupID, *node] {
	return func(yield func(layout.GroupID, *node) bool) {
		for id := t[parent].firstChild; id != 0 && yield(id, &t[id]); {
			id = t[id].nextSibling
		}
	}
}

// growTree sums up each group from its blocks outwards, and then settles how each is written from the page inwards.
func (o *outline) growTree() {
	t := make(tree, len(o.page.Groups)+1)
	o.tree = t
	for i, group := range o.page.Groups {
		t[i+1].Group = group
	}
	for i := range o.page.Blocks {
		if block := &o.page.Blocks[i]; block.Group != 0 && o.shows(i) {
			isRich := block.Kind == layout.Heading && t[block.Group].Kind != layout.HeaderCell ||
				block.Kind == layout.Code && strings.Contains(o.page.TextOf(block), "\n")
			t[block.Group].include(&node{first: i, end: i + 1, length: o.lengthOf(block.Text), isRich: isRich})
		}
	}
	for id := layout.GroupID(len(t) - 1); id > 0; id-- {
		parent := &t[t[id].Parent]
		parent.include(&t[id])
		t[id].nextSibling = parent.firstChild
		parent.firstChild = id
	}
	for id := layout.GroupID(1); int(id) < len(t); id++ {
		t.inherit(id)
		if t[id].Kind == layout.Table && !t[id].isEmpty() {
			o.planTable(id)
		}
	}
}

func (t tree) inherit(id layout.GroupID) {
	const maxNumber = 999_999_999 // Markdown takes nine digits.
	n := &t[id]
	parent := &t[n.Parent]
	n.isGutter = n.isGutter || parent.isGutter
	n.row = max(n.row, parent.row)
	n.container = parent.container
	inList := parent.Kind == layout.List || parent.Kind == layout.OrderedList
	if inList && n.Kind != layout.Item && parent.outer != 0 {
		n.container = parent.outer // Editors put a list beside the item that it belongs in.
	}
	depth := t[n.container].depth + 1
	if n.Kind != layout.Item && n.Kind != layout.Quote || depth > maxNesting {
		return
	}
	n.outer, n.container = n.container, id
	n.depth, n.number = depth, -1
	if n.Kind == layout.Item && inList {
		if parent.Kind == layout.OrderedList {
			n.number = min(int(parent.Start), maxNumber)
			parent.Start = int32(n.number + 1)
		}
		parent.outer = id
	}
}

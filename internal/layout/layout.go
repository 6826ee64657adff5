// Package layout is the structure of a page's text: its blocks, the lists and tables around them, its emphasis and
// its pictures. It holds offsets and no copy of the text, so it is small enough to keep for every page.
package layout

import "github.com/sitewalk-go/sitewalk/storage"

// Page is all that main content is written from.
type Page struct {
	URL  string
	Text string
	// Links are in the order of their text. Those without text in the page have a zero span.
	Links []storage.Link
	Layout
}

// Layout has each of its lists in the order of the page.
type Layout struct {
	Blocks []Block
	Groups []Group
	Styles []Style
	Images []Image
}

// Block is a paragraph, a heading, some code or the like. Blocks do not nest or overlap, and together hold all of the text.
type Block struct {
	// Text is empty if the block has only images. A br element is a newline within it.
	Text storage.Span
	Kind BlockKind
	// Level is 1 to 6 for a heading.
	Level uint8
	// Main is true if it is part of the main content. It is not stored, as it depends on the site's other pages too.
	Main bool
	// Score is how likely that is by the page alone, from 0 to [MaxScore].
	Score uint8
	// Linked is true if most of its text is in links.
	Linked bool
	// Region is the innermost landmark around it.
	Region storage.Region
	// Place is a hash of the elements around it, and Depth how many of those it shares with the block before.
	Place uint16
	Depth uint16
	// Group is the innermost around it.
	Group GroupID
	// Anchor is the fragment that leads to a heading or a term, as its id has it, or is empty.
	Anchor string
	// Language is that of code, if its markup names one.
	Language string
}

// MaxScore is the score of a block that is surely main content.
const MaxScore = 15

// BlockKind says how a block's text is set. The numbers are stored.
type BlockKind uint8

// The kinds of block.
const (
	Paragraph BlockKind = iota
	Heading
	// Code keeps its white space, but for blank lines before it and any after it.
	Code
	// Term is a dt or summary element, which names what follows.
	Term
	// Caption is a table's or a figure's.
	Caption
)

// GroupID is 1 + an index in [Layout.Groups], or 0 for none.
type GroupID int32

// Group is a list, a quotation, a table or a part of one. It may be empty, and markup may nest groups in any way: an
// item without a list, or text straight in a row.
type Group struct {
	Kind GroupKind
	// Parent comes before it.
	Parent GroupID
	// Start is the number of an ordered list's first item.
	Start int32
	// Columns and Rows are how many more than one a cell spans.
	Columns, Rows uint16
}

// GroupKind is the element that makes a group. The numbers are stored.
type GroupKind uint8

// The kinds of group.
const (
	List GroupKind = iota + 1
	OrderedList
	Item
	Quote
	Table
	Row
	Cell
	HeaderCell
)

// Style is some text that is set apart. Styles may nest, and may reach over several blocks.
type Style struct {
	Kind StyleKind
	Text storage.Span
}

// StyleKind is how text is set apart. The numbers are stored.
type StyleKind uint8

// The kinds of style.
const (
	Emphasis StyleKind = iota + 1
	Strong
	InlineCode
	Struck
	Superscript
	Subscript
)

// Image is a picture that a visitor sees.
type Image struct {
	// Block is the index of its block, and At its offset in the text, which may lie in the white space around that block.
	Block, At int
	// URL is an absolute http(s) one. Link is where a link around it leads, or is empty.
	URL, Alt, Link string
}

// Group returns the group with an ID other than 0.
func (l *Layout) Group(id GroupID) *Group { return &l.Groups[id-1] }

// TextOf returns the text of one of the page's blocks.
func (p *Page) TextOf(block *Block) string { return p.Text[block.Text.Start:block.Text.End] }
